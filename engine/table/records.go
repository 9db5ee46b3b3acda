package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

var errRecords = errors.New(`want JSON records as [{ "a": 1, "b": "x" }, …], with a number, a text, true, false or null for each key`)

// isRecords reports whether text starts as a JSON list of objects, as pandas writes with orient="records".
func isRecords(text string) bool {
	rest, isList := strings.CutPrefix(text, "[")
	return isList && strings.HasPrefix(strings.TrimSpace(rest), "{")
}

// readRecords reads them as the CSV file that has their keys, in the order of first use, as its header.
func (r *reading) readRecords(text string) (*Table, error) {
	var objects []json.RawMessage
	if json.Unmarshal([]byte(text), &objects) != nil {
		return nil, errRecords
	}
	rows, places := [][]string{nil}, map[string]int{}
	for _, object := range objects {
		decoder := json.NewDecoder(strings.NewReader(string(object)))
		decoder.UseNumber()
		if open, _ := decoder.Token(); open != json.Delim('{') {
			return nil, errRecords
		}
		var cells []string
		for decoder.More() {
			token, _ := decoder.Token() // the syntax is known to be sound
			key, _ := token.(string)
			if _, known := places[key]; !known {
				places[key], rows[0] = len(rows[0]), append(rows[0], key)
			}
			if len(rows[0]) > MaxCells/len(objects) {
				return nil, errTooLarge
			}
			cells = append(cells, make([]string, len(rows[0])-len(cells))...)
			switch value, _ := decoder.Token(); value := value.(type) {
			case json.Delim:
				return nil, errRecords
			case nil:
			default:
				cells[places[key]] = fmt.Sprint(value)
			}
		}
		rows = append(rows, cells)
	}
	r.note("Read JSON records, with their keys as row 1.")
	r.Header = new(true)
	s := &sheet{reading: r, separator: ',', isLiteral: true}
	for i, cells := range rows {
		before := len(s.rows)
		if s.add(i+1, append(cells, make([]string, len(rows[0])-len(cells))...)); len(s.rows) == before {
			s.empty = append(s.empty, row{line: i + 1})
		}
	}
	return s.table()
}
