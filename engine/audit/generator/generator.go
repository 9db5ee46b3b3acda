// Package generator writes models at random, to test theory on. It is test support, and no part of the engine.
//
// A model is put together from a schedule, a family of recursions, noises and drifts, and perhaps an average or a slower
// state. Its seed fixes all of that. A second number chooses among spellings, which have the same states and observables,
// with the same law at every step.
package generator

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

// Model is a generated model.
type Model struct {
	Text  string
	Kinds []string // what it was put together from
}

// Generate writes one spelling of a seed's model.
func Generate(seed, spelling uint64) Model {
	w := &writer{shape: rand.New(rand.NewPCG(seed, 0x6d6f6e726f)), style: rand.New(rand.NewPCG(seed, spelling))}
	w.schedule()
	w.followers(w.family())
	return Model{fmt.Sprintf("# Seed %d, spelling %d: %s\n%s", seed, spelling, strings.Join(w.kinds, ", "), w.text.String()), w.kinds}
}

// writer writes a model line by line. What the model is must depend on shape alone, and never on style.
type writer struct {
	shape, style *rand.Rand
	text         strings.Builder
	kinds        []string
	names        map[string]int
	exponent     float64 // of the step alpha: 0 if it is constant
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.text, format+"\n", args...) }

// name gives a name that has not been used.
func (w *writer) name(stem string) string {
	if w.names == nil {
		w.names = map[string]int{}
	}
	w.names[stem]++
	return stem + strconv.Itoa(w.names[stem])
}

// option is one of the things that a part of a model may be.
type option[T any] struct {
	kind   string
	weight int
	write  func() T
}

// choose writes one of the options, and records its kind.
func choose[T any](w *writer, options ...option[T]) T {
	total := 0
	for _, o := range options {
		total += o.weight
	}
	at := w.shape.IntN(total)
	for ; at >= options[0].weight; options = options[1:] {
		at -= options[0].weight
	}
	if options[0].kind != "" {
		w.kinds = append(w.kinds, options[0].kind)
	}
	return options[0].write()
}

func oneOf[T any](w *writer, values ...T) T { return values[w.shape.IntN(len(values))] }

func (w *writer) chance(p float64) bool { return w.shape.Float64() < p }

// between is a number of two digits, as a person would type.
func (w *writer) between(lo, hi float64) float64 { return rounded(lo+(hi-lo)*w.shape.Float64(), 2) }

// across is such a number, spread evenly over the decades.
func (w *writer) across(lo, hi float64) float64 {
	return rounded(lo*math.Pow(hi/lo, w.shape.Float64()), 2)
}

func rounded(x float64, digits int) float64 {
	y, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return y
}

// spell fills in one of some formats that mean the same, in which $1, $2, … stand for the arguments.
func (w *writer) spell(formats []string, args ...any) string {
	var pairs []string
	for i, arg := range args {
		text := fmt.Sprint(arg)
		if x, isNumber := arg.(float64); isNumber && x < 0 {
			text = "(" + text + ")"
		}
		pairs = append(pairs, "$"+strconv.Itoa(i+1), text)
	}
	return strings.NewReplacer(pairs...).Replace(formats[w.style.IntN(len(formats))])
}

// say writes one spelling of some lines.
func (w *writer) say(formats []string, args ...any) { w.line("%s", w.spell(formats, args...)) }

// fill is spell with one format.
func (w *writer) fill(format string, args ...any) string { return w.spell([]string{format}, args...) }

// constant spells a number in place, or by a name.
func (w *writer) constant(x float64) string {
	name := w.name("c")
	if keyword := []string{"", "", "param", "let"}[w.style.IntN(4)]; keyword != "" {
		w.line("%s %s = %v", keyword, name, x)
		return name
	}
	return w.fill("$1", x)
}

// vector writes n numbers as a literal.
func vector(n int, entry func(i int) any) string {
	entries := make([]string, n)
	for i := range entries {
		entries[i] = fmt.Sprint(entry(i))
	}
	return "[" + strings.Join(entries, ", ") + "]"
}

// matrix spells rows of numbers.
func (w *writer) matrix(rows [][]float64) string {
	text := vector(len(rows), func(i int) any { return vector(len(rows[i]), func(j int) any { return rows[i][j] }) })
	return w.spell([]string{"$1", "$2"}, text, strings.ReplaceAll(text[1:len(text)-1], "], [", "; "))
}

// update moves a state, or a part of one, by a step times an increment.
func (w *writer) update(state, step, increment string) {
	formats := []string{"$1 += $2 * ($3)", "$1 -= $2 * (-($3))", "let $4 = $3\n$1 += $4 * $2"}
	if !strings.Contains(state, "[") {
		formats = append(formats, "$1' = $1 + $2 * ($3)", "$1' = (1 - $2) * $1 + $2 * ($1 + ($3))")
	}
	w.say(formats, state, step, increment, w.name("g"))
}

func (w *writer) square(u string) string {
	return w.spell([]string{"($1)^2", "(($1) * ($1))", "abs($1)^2"}, u)
}

func (w *writer) abs(u string) string {
	return w.spell([]string{"abs($1)", "max($1, -($1))", "if($1 > 0, $1, -($1))", "(($1) * sign($1))"}, u)
}

func (w *writer) relu(u string) string {
	return w.spell([]string{"relu($1)", "max($1, 0)", "(($1) * ($1 > 0))", "(($1 + abs($1)) / 2)"}, u)
}

func (w *writer) sigmoid(u string) string {
	return w.spell([]string{"sigmoid($1)", "(1 / (1 + exp(-($1))))", "((1 + tanh(($1) / 2)) / 2)"}, u)
}

func (w *writer) clamp(u string, lo, hi float64) string {
	return w.spell([]string{"clamp($1, $2, $3)", "min(max($1, $2), $3)", "max($2, min($3, $1))"}, u, lo, hi)
}

// below is 1 where u ≤ v, and otherwise 0.
func (w *writer) below(u, v string) string {
	return w.spell([]string{"($1 <= $2)", "(1 - ($1 > $2))", "if($2 >= $1, 1, 0)"}, u, v)
}
