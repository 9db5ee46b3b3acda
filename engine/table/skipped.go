package table

import (
	"slices"
	"strings"
)

// Lines that split passes over, but that the rows around them may show to be data.

func mergeRows(a, b []row) []row {
	if len(b) == 0 {
		return a
	}
	return slices.SortedFunc(slices.Values(slices.Concat(a, b)), func(x, y row) int { return x.line - y.line })
}

// judgeComments finds the comments that could be rows with a label such as "#1 seed": those with no space after the
// mark and with numbers where the other rows have them.
func (s *sheet) judgeComments() error {
	var data []row
	if s.comments != nil && s.numeric != nil && s.lines != nil && kindOf(s.usual.cell(0)) == word {
		lines := make([]string, len(s.lines))
		for _, n := range s.comments {
			if line := strings.TrimSpace(s.lines[n-1]); len(line) > 1 && !strings.ContainsAny(line[1:2], " #%`") {
				lines[n-1] = line
			}
		}
		suspects := sheet{separator: s.separator}
		_ = suspects.splitLines(lines) // what cannot be split is no data
		data = slices.DeleteFunc(suspects.rows, func(r row) bool {
			return len(r.cells) != len(s.usual.cells) || tallyOf(r.at(s.numeric))[number] < len(s.numeric)
		})
	}
	if len(data) > 0 {
		if s.Labels == nil {
			return data[0].errorf(0, "%s could start a comment or label a row: use %s if it is a label, or put a space after the %s",
				quote(data[0].first()), s.spell("labels", Yes), data[0].first()[:1])
		}
		lines := linesOf(data)
		s.note("Read %s as data, not as a comment.", describeRows(lines))
		s.rows = mergeRows(s.rows, data)
		s.comments = slices.DeleteFunc(s.comments, func(n int) bool { _, found := slices.BinarySearch(lines, n); return found })
	}
	if len(s.comments) > 0 {
		s.note("Skipped comments in %s.", describeRows(s.comments))
	}
	return nil
}

// emptyRows finds the rows of data whose cells are all missing: bare separators between two rows, and in a single
// column an empty line between two rows, or "" anywhere below the header. Double spacing is none of these.
func (s *sheet) emptyRows() (rows []row) {
	first, last, single := s.rows[0].line, s.rows[len(s.rows)-1].line, len(s.usual.cells) == 1
	isSpaced := len(s.rows) > 2
	for i, r := range s.rows[1:] {
		isSpaced = isSpaced && r.line > s.rows[i].line+1
	}
	blank := " \t" + string(s.separator)
	for i := s.header.line; i < len(s.lines); i++ {
		line, between := s.lines[i], i+1 > first && i+1 < last && !isSpaced
		if strings.Trim(line, blank+`"`) != "" || strings.Count(line, `"`)%2 == 1 {
			continue
		}
		if single && (between || strings.Contains(line, `"`)) || between && s.separator != ' ' && strings.ContainsRune(line, s.separator) {
			rows = append(rows, row{line: i + 1})
		}
	}
	return rows
}
