package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
)

// dropLabels removes the columns on the left that name, date or number the rows.
func (s *sheet) dropLabels() error {
	if says(s.Labels, true) && len(s.columns) == 1 {
		return s.rows[0].errorf(s.columns[0], "the table has labels and no other column")
	}
	for len(s.columns) > 1 && (s.Labels == nil || *s.Labels && !s.labelled) {
		j := s.columns[0]
		if s.Labels == nil {
			isLabels, err := s.hasLabels()
			if err != nil || !isLabels {
				return err
			}
		}
		keeping := ""
		if name := s.name(j); name != "" && s.Labels == nil && !s.lacksCorner() {
			keeping = fmt.Sprintf(": to keep %s, use %s", quote(name), s.spell("labels", No))
		}
		s.note("Skipped column %d, which labels the rows%s.", j+1, keeping)
		s.columns, s.labelled = s.columns[1:], true
	}
	return nil
}

// lacksCorner reports whether the header is one cell short, as R and printed data frames write it.
func (s *sheet) lacksCorner() bool {
	return s.header.cells != nil && s.header.width == s.columns[len(s.columns)-1]
}

// hasLabels judges the first column. Words that repeat cannot label rows, so they are data.
func (s *sheet) hasLabels() (bool, error) {
	j := s.columns[0]
	cells := column(s.rows, j)
	filled := slices.DeleteFunc(slices.Clone(cells), func(c string) bool { return c == "" })
	isUnique := func() bool { return len(distinct(filled)) == len(filled) }
	doubt := func(what string) error {
		return s.rows[0].errorf(j, "this column could be %s: use %s if it labels the rows, or %s if it is data",
			what, s.spell("labels", Yes), s.spell("labels", No))
	}
	switch {
	case s.isText(j):
		return false, nil
	case s.header.cells != nil && len(s.columns) > 2 && sameNames(cells, s.header.cells[max(len(s.header.cells)-len(s.columns)+1, 0):]):
		return true, nil
	case areText(cells):
		isOneNumber := len(cells) == 1 && s.header.cells == nil && strings.ContainsAny(cells[0], digits) && !isPrintedIndex(cells[0])
		return !isOneNumber && (areDates(cells) || isUnique()), nil
	case !slices.ContainsFunc(filled, func(c string) bool { return !isPeriod(c) }) && !isStochastic(s.rows, s.columns):
		return false, doubt("dates or fractions, such as " + quote(filled[0]))
	case len(filled) < len(cells) || slices.ContainsFunc(cells, func(c string) bool { return !isWhole(c) || !isNumber(c) }):
		return false, nil
	case isCounter(cells) && len(s.rows) > 1 && len(s.rows) == len(s.columns)-1 && isStochastic(s.rows, s.columns[1:]):
		return true, nil
	case s.header.cells == nil:
		return false, nil
	case !s.lacksCorner():
		corner := s.header.cell(j)
		return corner == "" || strings.EqualFold(corner, "unnamed: 0") || isCorner(corner) && isCounter(cells), nil
	case j > 0 || !isUnique() || s.separator == ' ' && !s.isIndented(s.header):
		return false, nil
	case isCounter(cells):
		return true, nil
	}
	return false, doubt("data or row numbers, as the header is one name short")
}

// isPeriod reports whether a fraction has a year on one side, as in 10/2024.
func isPeriod(cell string) bool {
	first, second, found := strings.Cut(cell, "/")
	return found && mayBeDate(cell) && (isYear(first) || isYear(second))
}

// summaries are the words that spreadsheets and people put beside a sum or a mean, in the commoner languages.
const summaries = " total totals subtotal sum sums all overall mean means average averages avg median std stdev sd min max" +
	" summe gesamt gesamtsumme gesamtergebnis insgesamt ergebnis mittel mittelwert durchschnitt somme totaux moyenne" +
	" suma totales promedio media totale somma soma média totaal som gemiddelde summa totalt medel razem średnia celkem" +
	" průměr összesen átlag toplam ortalama yhteensä итого всего сумма среднее 合計 合计 总计 總計 平均 平均值 합계 평균 σ ∑ "

func isSummary(cell string) bool {
	words := strings.FieldsFunc(strings.ToLower(strings.TrimPrefix(strings.ToLower(cell), "grand ")), func(r rune) bool {
		return unicode.IsSpace(r) || r == ':' || r == '.'
	})
	return len(words) > 0 && strings.Contains(summaries, " "+words[0]+" ") && (len(words) == 1 || len(words[0]) > len("max"))
}

// dropNamedTotals looks for last rows that are labelled as sums or means, or that alone have no label.
func (s *sheet) dropNamedTotals() error {
	const most = 10
	for n := 0; n < most && len(s.rows) > 1 && s.Totals != Keep; n++ {
		last, above := s.rows[len(s.rows)-1], s.rows[:len(s.rows)-1]
		j := slices.IndexFunc(last.cells, func(c string) bool { return c != "" })
		label, first := last.cells[j], s.columns[0]
		switch {
		case isSummary(label) && !slices.Contains(column(above, j), label) && !slices.Contains(s.header.cells, label):
		case j > first && len(above) > 1 && areText(column(above, first)) && len(distinct(column(s.rows, first))) == len(s.rows):
		default:
			return nil
		}
		if err := s.dropTotal(j); err != nil {
			return err
		}
		s.columns = usedColumns(s.rows)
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
	return s.dropTotal(0)
}

func (s *sheet) dropTotal(j int) error {
	last := s.rows[len(s.rows)-1]
	if s.Totals != Drop {
		return last.errorf(j, "the row %s looks like a summary, not data: use %s, or %s if it is data",
			quote(last.first()), s.spell("totals", Drop), s.spell("totals", Keep))
	}
	s.note("Dropped row %d, a summary, which begins %s.", last.line, quote(last.first()))
	s.rows = s.rows[:len(s.rows)-1]
	return nil
}
