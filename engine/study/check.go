package study

import (
	"slices"
	"strconv"
	"strings"

	"monro/engine/model"
	"monro/engine/presets"
	"monro/engine/syntax"
	"monro/engine/table"
)

// CheckResult describes a good model.
type CheckResult struct {
	Title       string            `json:"title"`
	About       string            `json:"about"`
	Params      []ParamEntry      `json:"params"`
	Steps       []StepEntry       `json:"steps"`
	States      []StateEntry      `json:"states"`
	Chains      []ChainEntry      `json:"chains"`
	Observables []ObservableEntry `json:"observables"`
	Names       []NameEntry       `json:"names"`
	LaTeX       []syntax.Formula  `json:"latex"`
	Run         RunDefaults       `json:"run"`
	Notices     []*Problem        `json:"notices"`
}

// The entries of a CheckResult.
type (
	// ParamEntry is a parameter. Its value is a number, a vector or a matrix.
	ParamEntry struct {
		Name    string         `json:"name"`
		Value   any            `json:"value"`
		Columns []table.Column `json:"columns,omitempty"`
		Range   []float64      `json:"range,omitempty"`
		Log     bool           `json:"log"`
		Span    *Span          `json:"span"`
	}
	// StepEntry is a step size.
	StepEntry struct {
		Name     string `json:"name"`
		Constant bool   `json:"constant"`
	}
	// StateEntry is a state.
	StateEntry struct {
		Name  string      `json:"name"`
		Shape model.Shape `json:"shape"`
	}
	// ChainEntry is a chain.
	ChainEntry struct {
		Name string `json:"name"`
		Size int    `json:"size"`
	}
	// ObservableEntry is an observable.
	ObservableEntry struct {
		Name  string `json:"name"`
		Label string `json:"label"`
	}
	// NameEntry is a name that the text defines.
	NameEntry struct {
		Name string `json:"name"`
		Kind string `json:"kind"`
	}
	// RunDefaults are what a run uses where its request is silent.
	RunDefaults struct {
		Paths int    `json:"paths"`
		Steps int64  `json:"steps"`
		Seed  string `json:"seed"`
	}
)

// Check reads a model without running it, quickly enough to follow typing.
func Check(s Source) (*CheckResult, error) {
	m, err := s.parse()
	if err != nil {
		return nil, err
	}
	return s.describe(m), nil
}

// CheckFully also meets the errors that only a run would: a limit that is not found, or a kernel that is too long.
func CheckFully(s Source) (*CheckResult, error) {
	m, err := s.parse()
	if err != nil {
		return nil, err
	}
	if _, err := compile(m); err != nil {
		return nil, s.locate(err)
	}
	return s.describe(m), nil
}

func (s Source) describe(m *model.Model) *CheckResult {
	return &CheckResult{
		Title:       m.Title,
		About:       m.About,
		Params:      each(m.Params, s.param),
		Steps:       each(m.Steps, func(s model.Step) StepEntry { return StepEntry{s.Name, s.Schedule.IsConst()} }),
		States:      each(m.States, func(s model.State) StateEntry { return StateEntry{s.Name, s.Shape} }),
		Chains:      each(m.Chains, func(c model.Chain) ChainEntry { return ChainEntry{c.Name, c.Size} }),
		Observables: each(m.Observables, func(o model.Observable) ObservableEntry { return ObservableEntry{o.Name, o.Label} }),
		Names:       each(m.Names, func(n model.Name) NameEntry { return NameEntry{n.Name, n.Kind} }),
		LaTeX:       syntax.LaTeX(m.File),
		Run:         RunDefaults{m.Run.Paths, m.Run.Steps, strconv.FormatUint(m.Run.Seed, 10)},
		Notices:     each(m.Notices, s.problem),
	}
}

func (s Source) param(p model.Param) ParamEntry {
	entry := ParamEntry{Name: p.Name, Columns: p.Columns, Span: s.span(p.Span)}
	switch len(p.Shape) {
	case 0:
		entry.Value = p.Values[0]
	case 1:
		entry.Value = p.Values
	default:
		entry.Value = slices.Collect(slices.Chunk(p.Values, p.Shape[1]))
	}
	if p.Range != nil {
		entry.Range, entry.Log = []float64{p.Range.Lo, p.Range.Hi}, p.Range.Log
	}
	return entry
}

// Preset is an example model.
type Preset struct {
	Name  string `json:"name"`
	Group string `json:"group"`
	Title string `json:"title"`
	About string `json:"about"`
	Text  string `json:"text"`
}

// Presets lists the example models. It reads their headings without checking them, since a page waits for the list.
func Presets() []Preset {
	return each(presets.All(), func(p presets.Preset) Preset {
		preset := Preset{Name: p.Name, Group: p.Group, Text: p.Text}
		if file, err := syntax.Parse(p.Text); err == nil {
			for _, s := range file.Statements {
				switch s.Keyword {
				case "title":
					preset.Title = s.Text
				case "about":
					preset.About = strings.TrimSpace(preset.About + " " + s.Text)
				}
			}
		}
		return preset
	})
}

func each[From, To any](list []From, f func(From) To) []To {
	mapped := make([]To, len(list))
	for i, item := range list {
		mapped[i] = f(item)
	}
	return mapped
}
