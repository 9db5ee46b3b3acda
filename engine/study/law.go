package study

import (
	"math"
	"slices"
	"time"

	"monro/engine/api"
	"monro/engine/ensemble"
	"monro/engine/expr"
	"monro/engine/kernel"
	"monro/engine/model"
	"monro/engine/wire"
)

const (
	// stagger is how many consecutive steps share the samples of a stationary law. An iterate on a lattice, or a periodic
	// chain, has a law at each step that cycles about the invariant one. 60 is a multiple of most short periods.
	stagger = 60
	// cloudPaths is how many paths are kept in two coordinates.
	cloudPaths = 2000
)

// law is the experiment of a lawPlan. It takes one sample from each path, so that samples are independent.
type law struct {
	*lawPlan
	ensemble ensemble.Ensemble
	state    model.State

	sorted, unsorted []float64 // the finite samples
	diverged         int64
	cloud            [cloudPaths][]float64
}

func (p *lawPlan) open() (*law, error) {
	m, err := parse(p.Source)
	if err != nil {
		return nil, err
	}
	return p.compile(m)
}

// compile prepares a copy of the model whose one observable is Y.
func (p *lawPlan) compile(m *model.Model) (*law, error) {
	paths, seed, err := pathsAndSeed(p.Sampling, m, maxLawPaths)
	if err != nil {
		return nil, err
	}
	g, watched, state := m.Graph, *m, m.States[p.State]
	gaps := make([]expr.Expr, len(state.Leaves))
	for j, leaf := range state.Leaves {
		gaps[j] = g.Sub(leaf, expr.Const(p.Roots[p.State][j]))
	}
	y := g.Div(g.Dot(expr.Consts(p.Direction), gaps), expr.Const(math.Sqrt(p.Alpha)))
	watched.Observables, watched.Faults.Observe = []model.Observable{{Name: "Y", Value: y}}, model.Fault{}
	watched.States = slices.Clone(m.States)
	for i, root := range p.Roots {
		if p.Stationary && len(root) > 0 {
			watched.States[i].Start = expr.Consts(root)
		}
	}
	program, err := kernel.Compile(&watched)
	return &law{lawPlan: p, ensemble: ensemble.Ensemble{Program: program, Paths: paths, Seed: seed, Streamed: true}, state: state}, err
}

// period is how many consecutive steps are sampled.
func (p *lawPlan) period() int64 {
	if p.Stationary {
		return stagger
	}
	return 1
}

func (p *lawPlan) lastStep() int64 { return p.BurnIn + p.period() - 1 }

func (l *law) start(host kernel.Host, share ensemble.Share) (task, error) {
	t := &lawTask{law: l}
	var err error
	t.walker, err = l.ensemble.Walk(host, share, t)
	return t, err
}

type lawTask struct {
	law     *law
	walker  *ensemble.Walker
	samples []float64
	cloud   []float64 // a path's number, then its two coordinates
}

func (t *lawTask) Next(k int64) int64 { return max(k+1, t.law.BurnIn) }

func (t *lawTask) Visit(v ensemble.View) {
	l := t.law
	period, root := int(l.period()), l.Roots[l.State]
	first := int((v.K - l.BurnIn + l.period() - v.First%l.period()) % l.period())
	if first >= v.Count {
		return
	}
	t.samples = append(t.samples, v.Values(0, first, period, (v.Count-first+period-1)/period)...)
	for i := first; i < v.Count && v.First+int64(i) < cloudPaths && len(root) > 1; i += period {
		scaled := func(j int) float64 { return (v.State(i, l.state.Offset+j) - root[j]) / math.Sqrt(l.Alpha) }
		t.cloud = append(t.cloud, float64(v.First+int64(i)), scaled(0), scaled(1))
	}
}

func (t *lawTask) advance(_ goal, deadline time.Time) (api.Progress, error) {
	last := t.law.lastStep()
	done, err := t.walker.Advance(last, deadline)
	return api.Progress{Done: done, Fraction: t.walker.Fraction(last), K: last}, err
}

func (t *lawTask) take(w *wire.Writer, _ bool) {
	w.Floats(t.samples)
	w.Floats(t.cloud)
	t.samples, t.cloud = t.samples[:0], nil
}

func (t *lawTask) close() { t.walker.Close() }

func (l *law) read(r *wire.Reader) {
	for _, y := range r.Floats() {
		if y-y == 0 {
			l.unsorted = append(l.unsorted, y)
		} else {
			l.diverged++
		}
	}
	for point := range slices.Chunk(r.Floats(), 3) {
		if r.Require(len(point) == 3 && point[0] >= 0 && point[0] < cloudPaths) {
			l.cloud[int(point[0])] = point[1:]
		}
	}
}

func (l *law) samples() int64 { return int64(len(l.sorted)+len(l.unsorted)) + l.diverged }

// sort merges the new samples in with the old, from the back.
func (l *law) sort() {
	fresh, i := l.unsorted, len(l.sorted)-1
	slices.Sort(fresh)
	l.sorted, l.unsorted = append(l.sorted, fresh...), nil
	for j := len(fresh) - 1; j >= 0; {
		if i >= 0 && l.sorted[i] > fresh[j] {
			l.sorted[i+j+1] = l.sorted[i]
			i--
		} else {
			l.sorted[i+j+1] = fresh[j]
			j--
		}
	}
}
