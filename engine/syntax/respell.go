package syntax

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A line that does not parse may be in the notation of LaTeX, Python, R or MATLAB. It is translated piece by piece, and
// if the result parses, the error shows it. The translation is only ever shown: it may guess, since the user reads it.

// longestRespelled is the length in bytes beyond which a line is not shown in a message.
const longestRespelled = 300

// lineAt is the span of the line that holds an offset, without its end.
func lineAt(text string, offset int) Span {
	end := len(text)
	if n := strings.IndexAny(text[offset:], "\r\n"); n >= 0 {
		end = offset + n
	}
	return Span{strings.LastIndexAny(text[:offset], "\r\n") + 1, end}
}

// Correct gives the error a reason and a line to stand in place of a span, if the line is short and is one statement.
func (e *Error) Correct(reason string, span Span, line string) {
	if len(line) > longestRespelled {
		return
	}
	statements, err := parseStatements(line)
	if err != nil || len(statements) != 1 {
		return
	}
	if !strings.HasSuffix(reason, "?") && !strings.HasSuffix(reason, ".") {
		reason += "."
	}
	e.Correction = &Correction{span, statements[0].String(), reason}
	e.Message = reason + " Write the line as: " + e.Correction.Line
}

// showRespelled improves an error whose line can be translated. The statements are those above it.
func showRespelled(err *Error, text string, above []*Statement) {
	span := lineAt(text, err.Span.Start)
	if span.End-span.Start > longestRespelled {
		return
	}
	r := respeller{above: above}
	typed := text[span.Start:span.End]
	line := r.line(cut(typed))
	if !r.changed && !strings.ContainsAny(typed, `\$`) {
		return
	}
	message := err.Message
	if r.renamed { // whatever the parser made of it
		message = "the value at step k goes by its bare name, and the next by a prime"
	}
	err.Correct(cmp.Or(r.reason, message), span, line)
}

// piece is a word, a number, a text, a command or a sign, or else a bracket with its inside.
type piece struct {
	text   string
	spaced bool // white space comes before it
	inside []piece
}

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

func (p piece) isGroup() bool { return closers[p.text] != "" }

func (p piece) isWord() bool {
	r, _ := utf8.DecodeRuneInString(p.text)
	return unicode.IsLetter(r) && !slices.Contains(Reserved, p.text) && !slices.Contains([]string{"if", "then", "else"}, p.text)
}

// cut splits a line into pieces, up to any comment, without what only sets type. It forgives everything, since the result is parsed.
func cut(line string) []piece {
	s := scanner{text: line}
	var sequence func(closer string) []piece
	sequence = func(closer string) (pieces []piece) {
		for {
			before := s.at
			s.skipWhile(isBlank)
			start := s.at
			switch r := s.peek(); {
			case r < 0 || r == '#' || closer != "" && s.accept(closer):
				return pieces
			case isDigit(r):
				s.number()
			case unicode.IsLetter(r):
				s.skipWhile(func(r rune) bool { return inName(r) && r != '_' })
			case s.accept(`\`):
				if s.skipWhile(unicode.IsLetter); s.at == start+1 {
					if !s.accept("|", ",", ";", "!", " ", `\`, ")", "[", "]") && strings.Contains(line, `\)`) {
						s.accept("(")
					}
				}
			case s.accept(`"`):
				s.skipWhile(func(r rune) bool { return r != '"' })
				s.accept(`"`)
			case !s.accept("&&", "||", "<-", ":=", "~=", "*=", "/=", "+=", "-=", "==", "!=", "<=", ">=", "**", "..", ".*", "./", ".^"):
				s.at += max(utf8.RuneLen(r), 1)
				s.at = min(s.at, len(line))
			}
			p := piece{text: line[start:s.at], spaced: start > before}
			if p.isGroup() {
				p.inside = sequence(closers[p.text])
			}
			if !slices.Contains(silent, p.text) && (p.text != "$" || start > 0 && unicode.IsLetter(s.peek())) {
				pieces = append(pieces, p)
			}
		}
	}
	return sequence("")
}

// plainly writes pieces as they were typed, without white space or brackets.
func plainly(pieces []piece) string {
	return join(pieces, "", func(p piece) string {
		if p.isGroup() {
			return plainly(p.inside)
		}
		return cmp.Or(signs[p.text], p.text)
	})
}

// signs have a spelling in the language that needs nothing around them to change.
var signs = map[string]string{
	`\cdot`: "*", `\times`: "*", `\odot`: ".*", `\le`: "<=", `\leq`: "<=", `\ge`: ">=", `\geq`: ">=", `\ne`: "!=", `\neq`: "!=",
	"~=": "!=", `\sim`: "~", `\in`: "in", `\land`: "and", `\lor`: "or", `\neg`: "not", "&&": "and", "&": "and", "!": "not",
	":=": "=", "←": "=", `\leftarrow`: "=", `\gets`: "=", "²": "^2", "³": "^3", "⁻": "^-", "¹": "1", "⊙": ".*", "−": "-",
}

// silent are the commands that only set type.
var silent = strings.Fields(`\left \right \big \Big \bigl \bigr \Bigl \Bigr \, \; \! \quad \\ \( \) \[ \] \displaystyle`)

// functions are those that mathematics writes without brackets.
var functions = strings.Fields("sqrt exp ln log sin cos tan sinh cosh tanh min max")

// fonts are the commands whose argument is a name.
var fonts = strings.Fields(`\mathrm \mathbf \boldsymbol \bm \text \operatorname \vec`)

// respeller translates one line.
type respeller struct {
	above   []*Statement
	changed bool
	renamed bool   // the left side had a name of its own for the next value
	reason  string // takes the place of the parser's message, where that would mislead
	// Of an update whose left side is indexed by the step, as in x[k+1] = or x_n =: the letter, and whether it stands alone.
	counter string
	behind  bool
}

// keyword is that of the statement above that defines a name, "function", or "".
func (r *respeller) keyword(name string) string {
	for _, s := range r.above {
		if s.Name == name && s.Params != nil {
			return "function"
		}
		if s.Name == name && s.Keyword != Update && s.Keyword != "run" && s.Keyword != "observe" {
			return s.Keyword
		}
	}
	return ""
}

func (r *respeller) line(pieces []piece) string {
	at := slices.IndexFunc(pieces, func(p piece) bool {
		return slices.Contains([]string{"=", "<-", "*=", "/="}, cmp.Or(signs[p.text], p.text))
	})
	if at < 1 {
		return r.sequence(pieces, false)
	}
	op := pieces[at].text
	r.changed = op != "="
	for _, counter := range counters {
		index := strings.TrimLeft(plainly(pieces[1:at]), "_^")
		if !slices.Contains(Keywords, pieces[0].text) && (index == counter || index == counter+"+1") && r.keyword(counter) == "" {
			r.counter, r.behind, r.changed, r.renamed = counter, index == counter, true, true
		}
	}
	left, right := r.sequence(pieces[:at], false), r.sequence(pieces[at+1:], false)
	if r.counter != "" {
		return pieces[0].text + "' = " + right
	}
	if base := strings.TrimSuffix(strings.TrimSuffix(left, "_next"), "_new"); r.keyword(left) == "" && r.keyword(base) == "state" {
		left, r.renamed = base, true
	}
	if r.keyword(left) == "state" {
		if op == "*=" || op == "/=" {
			right = left + op[:1] + "(" + right + ")"
		}
		left, r.changed = left+"'", true
	}
	return left + " = " + right
}

// sequence translates the pieces inside one bracket. Factors that stand side by side are multiplied, but not in an array.
func (r *respeller) sequence(pieces []piece, inArray bool) string {
	var out []string
	closing, clause, afterOperand := "", 0, false // what ends the last clause, and where that starts in out
	for len(pieces) > 0 {
		p := pieces[0]
		if right, rest := r.divided(pieces, afterOperand); right != "" {
			from := len(out) - 1 // the left side is the whole product so far
			for from >= 2 && slices.Contains([]string{"*", "/", "@", ".*", "./", "^", ".^"}, out[from-1]) {
				from -= 2
			}
			out, pieces = append(out[:from], "solve("+strings.Join(out[from:], " ")+", "+right+")"), rest
			r.changed, r.reason = true, `A \ b is written solve(A, b)`
			continue
		}
		text, isOperand := p.text, false
		if sign, ok := r.sign(pieces, afterOperand); ok {
			text, pieces, r.changed = sign, pieces[1:], true
			if isDigit(rune(text[len(text)-1])) { // an exponent
				out = append(out, text)
				continue
			}
		} else if operand, rest := r.operand(pieces); operand != "" {
			text, pieces, isOperand = operand, rest, true
		} else {
			pieces = pieces[1:]
		}
		switch {
		case isOperand && afterOperand && !p.spaced && len(out) > 1 && out[len(out)-2] == "/": // 1/2k has two readings
		case isOperand && afterOperand && !inArray && !slices.Contains(Keywords, out[len(out)-1]):
			out = append(out, "*")
		case text == "?":
			out, text, closing, r.changed = slices.Insert(out, clause, "if("), ",", closing+")", true
		case text == "if" && !afterOperand:
			text, closing, r.changed = "if(", closing+")", true
		case closing != "" && (text == ":" || text == "then" || text == "else"):
			text = ","
		case text == ",":
			text, closing = closing+",", ""
		}
		if out, afterOperand = append(out, text), isOperand; strings.HasSuffix(text, ",") || strings.HasSuffix(text, "=") && len(out) < 3 {
			clause = len(out)
		}
	}
	return strings.Join(out, " ") + closing
}

// divided translates the b of A \ b, if the pieces start with that backslash and not with a command of LaTeX.
func (r *respeller) divided(pieces []piece, afterOperand bool) (string, []piece) {
	name, found := strings.CutPrefix(strings.TrimSpace(pieces[0].text), `\`)
	switch {
	case !found || !afterOperand || greek[name] != "" || signs[pieces[0].text] != "":
		return "", nil
	case name == "":
		return r.operand(pieces[1:])
	}
	pieces = append([]piece{{text: name}}, pieces[1:]...)
	if whole, _ := word(pieces); r.keyword(whole) == "" {
		return "", nil
	}
	return r.operand(pieces)
}

// sign translates the first piece, if it is another language's operator.
func (r *respeller) sign(pieces []piece, afterOperand bool) (string, bool) {
	p := pieces[0]
	if (p.text == "|" || p.text == "||") && afterOperand && p.spaced && len(pieces) > 1 && pieces[1].spaced {
		return "or", true
	}
	text, found := signs[p.text]
	return text, found && p.text != "−"
}

// operand translates the factor that the pieces start with, and returns the rest. It is "" if they start with none.
func (r *respeller) operand(pieces []piece) (text string, rest []piece) {
	text, rest = r.primary(pieces)
	for text != "" && len(rest) > 0 {
		p, next := rest[0], piece{}
		if len(rest) > 1 {
			next = rest[1]
		}
		switch {
		case (p.text == "'" || p.text == "’") && strings.HasSuffix(text, ")"):
			text, rest, r.changed = "transpose("+text+")", rest[1:], true
		case p.text == "'" || p.text == "’":
			text, rest = text+"'", rest[1:]
		case p.text == "[" && !p.spaced:
			text, rest = text+"["+r.sequence(p.inside, true)+"]", rest[1:]
		case p.text == "^" && slices.Contains([]string{`\top`, `\intercal`, `\mathsfT`, `\mathrmT`}, plainly(rest[1:min(2, len(rest))])):
			text, rest = "transpose("+text+")", rest[2:]
		case p.text != "." && p.text != "$" || !next.isWord():
			return text, rest
		case next.text == "T":
			text, rest = "transpose("+text+")", rest[2:]
		case len(rest) > 2 && rest[2].text == "(" && next.text == "dot":
			text, rest, r.changed = "("+text+"@("+r.sequence(rest[2].inside, false)+"))", rest[3:], true
		case len(rest) > 2 && rest[2].text == "(": // a method
			text, rest, r.changed = next.text+"("+text+","+r.sequence(rest[2].inside, false)+")", rest[3:], true
		default:
			name, after := word(rest[1:])
			if name == "shape" || name == "size" {
				return text, rest
			}
			text, rest, r.changed = text+"[:, "+Quote(name)+"]", after, true
		}
	}
	return text, rest
}

// primary translates a name or a call, a number, a text, a bracket, or a command with its arguments.
func (r *respeller) primary(pieces []piece) (string, []piece) {
	if len(pieces) == 0 {
		return "", nil
	}
	p, rest := pieces[0], pieces[1:]
	enclosed := func(closer string) int { return slices.IndexFunc(rest, func(q piece) bool { return q.text == closer }) }
	switch bar := map[string]string{"|": "abs", "||": "norm", "‖": "norm", `\|`: "norm"}[p.text]; {
	case isDigit(rune(p.text[0])) || p.text[0] == '"':
		return p.text, rest
	case p.text == "[":
		return "[" + r.sequence(p.inside, true) + "]", rest
	case p.isGroup():
		r.changed = r.changed || p.text == "{"
		return "(" + r.sequence(p.inside, false) + ")", rest
	case p.text == "'" && enclosed("'") >= 0:
		r.changed = true
		return Quote(join(rest[:enclosed("'")], "", piece.spelled)), rest[enclosed("'")+1:]
	case bar != "" && enclosed(p.text) > 0:
		r.changed = true
		return bar + "(" + r.sequence(rest[:enclosed(p.text)], false) + ")", rest[enclosed(p.text)+1:]
	case p.isWord() || p.text == "if" && len(rest) > 0 && rest[0].text == "(" && !rest[0].spaced:
		return r.named(word(pieces))
	case p.text[0] == '\\' || p.text == "√" || p.text == "∇":
		return r.command(p.text, rest)
	}
	return "", pieces
}

func (p piece) spelled() string {
	if p.spaced {
		return " " + p.text
	}
	return p.text
}

// word joins the pieces of a name such as x_fast. It stops before a subscript in braces.
func word(pieces []piece) (name string, rest []piece) {
	name, rest = pieces[0].text, pieces[1:]
	for len(rest) > 1 && rest[0].text == "_" && !rest[1].isGroup() && !rest[1].spaced {
		name, rest = name+"_"+rest[1].text, rest[2:]
	}
	for isModule := slices.Contains(modules, name); isModule && len(rest) > 1 && rest[0].text == "."; rest = rest[2:] {
		name += "." + rest[1].text
	}
	return name, rest
}

func (r *respeller) command(command string, rest []piece) (string, []piece) {
	name := strings.TrimPrefix(strings.TrimPrefix(command, `\`), "var")
	if _, isSign := signs[command]; isSign || len(rest) == 0 && greek[name] == "" {
		return "", nil
	}
	r.changed = true
	switch {
	case name == "frac" || name == "dfrac" || name == "tfrac":
		if digits := rest[0].text; len(digits) == 2 && isDigit(rune(digits[0])) { // \frac12
			return "(" + digits[:1] + "/" + digits[1:] + ")", rest[1:]
		}
		top, rest := r.primary(rest)
		bottom, rest := r.primary(rest)
		return "(" + top + "/" + bottom + ")", rest
	case name == "nabla" || name == "∇":
		f, rest := word(rest)
		at, rest := r.primary(rest)
		return "grad(" + f + "," + strings.TrimPrefix(at, "("), rest
	case slices.Contains(fonts, command), name == "bar" || name == "hat" || name == "tilde":
		name = strings.TrimPrefix(plainly(rest[:1]), `\`) + map[bool]string{false: name}[slices.Contains(fonts, command)]
		return r.named(word(append([]piece{{text: name}}, rest[1:]...)))
	case greek[name] != "":
		if r.keyword(greek[name]) != "" {
			name = greek[name]
		}
		return r.named(word(append([]piece{{text: name}}, rest...)))
	case name == "√" || slices.Contains(functions, name):
		argument, rest := r.operand(rest)
		if !strings.HasPrefix(argument, "(") {
			argument = "(" + argument + ")"
		}
		return cmp.Or(map[string]string{"ln": "log", "√": "sqrt"}[name], name) + argument, rest
	}
	return "", nil
}

// named translates a name, with any index by the step and any arguments.
func (r *respeller) named(name string, rest []piece) (string, []piece) {
	index, after := "", rest
	switch base, counter := CutCounter(name); {
	case counter != "" && r.keyword(name) == "":
		name, index = base, counter
	case len(rest) > 1 && (rest[0].text == "_" || rest[0].text == "^" && r.counter != "") && rest[1].isGroup():
		index, after = plainly(rest[1].inside), rest[2:]
	case len(rest) > 0 && rest[0].isGroup() && !rest[0].spaced && r.counter != "":
		index, after = plainly(rest[0].inside), rest[1:]
	}
	keyword := r.keyword(name)
	if ahead, isStep := r.stepsAhead(index); isStep && keyword != "param" && keyword != "function" && (keyword != "" || greek[name] != "") {
		if ahead && keyword != "noise" && keyword != "" {
			name += "'"
		}
		return name, after
	}
	switch {
	case len(after) == len(rest) && index != "":
		return name + "_" + index, rest
	case len(rest) > 1 && rest[0].text == "_":
		return name + "_{" + plainly(rest[1:2]) + "}", rest[2:]
	case name == r.counter && r.behind:
		return "(k + 1)", rest
	case name == r.counter:
		return "k", rest
	case len(rest) > 1 && strings.ContainsAny(rest[0].text, "'’′") && rest[1].text == "(" && (keyword == "function" || slices.Contains(functions, name)):
		r.changed, r.reason = true, "a prime means the value at k + 1, and a derivative is written grad(f, x)"
		return "grad(" + name + "," + r.sequence(rest[1].inside, false) + ")", rest[2:]
	case len(rest) > 0 && rest[0].text == "(" && (keyword == "function" || keyword == "" && greek[name] == ""):
		return name + "(" + r.sequence(rest[0].inside, false) + ")", rest[1:]
	}
	return name, rest
}

// stepsAhead reads an index as this step or the next. Where the left side is x_k, that is the next.
func (r *respeller) stepsAhead(index string) (ahead, isStep bool) {
	counter := cmp.Or(r.counter, "k")
	now, next := counter, counter+"+1"
	if r.behind {
		now, next = counter+"-1", counter
	}
	return index == next, index == now || index == next
}
