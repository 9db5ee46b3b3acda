package exactlaw

// characteristic returns E exp(it·u·Y) for this source alone, at t = first·spacing, (first + 1)·spacing, ….
//
// The row vector q(z) = E[exp(it·u·Y); Z = z] starts as the stationary law in the far past, and each step multiplies it
// by the matrix of the jumps' probabilities times their phases, the oldest noise first.
func (plan *lagPlan) characteristic(spacing float64, first, count int) []complex128 {
	const chunk = 256 // frequencies carried together: enough to share a step's sines, few enough to stay in cache
	phi := make([]complex128, 0, count)
	for len(phi) < count {
		t := newTransfer(plan.Source, spacing, first+len(phi), min(chunk, count-len(phi)))
		for i := len(plan.spans) - 1; i >= 0; i-- {
			switch s := plan.spans[i]; {
			case s.panel == nil:
				t.step(s.weight)
			case plan.slow != nil:
				t.sum(s.panel.taylor, plan.highest)
			case plan.mixingSteps > 0:
				t.relax(s.panel)
			default:
				t.cross(s.panel)
			}
		}
		phi = append(phi, t.totals()...)
	}
	return phi
}

// transfer carries q for a run of frequencies.
type transfer struct {
	*Source
	spacing float64
	first   int
	q, next [][]complex128 // by state, then by frequency
	phases  []complex128
	system  *collocation
}

func newTransfer(s *Source, spacing float64, first, count int) *transfer {
	t := &transfer{Source: s, spacing: spacing, first: first, phases: make([]complex128, count)}
	for range s.Stationary {
		t.q, t.next = append(t.q, make([]complex128, count)), append(t.next, make([]complex128, count))
	}
	t.reset()
	return t
}

func (t *transfer) reset() {
	for z, p := range t.Stationary {
		for f := range t.q[z] {
			t.q[z][f] = complex(p, 0)
		}
	}
}

func (t *transfer) step(weight []float64) {
	for i := range t.Jumps {
		j := &t.Jumps[i]
		j.phases(weight, t.spacing, t.first, t.phases)
		from, to := t.q[j.From][:len(t.phases)], t.next[j.To][:len(t.phases)]
		for f, phase := range t.phases {
			to[f] += from[f] * phase
		}
	}
	t.swap()
	if t.Then == nil {
		return
	}
	for from, row := range t.q {
		t.land(from, func(to int, p float64) {
			target := t.next[to][:len(row)]
			for f, q := range row {
				target[f] += complex(p*real(q), p*imag(q))
			}
		})
	}
	t.swap()
}

func (t *transfer) swap() {
	t.q, t.next = t.next, t.q
	for _, row := range t.next {
		clear(row)
	}
}

func (t *transfer) totals() []complex128 {
	totals := make([]complex128, len(t.phases))
	for _, row := range t.q {
		for f, q := range row {
			totals[f] += q
		}
	}
	return totals
}
