// Package table reads a matrix of numbers from text, as NumPy, MATLAB, R, pandas, a spreadsheet or a person writes it.
// It reports what it skips, and refuses what could be read in two ways.
package table

import (
	"errors"
	"fmt"
	"strings"

	"monro/engine/api"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on a table.
const (
	MaxBytes = 64 << 20
	MaxCells = 4_000_000
)

// Table is a rectangle of finite numbers.
type Table api.Table

// row is a line of cells. Messages count rows and columns as the file does, from 1.
type row struct {
	line  int
	cells []string
}

func (r row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

func (r row) errorf(column int, format string, args ...any) error {
	return fmt.Errorf("row %d, column %d: %s", r.line, column+1, fmt.Sprintf(format, args...))
}

// sheet is a table on its way from text to numbers.
type sheet struct {
	separator    rune
	header, rows []row
	columns      []int // those that hold data
	notes        []string
}

func (s *sheet) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// Read reads a table from UTF-8 text, or UTF-16 with a byte order mark.
func Read(data []byte) (*Table, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the table has %d bytes, and the limit is %d (64 MiB)", len(data), MaxBytes)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	if strings.Contains(text, "\x00") {
		return nil, errors.New("this is not a text file: save the table as CSV")
	}
	s := &sheet{notes: []string{}}
	if err := s.split(text); err != nil {
		return nil, err
	}
	if err := s.findData(); err != nil {
		return nil, err
	}
	rows, err := s.numbers()
	if err != nil {
		return nil, err
	}
	return &Table{Rows: rows, Notes: s.notes}, nil
}
