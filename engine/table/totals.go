package table

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"
)

// The words that spreadsheets and people put beside a summary, in the commoner languages.
const (
	// sums mark one wherever they stand.
	sums = " total totals subtotal sum summe zwischensumme gesamt gesamtsumme gesamtergebnis insgesamt somme totaux suma totales" +
		" totale somma totaal summa totalt razem celkem összesen toplam yhteensä итого всего сумма 合計 合计 总计 總計 합계 "
	// means mark one in the last rows. Elsewhere Average may stand between Poor and Good.
	means = " mean means average averages avg median all overall ergebnis mittel mittelwert durchschnitt moyenne ensemble promedio" +
		" media média soma gemiddelde medel średnia průměr átlag ortalama среднее 平均 平均值 평균 ∑ "
	// spreads mark one after another summary only, since Max is also a name.
	spreads = " min max minimum maximum std stdev sd count "
)

// startsWith reports whether a label's first word is in a list.
func startsWith(label, list string) bool {
	label = strings.TrimPrefix(strings.ToLower(label[:min(len(label), 64)]), "grand ")
	words := strings.FieldsFunc(label, func(r rune) bool { return unicode.IsSpace(r) || r == ':' || r == '.' })
	return len(words) > 0 && strings.Contains(list, " "+words[0]+" ")
}

// dropNamedTotals looks for rows that are labelled as summaries, and a last row that alone has no label. A word that
// labels several rows is a level, and one that heads a column of a transition matrix is a state.
func (s *sheet) dropNamedTotals() error {
	if s.Totals == Keep || len(s.rows) < 2 {
		return nil
	}
	labels, uses := make([]string, len(s.rows)), map[string]int{}
	for i, r := range s.rows {
		if j := slices.IndexFunc(r.cells, func(c string) bool { return c != "" && markOfSimple(c) < 0 }); j >= 0 {
			labels[i] = r.cells[j]
			uses[labels[i]]++
		}
	}
	if isStochastic(s.rows, s.numeric) {
		for _, name := range s.header.cells {
			uses[name]++
		}
	}
	is := func(i int, list string) bool { return uses[labels[i]] == 1 && startsWith(labels[i], list) }
	last := len(s.rows) // the first of the summaries at the end
	for i := last - 1; i > 0 && is(i, sums+means+spreads); i-- {
		if !is(i, spreads) {
			last = i
		}
	}
	if first := column(s.rows, s.columns[0]); len(first) > 2 && first[len(first)-1] == "" && areText(first) && len(distinct(first)) == len(first) {
		last = min(last, len(s.rows)-1)
	}
	var kept []row
	for i, r := range s.rows {
		if i < last && (!is(i, sums) || strings.Contains(strings.TrimPrefix(strings.ToLower(labels[i]), "grand "), " ")) {
			kept = append(kept, r)
		} else if err := s.dropTotal(r, cmp.Or(labels[i], r.first())); err != nil {
			return err
		}
	}
	if kept == nil {
		return errors.New("every row is a summary")
	}
	if len(kept) < len(s.rows) {
		s.rows, s.columns = kept, usedColumns(kept)
	}
	return nil
}

// dropComputedTotal looks for a last labelled row that sums up the rest, whatever it is called.
func (s *sheet) dropComputedTotal(t *Table) error {
	n := len(t.Rows) - 1
	if !s.labelled || s.Totals == Keep || n < 2 || len(s.rows[n].cells) == 0 || !endsInSummary(t) || isStochastic(s.rows, s.columns) {
		return nil
	}
	t.Rows = t.Rows[:n]
	return s.dropTotal(s.rows[n], s.rows[n].first())
}

// endsInSummary reports whether the last row is the sum or the mean in every column, or the sum in some columns where
// chance would hardly make it so. That takes less if its other cells lie among those above them, as overall rates do.
func endsInSummary(t *Table) bool {
	const (
		fewest         = 3 // rows above it: with fewer, chance is likelier
		likely, surely = 10, 1000
	)
	n, width := len(t.Rows)-1, len(t.Rows[0])
	allSums, allMeans, restAreRates, varies, odds := true, true, true, false, 1.0
	above := make([]float64, n)
	for j, last := range t.Rows[n] {
		if t.Columns != nil && t.Columns[j].Levels != nil {
			continue
		}
		sum := 0.0
		for i := range above {
			above[i] = t.Rows[i][j]
			sum, varies = sum+above[i], varies || above[i] != last
		}
		near := func(x float64) bool { return math.Abs(x-last) <= 1e-9*math.Abs(last) }
		allSums, allMeans = allSums && near(sum), allMeans && near(sum/float64(n))
		switch {
		case !near(sum):
			restAreRates = restAreRates && last >= slices.Min(above) && last <= slices.Max(above)
		case last != 0 && !slices.Contains(above, last) && !near(2*above[n-1]): // a column that doubles sums itself up
			// A sum of k units is hit once in about k tries, and each column is a try.
			odds *= max(1, math.Abs(last)/commonUnit(above, 1e-9*math.Abs(last))/float64(max(width, 2)))
		}
	}
	return odds >= surely || n >= fewest && (restAreRates && odds >= likely || width > 1 && varies && (allSums || allMeans))
}

// commonUnit is the greatest number of which all are multiples, to a tolerance, by Euclid's algorithm.
func commonUnit(values []float64, tolerance float64) (unit float64) {
	for _, x := range values {
		for x = math.Abs(x); x > tolerance; {
			unit, x = x, math.Abs(math.Remainder(unit, x))
		}
	}
	return unit
}

// dropTotal notes that a summary is dropped, or refuses it if the options do not say so.
func (s *sheet) dropTotal(r row, label string) error {
	if s.Totals != Drop {
		return r.errorf(slices.Index(r.cells, label), "the row %s looks like a summary, not data: use %s, or %s if it is data",
			quote(label), s.spell("totals", Drop), s.spell("totals", Keep))
	}
	s.note("Dropped row %d, the summary %s.", r.line, quote(label))
	return nil
}
