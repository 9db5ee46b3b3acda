package table

import (
	"fmt"
	"slices"
	"strings"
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
	hasOtherFraction := func(r row) bool { return strings.Contains(strings.Join(r.at(s.columns[1:]), ""), "/") }
	doubt := func(what string) error {
		return s.rows[0].errorf(j, "this column could be %s: use %s if it labels the rows, or %s if it is data",
			what, s.spell("labels", Yes), s.spell("labels", No))
	}
	switch {
	case s.isText(j):
		return false, nil
	case j == 0 && (s.isSeries || s.isFrame && s.header.cells != nil):
		return true, nil
	case s.header.cells != nil && len(s.columns) > 2 && sameNames(cells, s.header.cells[max(len(s.header.cells)-len(s.columns)+1, 0):]):
		return true, nil
	case areText(cells):
		isOneNumber := len(cells) == 1 && s.header.cells == nil && strings.ContainsAny(cells[0], digits) && !isPrintedIndex(cells[0])
		return !isOneNumber && (areDates(cells) || isUnique()), nil
	case every(filled, isPeriod) && !slices.ContainsFunc(s.rows, hasOtherFraction):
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

// isPeriod reports whether a fraction could be a month or a season, as 10/2024, 1/24 and 21/22 could.
func isPeriod(cell string) bool {
	first, second, found := strings.Cut(cell, "/")
	return found && mayBeDate(cell) && (len(first) > 2 || len(second) > 1)
}
