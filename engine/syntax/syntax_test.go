package syntax

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const sample = `title "A \"quoted\" \alpha"
param a0 = 0.6 in [1e-4, 1] log  # a comment
step alpha = a0 / (k + 1)^-a0
chain z = [1/2, 1/2;
           1, 0] from 2
noise e[2] ~ normal(0, 1)
state x_fast ~ normal(0, 2)
let f(u, v) = sum(u[i] * v[:, i] for i in 1..2) +
  if(not u < 1 and v, 1, 2)
x_fast -= alpha * (x_fast - -e[z'])
Q[z, 1]' = 2
average xbar = x_fast from 10
observe mse = norm(xbar - limit(xbar))^2
run paths = 8,
    steps = 1e3
`

// outline is a tree without its spans.
func outline(e *Expr) any {
	if e == nil {
		return nil
	}
	parts := []any{e.Kind, e.Text, e.Value}
	for _, arg := range e.Args {
		parts = append(parts, outline(arg))
	}
	return parts
}

func outlines(f *File) (all []any) {
	for _, s := range f.Statements {
		all = append(all, s.Keyword, s.Name, s.Text, s.Op, s.Log, len(s.Params),
			outline(&Expr{Args: append(slices.Clone(s.Index), s.Value, s.Range, s.From)}))
	}
	return all
}

func mustParse(t *testing.T, text string) *File {
	t.Helper()
	f, err := Parse(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return f
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := outlines(mustParse(t, sample))
	for name, text := range map[string]string{
		"BOM and CRLF":     "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(sample, "\n", "\r"),
		"no final newline": strings.TrimSpace(sample),
		"indented":         "\n\t" + strings.ReplaceAll(sample, "\n", " \n\n\t"),
		"word processor":   strings.NewReplacer(`"A`, "“A", `a"`, "a”", "'", "’", "-", "−", " * ", "\u00A0×\u00A0", "..", "…", "~", "∼").Replace(sample),
		"Latin-1 comment":  sample + "# caf\xe9",
		"semicolons":       strings.Replace(sample, "from 2", "from 2;", 1),
	} {
		if !reflect.DeepEqual(outlines(mustParse(t, text)), want) {
			t.Errorf("%s gives another tree", name)
		}
	}
	if got := mustParse(t, "title “a “b” c”").Statements[0].Text; got != "a “b” c" {
		t.Errorf("got %q", got)
	}
}

func TestLocate(t *testing.T) {
	text := "\uFEFFa\r\n𝛼β\rc"
	for target, want := range map[string]Position{"a": {1, 1, 1}, "β": {2, 2, 6}, "c": {3, 1, 8}} {
		if got := Locate(text, strings.Index(text, target)); got != want {
			t.Errorf("%s: got %+v, want %+v", target, got, want)
		}
	}
}

func TestLaTeX(t *testing.T) {
	got := map[string]string{}
	for _, f := range LaTeX(mustParse(t, sample)) {
		got[f.Kind+" "+f.Name] = f.TeX
	}
	for key, want := range map[string]string{
		"step alpha":    `{\alpha}_{k} = \frac{a_{0}}{{(k + 1)}^{-a_{0}}}`,
		"update x_fast": `x_{\mathrm{fast},k+1} = x_{\mathrm{fast},k} - {\alpha}_{k} \, (x_{\mathrm{fast},k} - (-e_{k}(z_{k+1})))`,
		"average xbar":  `\bar{x}_{k} = \frac{1}{k - 10} \sum_{j = 10 + 1}^{k} x_{\mathrm{fast},j}`,
		"observe mse":   `\mathrm{mse} = {\left\|\bar{x}_{k} - {\bar{x}}^{\star}\right\|}^{2}`,
	} {
		if got[key] != want {
			t.Errorf("%s:\ngot  %s\nwant %s", key, got[key], want)
		}
	}
}

func randomExpr(t *rapid.T, depth int) *Expr {
	args := func(n int) (list []*Expr) {
		for range n {
			list = append(list, randomExpr(t, depth-1))
		}
		return list
	}
	kind := rapid.SampledFrom([]Kind{Number, Name, Prime, Unary, Binary, Binary, Binary, Call, Index, Array}).Draw(t, "kind")
	if depth == 0 {
		kind %= Unary
	}
	switch kind {
	case Number:
		return &Expr{Kind: Number, Text: "2.5", Value: 2.5}
	case Unary:
		return &Expr{Kind: Unary, Text: rapid.SampledFrom([]string{"-", "not"}).Draw(t, "sign"), Args: args(1)}
	case Binary:
		ops := []string{"or", "and", "<", "==", "..", "+", "-", "*", "/", ".*", "^", ".^"}
		return &Expr{Kind: Binary, Text: rapid.SampledFrom(ops).Draw(t, "operator"), Args: args(2)}
	case Call:
		return &Expr{Kind: Call, Text: "f", Args: args(2)}
	case Index, Array:
		return &Expr{Kind: kind, Args: args(2)}
	}
	return &Expr{Kind: kind, Text: "x"}
}

func TestPrintingThenParsingChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := randomExpr(t, 5)
		if again, err := ParseExpr(e.String()); err != nil || !reflect.DeepEqual(outline(again), outline(e)) {
			t.Fatalf("%s came back as %v, %v", e, again, err)
		}
	})
}

func FuzzScan(f *testing.F) {
	f.Add(sample)
	f.Add("1..2 .5e−3 2.*x “a “b”” „c“ x’ ≤")
	f.Fuzz(func(t *testing.T, text string) {
		var err error
		defer Catch[*Error](&err)
		s, end := scanner{text: text}, 0
		for token := s.next(); token.kind != endToken; token = s.next() {
			if token.span.Start < end || token.span.End > len(text) {
				t.Fatalf("the token %+v is out of place", token)
			}
			end = token.span.End
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add(`state x = 0` + "\n" + `$x_{k+1} = \frac{\hat{x}}{2} \nabla f\left(x_k\right) + |A^\top v|² ? D.a['b'] : \sqrt \mathrm{y}.sum()$`)
	f.Add("x_{n+1} = np.tanh(x_n).T @ D[:, \"a\"] if 1_0 else table(A, \"a\" in [\"b\"])")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse(text)
		if err != nil {
			return
		}
		if !reflect.DeepEqual(outlines(mustParse(t, file.String())), outlines(file)) {
			t.Fatalf("printed as %s, which is another tree", file)
		}
		for _, formula := range LaTeX(file) {
			if strings.Count(formula.TeX, "{") != strings.Count(formula.TeX, "}") {
				t.Fatalf("unbalanced: %s", formula.TeX)
			}
		}
	})
}
