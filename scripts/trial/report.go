//go:build unix

package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"monro/engine/api"
)

// report prints each fault as it comes, and the totals at the end.
type report struct {
	options
	lock   sync.Mutex
	trials []*trial
}

func newReport(o options) *report { return &report{options: o} }

func (r *report) add(t *trial) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.trials = append(r.trials, t)
	for _, c := range t.claims {
		if r.Claims && c.Verdict == api.Unresolved {
			fmt.Printf("seed %d: unresolved: %s\n", t.seed, describe(c))
		}
	}
	for _, f := range t.findings {
		fmt.Printf("seed %d: %s: %s\n", t.seed, f.kind, f.detail)
	}
	for spelling, text := range t.texts {
		switch {
		case len(t.findings) == 0:
		case r.Save == "":
			fmt.Println(text)
		default:
			if err := os.WriteFile(filepath.Join(r.Save, fmt.Sprintf("%d-%d.sa", t.seed, spelling)), []byte(text), 0o644); err != nil {
				log.Printf("%v\n%s", err, text)
			}
		}
	}
}

// seeds lists those whose trials meet a condition.
func (r *report) seeds(meets func(*trial) bool) (seeds []uint64) {
	for _, t := range r.trials {
		if meets(t) {
			seeds = append(seeds, t.seed)
		}
	}
	slices.Sort(seeds)
	return seeds
}

// print gives the totals, and reports whether there was no fault.
func (r *report) print() bool {
	fmt.Printf("%d models, each in two spellings, by %s\n", len(r.trials), r.Monro)
	for _, p := range predictions {
		has := func(t *trial, spelling int) bool { return t.theories[spelling] != nil && p.has(t.theories[spelling]) }
		given, uneven := r.seeds(func(t *trial) bool { return has(t, 0) }), r.seeds(func(t *trial) bool { return has(t, 0) != has(t, 1) })
		fmt.Printf("  %5.1f%% got %s; in one spelling only: %s\n", 100*float64(len(given))/float64(len(r.trials)), p.name, few(uneven))
	}
	verdicts := map[api.Verdict]int{}
	for _, t := range r.trials {
		for _, c := range t.claims {
			verdicts[c.Verdict]++
		}
	}
	fmt.Printf("Claims, at an effort of %g: agrees %d, disagrees %d, unresolved %d\n", r.Effort, verdicts[api.Agrees], verdicts[api.Disagrees], verdicts[api.Unresolved])
	slowest := slices.MaxFunc(r.trials, func(p, q *trial) int { return cmp.Compare(p.seconds, q.seconds) })
	largest := slices.MaxFunc(r.trials, func(p, q *trial) int { return cmp.Compare(p.megabytes, q.megabytes) })
	fmt.Printf("Slowest call: %.2f s of processor time (seed %d); over 3 s: %s\n", slowest.seconds, slowest.seed, few(r.seeds(func(t *trial) bool { return t.seconds > 3 })))
	fmt.Printf("Peak memory: %.0f MB (seed %d)\n", largest.megabytes, largest.seed)
	for _, kind := range []string{panicked, refused, overLimit, disagreeing, misspelled} {
		fmt.Printf("Models with %s: %s\n", kind, few(r.seeds(func(t *trial) bool {
			return slices.ContainsFunc(t.findings, func(f finding) bool { return f.kind == kind })
		})))
	}
	return len(r.seeds(func(t *trial) bool { return len(t.findings) > 0 })) == 0
}

// few counts some seeds, and names the first of them.
func few(seeds []uint64) string {
	if len(seeds) == 0 {
		return "0"
	}
	return fmt.Sprintf("%d %v", len(seeds), seeds[:min(len(seeds), 12)])
}
