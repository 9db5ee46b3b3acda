package study

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"monro/engine/model"
	"monro/engine/syntax"
	"monro/engine/table"
)

// Source is a model's text, with values that replace those of its parameters.
type Source struct {
	Text string                     `json:"text"`
	Set  map[string]json.RawMessage `json:"set,omitempty"` // a number, a vector, a matrix, a table, or a constant expression as a string
}

// parse checks the model. Its errors are located.
func (s Source) parse() (*model.Model, error) {
	settings := make(map[string]model.Setting, len(s.Set))
	for name, value := range s.Set {
		setting, err := readSetting(value)
		if err != nil {
			return nil, fmt.Errorf("set %s: %w", name, err)
		}
		settings[name] = setting
	}
	m, err := model.Parse(s.Text, settings)
	return m, s.locate(err)
}

// lastTable is the latest large setting. Planning, each share, each cell of a sweep and each move of a slider read the
// same one, and its numbers take far longer to read than the model does to check.
var lastTable atomic.Pointer[largeSetting]

type largeSetting struct {
	json    string
	setting model.Setting
}

func readSetting(value json.RawMessage) (model.Setting, error) {
	const large = 1 << 18
	if last := lastTable.Load(); last != nil && last.json == string(value) {
		return last.setting, nil
	}
	setting, err := decodeSetting(value)
	if err == nil && len(value) > large {
		lastTable.Store(&largeSetting{string(value), setting})
	}
	return setting, err
}

// decodeSetting passes numbers and vectors on as text, since JSON writes them as the language does.
func decodeSetting(value json.RawMessage) (model.Setting, error) {
	var setting model.Setting
	text := string(value)
	switch {
	case strings.HasPrefix(text, `"`):
		err := json.Unmarshal(value, &setting.Text)
		return setting, err
	case strings.HasPrefix(text, "{"):
		t, err := table.Decode(value)
		if err != nil {
			return setting, err
		}
		return model.Setting{Rows: t.Rows, Columns: t.Columns}, nil
	case strings.Trim(text, "0123456789+-.eE[], \t\r\n") != "":
		return setting, errors.New("want a finite number, a vector, a matrix, a table, or an expression as text")
	case json.Unmarshal(value, &setting.Rows) == nil && len(setting.Rows) > 0:
		return setting, nil
	default:
		return model.Setting{Text: text}, nil
	}
}

// Problem is an error or a notice, as users see it.
type Problem struct { //nolint:errname // A notice is no error.
	Message string `json:"message"`
	Span    *Span  `json:"span,omitempty"`
}

// Span is a stretch of a model's text. Lines and columns count from 1; Start and End count UTF-16 units from 0.
type Span struct {
	Start  int `json:"start"`
	End    int `json:"end"`
	Line   int `json:"line"`
	Column int `json:"column"`
}

func (p *Problem) Error() string { return p.Message }

// Explain gives a verb's error as users see it.
func Explain(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	return &Problem{Message: err.Error()}
}

// locate turns an error that has a place in the text into a Problem.
func (s Source) locate(err error) error {
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		return s.problem(e)
	}
	return err
}

func (s Source) problem(e *syntax.Error) *Problem {
	return &Problem{e.Message, s.span(e.Span)}
}

func (s Source) span(span syntax.Span) *Span {
	start := syntax.Locate(s.Text, span.Start)
	return &Span{start.Offset, syntax.Locate(s.Text, span.End).Offset, start.Line, start.Column}
}
