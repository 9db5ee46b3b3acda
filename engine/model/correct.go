package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"monro/engine/stack"
	"monro/engine/syntax"
)

// An error may end in the line that was meant. That line is checked before it is shown.

// mostCorrections bounds how often one line is corrected and checked again.
const mostCorrections = 6

// withCheckedLine corrects an error's line until it is accepted. If it never is, the message says what remains wrong.
func withCheckedLine(err error, text string, settings map[string]Setting) error {
	fault, ok := errors.AsType[*syntax.Error](err)
	if !ok || fault.Correction == nil {
		return err
	}
	first := *fault.Correction
	above, line := text[:first.Span.Start], first.Line
	for round := 0; ; round++ {
		next, ok := errors.AsType[*syntax.Error](checkBeginning(above+line, settings))
		switch {
		case !ok || next.Span.Start < len(above):
			fault.Correct(first.Reason, first.Span, line)
			return fault
		case next.Correction != nil && round < mostCorrections:
			line = next.Correction.Line
			continue
		case strings.HasSuffix(first.Reason, "?"): // the line was only a guess at a name
			return syntax.Errorf(fault.Span, "%s", first.Reason)
		case next.Correction != nil:
			next.Message = next.Correction.Reason
		}
		return syntax.Errorf(fault.Span, "%s Read as %s, the line has another fault: %s", first.Reason, line, next.Message)
	}
}

// checkBeginning checks the first statements of a model, and does not ask for what later ones would supply.
func checkBeginning(text string, settings map[string]Setting) (err error) {
	file, err := syntax.Parse(text)
	if err != nil {
		return err
	}
	defer syntax.Catch[settingError](&err)
	defer syntax.Catch[*syntax.Error](&err)
	c := newChecker(file)
	c.settings, c.sizes = settings, map[string]int{}
	for _, s := range file.Statements {
		c.statement(s)
	}
	return nil
}

// failWith is fail for an expression that should have been written otherwise. The message ends in the mended statement.
func (c *checker) failWith(e *syntax.Expr, meant, message string) {
	i := slices.IndexFunc(c.File.Statements, func(s *syntax.Statement) bool { return s.Span.End >= e.Span.End })
	if i < 0 || c.File.Statements[i].Keyword == "run" || len(c.calls) > 0 {
		c.fail(e.Span, "%s", message)
	}
	err, whole := syntax.Errorf(e.Span, "%s", message), c.File.Statements[i].Span
	err.Correct(message, whole, c.File.Text[whole.Start:e.Span.Start]+meant+c.File.Text[e.Span.End:whole.End])
	panic(err)
}

// lastIndex spells the greatest index along an axis of an array that takes a number of indices.
func lastIndex(array string, axis, indices int) string {
	return fmt.Sprintf("%s(%s)", [...]string{"length", "rows", "cols"}[min(indices-1+axis, 2)], array)
}

// refuseIdioms fails if an unknown name in e is the e of e^x, the inf of norm(v, inf), or the end of D[:, end].
func (c *checker) refuseIdioms(e, unknown *syntax.Expr, s scope) {
	path := pathTo(unknown, e)
	if unknown.Kind != syntax.Name || len(path) < 2 || slices.ContainsFunc(c.File.Statements, func(s *syntax.Statement) bool { return s.Name == unknown.Text }) {
		return
	}
	if power := path[1]; unknown.Text == "e" && (power.Text == "^" || power.Text == ".^") && power.Args[0] == unknown {
		c.failWith(power, "exp("+power.Args[1].String()+")", "e is not defined: write exp(x) for e^x")
	}
	if norm := path[1]; strings.EqualFold(strings.TrimPrefix(unknown.Text, "np."), "inf") && norm.Kind == syntax.Call &&
		c.builtins[norm.Text] == c.builtins["norm"] && slices.Index(norm.Args, unknown) == 1 {
		c.fail(norm.Span, "norm(v) is the 2-norm: the largest absolute entry is max(abs(v))")
	}
	for i, outer := range path[1:] {
		axis := slices.Index(outer.Args, path[i]) - 1
		if unknown.Text != "end" || outer.Kind != syntax.Index || axis < 0 {
			continue
		}
		array, indices := outer.Args[0], len(outer.Args)-1
		if g := c.global(array.Text, s); array.Kind == syntax.Name && g != nil {
			indices = max(indices, len(g.value.shape))
		}
		last := lastIndex(array.String(), axis, indices)
		c.failWith(unknown, last, "end is not defined: the last index is "+syntax.Excerpt(last))
	}
}

// pathTo lists a part of e and all that enclose it, from the inside out.
func pathTo(part, e *syntax.Expr) []*syntax.Expr {
	stack.Guard()
	if e == part {
		return []*syntax.Expr{e}
	}
	for _, arg := range e.Args {
		if path := pathTo(part, arg); path != nil {
			return append(path, e)
		}
	}
	return nil
}

// refuseNormOrder fails on norm(v, p), for a vector and a constant p from 1 up, with the formula of that norm.
func (c *checker) refuseNormOrder(e *syntax.Expr, args []value) {
	if len(args) != 2 || len(args[0].shape) == 2 || args[1].shape != nil || !args[1].items[0].IsConst() || args[1].items[0].Value() < 1 {
		return
	}
	v, p := e.Args[0].String(), e.Args[1].String()
	meant := fmt.Sprintf("(sum(abs(%s)^(%s))^(1 / (%[2]s)))", v, p)
	if e.Args[1].Kind == syntax.Number {
		meant = cmp.Or(map[float64]string{1: "sum(abs(" + v + "))", 2: "norm(" + v + ")"}[e.Args[1].Value], meant)
	}
	c.failWith(e, meant, e.Text+" got 2 arguments, want norm(v), the 2-norm: the 1-norm is sum(abs(v))")
}
