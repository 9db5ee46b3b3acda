package study

import (
	"math"
	"slices"

	"monro/engine/api"
	"monro/engine/ensemble"
	"monro/engine/model"
	"monro/engine/wire"
)

// sampler is the visitor that copies out one share's rows of Samples.
type sampler struct {
	watch ensemble.Watch
	goal  goal
	news  []sampleRows
}

// sampleRows holds consecutive rows, one after another.
type sampleRows struct {
	first  int64
	values []float64
}

func (s *sampler) columns() int { return max(s.watch.Coordinates+s.watch.Observables, 1) }

func (s *sampler) Next(int64) int64 { return math.MaxInt64 }

func (s *sampler) Visit(v ensemble.View) {
	observed := make([][]float64, s.watch.Observables)
	for o := range observed {
		observed[o] = v.Values(o, 0, 1, v.Count)
	}
	values := make([]float64, 0, v.Count*s.columns())
	for i := range v.Count {
		for j := range s.watch.Coordinates {
			values = append(values, v.State(i, j))
		}
		for _, column := range observed {
			values = append(values, column[i])
		}
	}
	s.news = append(s.news, sampleRows{v.First, values})
}

func (s *sampler) take(w *wire.Writer) {
	w.Len(len(s.news))
	for _, rows := range s.news {
		w.Int(s.goal.k)
		w.Int(rows.first)
		w.Floats(rows.values)
	}
	s.news = nil
}

// finalSamples gathers the rows of all shares at the latest step that any has sent.
type finalSamples struct {
	k     int64
	parts map[int64][]float64 // by first path
}

func (f *finalSamples) read(r *wire.Reader) {
	for range r.Len() {
		k, first, values := r.Int(), r.Int(), r.Floats()
		if k > f.k || f.parts == nil {
			*f = finalSamples{k, map[int64][]float64{}}
		}
		if k == f.k && len(values) > len(f.parts[first]) {
			f.parts[first] = values
		}
	}
}

// table gives the rows that a goal asks for, as far as they have come.
func (f *finalSamples) table(m *model.Model, g goal) *api.Samples {
	s := &api.Samples{Columns: m.CoordinateNames()}
	for _, o := range m.Observables {
		name := o.Name
		if slices.Contains(s.Columns, name) { // as a scalar state's default observable is
			name += ".observed"
		}
		s.Columns = append(s.Columns, name)
	}
	for f.k == g.k && len(f.parts[int64(len(s.Rows))]) > 0 {
		s.Rows = slices.AppendSeq(s.Rows, slices.Chunk(f.parts[int64(len(s.Rows))], len(s.Columns)))
	}
	s.Rows = s.Rows[:min(int64(len(s.Rows)), g.samples)]
	return s
}
