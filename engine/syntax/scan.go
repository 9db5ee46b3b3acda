package syntax

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	newlineToken
	nameToken
	numberToken
	stringToken
	symbolToken // an operator, a bracket or a reserved word
)

type token struct {
	kind tokenKind
	text string // in its plain spelling
	span Span
}

// Reserved lists the words that cannot be names.
var Reserved = []string{"and", "or", "not", "for", "in", "from"}

// symbols has each operator's spellings, the plain one first. Longer operators come before their beginnings.
var symbols = [][]string{
	{","}, {"["}, {"]"}, {"("}, {")"}, {";"}, {":"},
	{transposeSign, ".'", "^⊤", `^\top`, `^{\top}`, "⊤", "ᵀ"}, {"@"},
	{"^", "**"}, {".^"}, {"..", "…"}, {".*"}, {"./"}, {"<=", "≤", "⩽"}, {">=", "≥", "⩾"}, {"=="}, {"!=", "≠"},
	{"+="}, {"-=", "−=", "–="}, {"+"}, {"-", "−", "–", "—", "‐", "‑"}, {"*", "×", "·", "⋅", "∗"}, {"/", "÷", "∕"},
	{"<"}, {">"}, {"="}, {"~", "∼"}, {"'", "’", "′", "‘", "´"},
}

const transposeSign = ".T"

// modules are the words that may stand before a dot in a name, as in np.tanh.
var modules = []string{"np", "numpy", "jnp", "jax", "torch", "tf", "scipy", "math", "Math"}

// borrowed has advice for symbols that other languages use.
var borrowed = map[rune]string{
	'&': "write and", '|': "write or, or abs(x) for an absolute value", '!': "write not", '?': "write if(condition, a, b)",
	'%': "write mod(a, b) for a remainder, or # for a comment", '{': "write ( or [", '}': "write ) or ]",
	'√': "write sqrt(x)", '²': "write ^2", '³': "write ^3", '‖': "write norm(x)", '∇': "write grad(f, x)",
	'\\': "LaTeX is not read, and a line goes on by itself inside brackets and after an operator",
	'$':  `a table's column is D[:, "name"]`, '.': `write rows(A) or cols(A) for a size, and D[:, "name"] for a table's column`,
	0: "save the file as UTF-8 text",
}

// scanner splits a text into tokens. It drops the line breaks after which a statement goes on.
type scanner struct {
	text   string
	at     int
	open   []token // brackets not yet closed
	last   token
	primed bool // the last name ended in a subscript k+1, so a prime comes next
}

// fail abandons the parse; Catch returns the error.
func fail(span Span, format string, args ...any) { panic(Errorf(span, format, args...)) }

// Catch turns a panic with an E into a returned error, and lets any other go on. It must be deferred.
func Catch[E error](err *error) {
	switch r := recover().(type) {
	case nil:
	case E:
		*err = r
	default:
		panic(r)
	}
}

func (s *scanner) peek() rune {
	if s.at == len(s.text) {
		return -1
	}
	r, _ := utf8.DecodeRuneInString(s.text[s.at:])
	return r
}

func (s *scanner) skipWhile(ok func(rune) bool) {
	for s.at < len(s.text) {
		r, size := utf8.DecodeRuneInString(s.text[s.at:])
		if !ok(r) {
			return
		}
		s.at += size
	}
}

// accept steps over the first of the spellings that comes next.
func (s *scanner) accept(spellings ...string) bool {
	for _, spelling := range spellings {
		if strings.HasPrefix(s.text[s.at:], spelling) {
			s.at += len(spelling)
			return true
		}
	}
	return false
}

func isBreak(r rune) bool { return r == '\n' || r == '\r' }
func isDigit(r rune) bool { return r >= '0' && r <= '9' }

// isBlank includes the invisible characters that pasting brings, such as a byte order mark.
func isBlank(r rune) bool {
	return !isBreak(r) && (unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r))
}

func inName(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || isDigit(r) || unicode.IsMark(r) || r >= '₀' && r <= '₉'
}

func (s *scanner) next() token {
	if s.primed {
		s.primed, s.last = false, token{symbolToken, "'", Span{s.at, s.at}}
		return s.last
	}
	for {
		s.skipWhile(isBlank)
		if s.peek() == '#' {
			s.skipWhile(func(r rune) bool { return !isBreak(r) })
		}
		t := token{span: Span{s.at, s.at}}
		t.kind, t.text = s.scan()
		if t.kind == newlineToken && s.continues() {
			continue
		}
		if t.kind != newlineToken {
			t.span.End = s.at
		}
		s.matchBrackets(t)
		s.last = t
		return t
	}
}

func (s *scanner) continues() bool {
	return len(s.open) > 0 || s.last.kind == symbolToken && !strings.ContainsAny(s.last.text, ")]';") && s.last.text != transposeSign
}

func (s *scanner) matchBrackets(t token) {
	closer := map[string]string{"(": ")", "[": "]"}
	switch n := len(s.open); {
	case t.kind == endToken && n > 0:
		fail(s.open[n-1].span, "this %s is never closed: want %s", s.open[n-1].text, closer[s.open[n-1].text])
	case t.kind != symbolToken:
	case t.text == "(" || t.text == "[":
		s.open = append(s.open, t)
	case t.text != ")" && t.text != "]":
	case n == 0:
		fail(t.span, "got %s, but no bracket is open", t.text)
	case t.text != closer[s.open[n-1].text]:
		at := Locate(s.text, s.open[n-1].span.Start)
		fail(t.span, "got %s, want %s to close the %s at line %d, column %d",
			t.text, closer[s.open[n-1].text], s.open[n-1].text, at.Line, at.Column)
	default:
		s.open = s.open[:n-1]
	}
}

func (s *scanner) scan() (tokenKind, string) {
	switch r := s.peek(); {
	case r < 0:
		return endToken, ""
	case isBreak(r):
		s.at++
		return newlineToken, ""
	case isDigit(r) || r == '.' && s.at+1 < len(s.text) && isDigit(rune(s.text[s.at+1])):
		return numberToken, s.number()
	case r == '_' || unicode.IsLetter(r) && (r != 'ᵀ' || !strings.ContainsAny(s.last.text, ")]")):
		return s.word()
	case strings.ContainsRune(`"“”„`, r):
		return stringToken, s.quoted()
	}
	start := s.at
	for _, spellings := range symbols {
		if s.accept(spellings...) && (spellings[0] != transposeSign || s.text[start] != '.' || !inName(s.peek())) {
			return symbolToken, spellings[0]
		}
		s.at = start
	}
	s.refuse()
	return 0, ""
}

func (s *scanner) word() (tokenKind, string) {
	start := s.at
	s.skipWhile(inName)
	if slices.Contains(modules, s.text[start:s.at]) {
		for s.startsMember() {
			s.at++
			s.skipWhile(inName)
		}
	}
	word := s.text[start:s.at]
	if n := utf8.RuneCountInString(word); n > MaxName {
		fail(Span{start, s.at}, "got a name of %d characters, and the limit is %d", n, MaxName)
	}
	if slices.Contains(Reserved, word) {
		return symbolToken, word
	}
	return nameToken, s.subscript(word, start)
}

// startsMember reports whether a dot and a small letter come next.
func (s *scanner) startsMember() bool {
	rest := s.text[s.at:]
	return len(rest) > 1 && rest[0] == '.' && rest[1] >= 'a' && rest[1] <= 'z' || strings.HasPrefix(rest, ".PI")
}

// digits steps over digits, and single underscores between them.
func (s *scanner) digits() {
	for s.skipWhile(isDigit); s.at > 0 && isDigit(rune(s.text[s.at-1])) && s.peek() == '_'; s.skipWhile(isDigit) {
		if s.at+1 == len(s.text) || !isDigit(rune(s.text[s.at+1])) {
			return
		}
		s.at++
	}
}

// refuse reports the next character.
func (s *scanner) refuse() {
	r, size := utf8.DecodeRuneInString(s.text[s.at:])
	span := Span{s.at, s.at + size}
	if r == utf8.RuneError {
		fail(span, "got a byte that is not UTF-8 text: save the file as UTF-8")
	}
	if advice, ok := borrowed[r]; ok {
		fail(span, "got %s, which is not part of the language: %s", strings.Replace(strconv.QuoteRune(r), `\\`, `\`, 1), advice)
	}
	fail(span, "got %q (%U), which is not part of the language", r, r)
}

// number = digits [ "." [ digits ] ] [ exponent ] | "." digits [ exponent ] .
func (s *scanner) number() string {
	start := s.at
	s.digits()
	if dot := s.at; s.accept(".") && s.accept(".", "*", "/", "^") {
		s.at = dot // the dot begins an operator
	}
	s.digits()
	end := s.at
	mantissa := strings.ReplaceAll(s.text[start:end], "_", "")
	if s.accept("e", "E") {
		exponent := "e"
		if !s.accept("+") && s.accept("-", "−", "–") {
			exponent = "e-"
		}
		if digits := s.at; isDigit(s.peek()) {
			s.skipWhile(isDigit)
			return mantissa + exponent + s.text[digits:s.at]
		}
		s.at = end
	}
	return mantissa
}

// quoted reads a string on one line. Only \" and \\ are escapes. Curly quotes may enclose it, and then may nest.
func (s *scanner) quoted() string {
	start := s.at
	curly := !s.accept(`"`) && s.accept("“", "”", "„")
	var text strings.Builder
	for nested := 0; ; {
		from := s.at
		switch r := s.peek(); {
		case r < 0 || isBreak(r):
			fail(Span{start, s.at}, `this text is never closed: want " before the end of the line`)
		case r == utf8.RuneError && !strings.HasPrefix(s.text[s.at:], "\uFFFD"):
			s.refuse()
		case s.accept(`\"`, `\\`):
			from++
		case s.accept(`"`):
			return text.String()
		case curly && nested == 0 && strings.HasPrefix(s.text[start:], "„") && s.accept("“"):
			return text.String()
		case curly && s.accept("“"):
			nested++
		case curly && s.accept("”"):
			if nested--; nested < 0 {
				return text.String()
			}
		default:
			s.at += utf8.RuneLen(r)
		}
		text.WriteString(s.text[from:s.at])
	}
}
