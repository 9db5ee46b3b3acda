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
	means = " mean means average averages avg median all overall ergebnis mittel mittelwert durchschnitt moyenne promedio" +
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
// heads a column too, or that labels several rows, is a state or a level.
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
	for _, name := range s.header.cells {
		uses[name]++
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

// dropComputedTotal looks for a last labelled row that is the sum or the mean of the rest, whatever it is called.
func (s *sheet) dropComputedTotal(t *Table) error {
	const fewest = 3 // rows above it: with fewer, chance is too likely
	n := len(t.Rows) - 1
	if !s.labelled || s.Totals == Keep || n < fewest || len(s.columns) < 2 || isStochastic(s.rows, s.columns) {
		return nil
	}
	isSum, isMean, varies := true, true, false
	for j, last := range t.Rows[n] {
		sum := 0.0
		for _, row := range t.Rows[:n] {
			sum, varies = sum+row[j], varies || row[j] != last
		}
		near := func(x float64) bool { return math.Abs(x-last) <= 1e-9*math.Abs(last) }
		isSum, isMean = isSum && near(sum), isMean && near(sum/float64(n))
	}
	if !varies || !isSum && !isMean {
		return nil
	}
	t.Rows = t.Rows[:n]
	return s.dropTotal(s.rows[n], s.rows[n].first())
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
