package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
)

// findHeader sets aside what stands above and below the data, and takes the columns' names from it.
func (s *sheet) findHeader() error {
	if s.numeric == nil {
		return s.findHeaderOfText()
	}
	s.dropSizes()
	s.dropFooter()
	end := s.preambleEnd()
	above := s.rows[:end:end]
	start := end // of the rows that span the table: names, then perhaps units
	for start > 0 && s.spans(above[start-1]) && (start == end || !s.followsGap(start)) {
		start--
	}
	if says(s.Header, false) {
		above, end = above[:start], start
	}
	s.rows, s.titled = s.rows[end:], end > 0 && above[end-1].width == 1
	if start < end {
		s.header = fullest(above[start:])
	}
	if says(s.Header, true) && start == end {
		if err := s.refuseUnevenNames(above); err != nil {
			return err
		}
	}
	if says(s.Header, true) && start == end || s.Header == nil && (start == end || s.separator == ' ' && len(s.usual.cells) > 1) {
		isHeader, err := s.startsWithHeader()
		if err != nil {
			return err
		}
		if isHeader {
			s.header, above, s.rows = s.rows[0], append(above, s.rows[0]), s.rows[1:]
		}
	}
	if len(s.rows) == 0 {
		return s.header.errorf(0, "the table has a header and no data")
	}
	if skipped := slices.DeleteFunc(above, func(r row) bool { return r.line == s.header.line }); len(skipped) > 0 {
		s.note("Skipped %s above the numbers, which begins %s.", describeRows(linesOf(skipped)), quote(skipped[0].first()))
	}
	if s.header.cells == nil && !says(s.Header, false) {
		s.header = s.commentedHeader()
	}
	s.noteHeader()
	return nil
}

// refuseUnevenNames keeps a row of data from becoming the header, where words above it were meant as that.
func (s *sheet) refuseUnevenNames(above []row) error {
	if len(above) == 0 || len(s.rows) < 2 {
		return nil
	}
	names, top, rest, columns := fullest(above), s.rows[0], s.rows[1:], usedColumns(s.rows)
	if names.filled() < 2 || len(rest) > MaxCells/len(columns) || tallyOf(top.at(s.numeric))[word] > 0 ||
		provesHeader(top, rest, columns) || mayBeHeader(top, rest, columns, s.numeric) {
		return nil
	}
	return names.errorf(0, "this row has %d names for %d columns, and row %d looks like data: give each column one name, "+
		"in quotes if it has a space, or delete this row if it is a title", names.filled(), len(columns), top.line)
}

func (s *sheet) noteHeader() {
	if s.header.cells != nil {
		s.note("Read row %d as the header, which begins %s.", s.header.line, quote(s.header.first()))
	}
}

// fullest is the first of the rows with the most cells. A corner does not count.
func fullest(rows []row) row {
	size := func(r row) int { return row{cells: r.cells[1:]}.filled() }
	return slices.MaxFunc(rows, func(a, b row) int { return size(a) - size(b) })
}

// holdsNumbers reports whether a cell has several runs of digits.
func holdsNumbers(cell string) bool {
	return len(strings.FieldsFunc(cell, func(r rune) bool { return !unicode.IsDigit(r) })) > 1
}

// findHeaderOfText handles a table without numbers. A row of data repeats its columns' levels, and a header does not.
func (s *sheet) findHeaderOfText() error {
	top, rest := s.rows[0], s.rows[1:]
	repeated, coded := 0, 0
	for j, cell := range top.cells[:min(len(top.cells), MaxCells/len(s.rows))] {
		cells := column(rest, j)
		if slices.Contains(cells, cell) {
			repeated++
		}
		if len(distinct(cells)) < len(cells) {
			coded++
		}
	}
	isHeader := says(s.Header, true) || s.Header == nil && repeated == 0
	switch width := len(top.cells); {
	case s.Header == nil && width == 1 && holdsNumbers(s.rows[len(rest)].cells[0]):
		return top.errorf(0, "no cell is a number, as %s is one cell: part cells by commas, semicolons, tabs, bars or spaces, or, if it is text, %s",
			quote(s.rows[len(rest)].cells[0]), s.adviseOnHeader())
	case len(rest) == 0 && isHeader:
		return errNoNumbers
	case s.Header == nil && repeated < width && (repeated > 0 || coded < width || width == 1):
		return top.errorf(0, "the table has no numbers: if it is all text, %s", s.adviseOnHeader())
	case isHeader:
		s.header, s.rows = top, rest
		s.noteHeader()
	}
	return nil
}

func (s *sheet) adviseOnHeader() string {
	return fmt.Sprintf("use %s if this row names the columns, or %s if it is data", s.spell("header", Yes), s.spell("header", No))
}

// dropFooter removes words below the numbers. Under a single column they could be a mistyped number, so they stay.
func (s *sheet) dropFooter() {
	for len(s.usual.cells) > 1 && len(s.rows) > 1 {
		r := s.rows[len(s.rows)-1]
		t := tallyOf(r.cells)
		if t[word] == 0 || t[number] > 0 || r.filled() > 1 && r.width >= len(s.usual.cells) && s.separator != ' ' ||
			s.separator == ' ' && len(r.cells) == len(s.usual.cells) && t[missing] > 0 {
			return
		}
		s.note("Skipped row %d below the numbers, which begins %s.", r.line, quote(r.first()))
		s.rows = s.rows[:len(s.rows)-1]
	}
}

// spans reports whether a row reaches across the table, as a header does. R leaves out the corner.
func (s *sheet) spans(r row) bool {
	n, width := len(r.cells), len(s.usual.cells)
	switch {
	case s.separator == ' ' && strings.TrimRight(r.cells[n-1], ":=") != r.cells[n-1]: // such as MATLAB's "A ="
		return false
	case s.separator == ' ':
		return n == width || n == width-1 && (n > 1 || s.isIndented(r))
	case r.filled() == 1:
		return n == width
	}
	return n >= width-1 && (n <= width || s.usual.width >= n)
}

// isIndented reports whether a row starts as a printed or written data frame's header does: with a space or a quote.
func (s *sheet) isIndented(r row) bool {
	return r.line <= len(s.lines) && strings.IndexAny(s.lines[r.line-1], ` "`) == 0
}

// preambleEnd counts the rows of titles and names. A row that could be data with a bad cell is not among them.
func (s *sheet) preambleEnd() (end int) {
	filled, named := s.usual.filled(), false
	end = s.settingsEnd()
	for i := end; i < len(s.rows)-1; i++ {
		r := s.rows[i]
		all, over := tallyOf(r.cells), tallyOf(r.at(s.numeric[:min(len(s.numeric), len(r.cells))]))
		full := r.filled() == filled
		underHeader := named && r.width >= len(s.usual.cells) && s.separator != ' '
		switch {
		case over[word] > 0 && s.isUnmeasured(i, named):
			return end
		case over[word] > 0 && over[number] == 0,
			named && end == i && over[word] > 1 && over[number] == 1 && slices.Contains(r.cells, "1"): // 1 is a unit too
			end, named = i+1, s.spans(r)
		case (full || over[number] > 1) && over.values() > 0 && over.values() >= over[word]:
			return end
		case full || end < i || underHeader:
		case over[word] > 0, all[number]+all[missing] == 0, all[word] > max(all[number], 1) && len(r.cells) > len(s.usual.cells):
			end, named = i+1, s.spans(r) // such as "Table 1" or "Exported by, version 2"
		}
	}
	return end
}

// followsGap reports whether an empty line sets a row apart from the one above, in a file that is not double-spaced.
func (s *sheet) followsGap(i int) bool {
	isGap := func(i int) bool {
		above := s.rows[i].line - 2
		return above >= 0 && above < len(s.lines) && strings.Trim(s.lines[above], " \t"+string(s.separator)) == ""
	}
	return i > 0 && isGap(i) && !isGap(len(s.rows)-1-min(1, i/(len(s.rows)-1)))
}

// settingsEnd counts the rows such as "Sample rate,1000" that an empty line parts from the header of a table without labels.
func (s *sheet) settingsEnd() int {
	for i, r := range s.rows {
		if s.numeric[0] > 0 || kindOf(r.cell(0)) != word {
			break
		}
		if s.followsGap(i) && s.spans(r) && tallyOf(r.cells)[word] == len(r.cells) {
			return i
		}
	}
	return 0
}

// unmeasured are the words that laboratories put in the place of a number.
var unmeasured = strings.Fields("nd n.d. n/d bdl bql blq lod loq <lod <loq <dl <mdl trace tntc absent pending")

// isUnmeasured tells a row of data with words for its numbers from a row of names or units: by those words, or by a
// label like one below it, as S1 is like S2. Above any header it takes both.
func (s *sheet) isUnmeasured(i int, named bool) bool {
	const nearby = 20
	r := s.rows[i]
	hasWord := slices.ContainsFunc(r.at(s.numeric[:min(len(s.numeric), len(r.cells))]), func(c string) bool {
		return slices.Contains(unmeasured, strings.ToLower(c))
	})
	pattern := func(label string) string {
		return strings.Join(strings.FieldsFunc("^"+label+"$", unicode.IsDigit), "0")
	}
	hasLabel := s.numeric[0] > 0 && r.cell(0) != "" && slices.ContainsFunc(s.rows[i+1:min(i+nearby, len(s.rows))], func(below row) bool {
		return kindOf(below.cell(s.numeric[0])) == number && pattern(below.cell(0)) == pattern(r.cell(0))
	})
	return hasWord && hasLabel || named && (hasWord || hasLabel && !s.followsGap(i))
}

// dropSizes removes scikit-learn's first row: how many examples follow, their features, and any names of classes.
func (s *sheet) dropSizes() {
	r, width := s.rows[0], float64(len(s.usual.cells))
	if len(s.rows) < 2 || len(r.cells) < 2 || len(r.cells) == 2 && width == 2 || len(s.numeric) < len(s.usual.cells) || says(s.Header, false) {
		return
	}
	examples := len(s.rows) - 1
	if tallyOf(s.rows[1].cells).values() == 0 { // a header
		examples--
	}
	features := valueOf(r.cells[1])
	if valueOf(r.cells[0]) == float64(examples) && (features == width || features == width-1) && tallyOf(r.cells[2:])[word] == len(r.cells)-2 {
		s.note("Skipped row %d, which gives the table's size.", r.line)
		if s.rows = s.rows[1:]; len(s.rows) == examples {
			s.Header = new(false) // this was the header
		}
	}
}

// commentedHeader is a comment just above the data with a word for each column, as np.savetxt writes its header.
// Where that one gives units, the names are in the comment above it.
func (s *sheet) commentedHeader() row {
	names := s.namesIn(s.rows[0].line - 1)
	if units := strings.Join(names.cells, ""); strings.IndexAny(units, "([") == 0 || len(names.cells) > 2 && strings.Contains(units, "/") {
		if above := s.namesIn(names.line - 1); above.cells != nil {
			return above
		}
	}
	return names
}

// namesIn reads a comment as names. The sign stays in "# of cars", and in "% fat" if a CSV file has no other comment.
func (s *sheet) namesIn(line int) row {
	if line < 1 || line > len(s.lines) || !isComment(s.lines[line-1]) || len(s.usual.cells) == 1 {
		return row{}
	}
	names := sheet{separator: s.separator}
	text := s.lines[line-1]
	if s.separator == ' ' || !strings.HasPrefix(text, "# of ") && (text[0] != '%' || len(s.comments) > 1) {
		text = strings.TrimLeft(text, "#% ")
	}
	err := names.splitLines([]string{text})
	if err != nil || len(names.rows) != 1 || len(names.rows[0].cells) != len(s.usual.cells) || tallyOf(names.rows[0].cells)[word] < len(s.usual.cells) {
		return row{}
	}
	names.rows[0].line = line
	return names.rows[0]
}

// startsWithHeader judges a first row that has numbers in it.
func (s *sheet) startsWithHeader() (bool, error) {
	if s.Header != nil || len(s.rows) < 2 || s.isLiteral {
		return says(s.Header, true), nil
	}
	top, rest := s.rows[0], s.rows[1:]
	columns := usedColumns(s.rows)
	if len(rest) > MaxCells/len(columns) {
		return false, nil // checkShape refuses it
	}
	if provesHeader(top, rest, columns) {
		return true, nil
	}
	if s.header.cells == nil && mayBeHeader(top, rest, columns, s.numeric) {
		return false, top.errorf(columns[0], "this row could be data or column numbers: %s", s.adviseOnHeader())
	}
	return false, nil
}

// corners are the words that stand above a column that numbers the rows.
var corners = []string{"#", "id", "index", "row", "state", "from", "from/to", `from\to`}

func isCorner(cell string) bool { return slices.Contains(corners, strings.ToLower(cell)) }

// sameNames reports whether two lists agree, where 0 and 0.0 are one name.
func sameNames(a, b []string) bool {
	return slices.EqualFunc(a, b, func(x, y string) bool { return x == y || valueOf(x) == valueOf(y) })
}

// provesHeader knows the headers of numbers that no row of data looks like.
func provesHeader(top row, rest []row, columns []int) bool {
	n := len(columns)
	if n < 2 {
		return false
	}
	cells, labels := top.at(columns), column(rest, columns[0])
	named := areText(labels) && len(distinct(labels)) == len(labels)
	repeatsLabels := n > 2 && sameNames(cells[1:], labels)
	// Above a square matrix of probabilities, 0, 1 could still be one more row of them.
	headsChain := func(names []string, columns []int) bool {
		return isCounter(names) && len(rest) == len(names) && isStochastic(rest, columns) && !isStochastic([]row{top}, columns)
	}
	switch {
	case cells[0] == "":
		return named || isCounter(labels) && (len(rest) > 1 || isCounter(cells[1:])) || repeatsLabels
	case kindOf(cells[0]) == word:
		return repeatsLabels || isCounter(cells[1:]) && (isCounter(labels) || named && isCorner(cells[0])) || named && headsChain(cells[1:], columns[1:])
	case cells[n-1] == "": // no corner
		return top.width < n && isCounter(cells[:n-1]) && (named || isCounter(labels))
	case !every(cells, isWhole):
		return false
	}
	return headsChain(cells, columns) || n > 2 && counts(cells, 0) && hasDecimalColumn(rest, columns)
}

// hasDecimalColumn reports whether some column writes none of its numbers as a whole number.
func hasDecimalColumn(rows []row, columns []int) bool {
	return slices.ContainsFunc(columns, func(j int) bool {
		return !slices.ContainsFunc(rows, func(r row) bool { return isWhole(r.cell(j)) && kindOf(r.cell(j)) == number })
	})
}

// mayBeHeader reports whether a first row of numbers is as likely to name the columns as to be data.
// Such names rise or fall, as counts, years and doses do, and differ in some way from the numbers below them.
func mayBeHeader(top row, rest []row, columns, numeric []int) bool {
	labelled := numeric[0] > columns[0]
	cells, next := top.at(numeric), rest[0].at(numeric)
	values := valuesOf(cells)
	n := len(values)
	switch {
	case !isMonotone(values) || strings.ContainsAny(strings.Join(cells, ""), "eE"):
		return false
	case isCounter(cells) && n > 1 && len(rest) <= n && isStochastic(rest, numeric):
		return len(rest) == n || !isStochastic([]row{top}, numeric) // or else it completes a square matrix
	case len(rest) == n-1 && n > 2 && sameNames(cells[1:], column(rest, numeric[0])): // it starts a symmetric matrix
		return false
	case counts(next, values[n-1]+1) && every(next, isWhole) && (n < 3 || len(rest) != n || values[0] != 0): // 1 2, then 3 4
		return false
	case every(cells, isYear):
		return (n > 1 || labelled) && !every(rest, func(r row) bool { return every(r.at(numeric), isYear) })
	case isCounter(cells) && every(cells, isWhole) && mayCountColumns(values[0] == 0, labelled, rest, numeric):
		return true
	case n > 1 && labelled && len(rest) > 1 && isWrittenApart(top, rest, columns[0], numeric):
		return true
	}
	return (n > 2 || n == 2 && counts(cells, 0)) && len(rest) > 2 && standsApart(values, rest, numeric)
}

// mayCountColumns judges a first row that counts from 0, as pandas numbers its columns, or from 1, as people do.
func mayCountColumns(fromZero, labelled bool, rest []row, numeric []int) bool {
	switch n := len(numeric); {
	case n > 2 && (fromZero || labelled):
		return true
	case n == 1:
		return fromZero && !labelled && hasDecimalColumn(rest, numeric)
	}
	return (fromZero || labelled || len(rest) > 1) && hasDecimalColumn(rest, numeric)
}

// isWrittenApart reports whether the top row alone has a label in small letters, or alone has or lacks decimals.
func isWrittenApart(top row, rest []row, labels int, numeric []int) bool {
	starts := func(is func(rune) bool) func(string) bool {
		return func(cell string) bool { return strings.IndexFunc(cell, is) == 0 }
	}
	return starts(unicode.IsLower)(top.cell(labels)) && every(column(rest, labels), starts(unicode.IsUpper)) ||
		every(numeric, func(j int) bool {
			return every(rest, func(r row) bool { return isWhole(r.cell(j)) != isWhole(top.cell(j)) })
		})
}

func valuesOf(cells []string) []float64 {
	values := make([]float64, len(cells))
	for i, cell := range cells {
		values[i] = valueOf(cell)
	}
	return values
}

// isMonotone reports whether numbers only rise or only fall.
func isMonotone(values []float64) bool {
	for i := 1; i < len(values); i++ {
		if !((values[i]-values[i-1])*(values[1]-values[0]) > 0) {
			return false
		}
	}
	return !math.IsNaN(values[0])
}

// standsApart reports whether each value lies farther from its column's numbers than they are spread.
func standsApart(values []float64, rows []row, columns []int) bool {
	const sample = 200
	for i, j := range columns {
		below := slices.DeleteFunc(valuesOf(column(rows[:min(len(rows), sample)], j)), math.IsNaN)
		if len(below) == 0 {
			continue
		}
		low, high := slices.Min(below), slices.Max(below)
		if spread := high - low; values[i] >= low-spread && values[i] <= high+spread {
			return false
		}
	}
	return true
}
