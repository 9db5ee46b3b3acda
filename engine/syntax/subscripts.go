package syntax

import (
	"slices"
	"strings"
)

// Papers, and the page itself, write x_k for x and x_{k+1} for x'. The scanner reads x_{k} as the name x_k, and x_{k+1}
// as x_k'. Once the whole file is known, dropSubscripts takes the subscript off each such name that is not defined.

// counters are the letters that papers count steps by.
var counters = []string{"k", "n", "t"}

// subscript reads what follows x_ or xₖ, and gives the name without braces. A step ahead leaves a prime to come next.
func (s *scanner) subscript(name string, start int) string {
	if !strings.HasSuffix(name, "_") || s.peek() != '{' {
		s.primed = s.accept("₊₁")
		return name
	}
	const longest = 40
	inside, _, closed := strings.Cut(s.text[s.at:min(s.at+longest, len(s.text))], "}")
	if !closed || strings.ContainsFunc(inside, isBreak) {
		return name
	}
	below := strings.NewReplacer(" ", "", ",", "_").Replace(inside[1:])
	below, ahead := strings.CutSuffix(below, "+1")
	counter := below[strings.LastIndex(below, "_")+1:]
	isCounter := slices.Contains(counters, counter)
	if below == "" || strings.ContainsFunc(below, func(r rune) bool { return !inName(r) }) || ahead && !isCounter {
		fail(Span{start, s.at + len(inside) + 1}, "got %s, want %sk or %[2]s{k+1}: take an entry with %[3]s[i], and keep an earlier "+
			"value in another state, with %[3]s_old' = %[3]s", Excerpt(name+inside+"}"), name, strings.TrimSuffix(name, "_"))
	}
	s.at += len(inside) + 1
	s.primed = ahead
	return name + below
}

// CutCounter splits x_k, x_n or xₖ into x and the letter. The letter is "" for any other name.
func CutCounter(name string) (base, counter string) {
	for i, lowered := range []string{"ₖ", "ₙ", "ₜ"} {
		for _, suffix := range []string{"_" + counters[i], lowered} {
			if base, found := strings.CutSuffix(name, suffix); found && base != "" {
				return base, counters[i]
			}
		}
	}
	return name, ""
}

// dropSubscripts reads x_k as x, where x changes with k and nothing else is called x_k or k.
// Likewise it reads the name Aᵀ as transpose(A).
func dropSubscripts(statements []*Statement) {
	var uses []*Expr
	defined, varying := map[string]bool{}, typesetter{}
	var visit func(e *Expr)
	visit = func(e *Expr) {
		switch e.Kind {
		case For:
			defined[e.Text] = true
		case Name, Prime, Call:
			uses = append(uses, e)
		}
		for _, arg := range e.Args {
			visit(arg)
		}
	}
	for _, s := range statements {
		for _, e := range append([]*Expr{s.Value, s.From}, s.Index...) {
			if e != nil {
				visit(e)
			}
		}
		for _, p := range s.Params {
			defined[p.Name] = true
		}
		switch s.Keyword {
		case "param", "let":
			defined[s.Name], varying[s.Name] = true, s.Params == nil && varying.varies(s.Value)
		case "step", "chain", "noise", "state", "average":
			defined[s.Name], varying[s.Name] = true, true
		}
		if varying[s.Name] {
			for _, counter := range counters {
				varying[s.Name+"_"+counter] = true
			}
		}
	}
	bare := func(name string) string {
		if base, counter := CutCounter(name); counter != "" && !defined[name] && !defined[counter] && defined[base] && varying[base] {
			return base
		}
		return name
	}
	for _, s := range statements {
		if s.Keyword == Update {
			s.Name = bare(s.Name)
		}
	}
	for _, e := range uses {
		if base, found := strings.CutSuffix(e.Text, "ᵀ"); found && e.Kind != Call && !defined[e.Text] && defined[bare(base)] {
			*e = Expr{Kind: Call, Span: e.Span, Text: "transpose", Args: []*Expr{{Kind: e.Kind, Span: e.Span, Text: bare(base)}}}
		} else {
			e.Text = bare(e.Text)
		}
	}
}
