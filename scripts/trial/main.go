//go:build unix

// Command trial holds a build of monro to generated models. For each seed it asks the program for the theory of two
// spellings, compares them, and audits the first with this checkout's simulator.
//
//	go run ./scripts/trial --monro bin/monro --seeds 1:100
//
// It fails if there is a panic, a disagreement, a call over the limit of memory, or one that hangs.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"

	"github.com/alecthomas/kong"

	"monro/engine/audit/generator"
	"monro/engine/kernel/native"
)

type options struct {
	Monro    string  `default:"bin/monro" help:"The program whose theory is tried."`
	Seeds    string  `default:"1:100" placeholder:"FIRST:LAST" help:"The seeds."`
	Effort   float64 `default:"0.2" help:"Of each audit, as in monro audit. With 0, nothing is simulated."`
	Workers  int     `default:"${cores}" help:"How many models to try at once."`
	Save     string  `placeholder:"DIRECTORY" help:"Write the models of faults here, in place of printing them."`
	Claims   bool    `help:"List every claim that is unresolved."`
	Spelling uint64  `help:"With --print: which spelling. A trial takes 0 and 1."`
	Print    bool    `help:"Only print the models."`
}

func main() {
	var o options
	command := kong.Parse(&o, kong.Vars{"cores": strconv.Itoa(runtime.GOMAXPROCS(0))})
	var first, last uint64
	if _, err := fmt.Sscanf(o.Seeds, "%d:%d", &first, &last); err != nil || last < first {
		command.Fatalf("--seeds: got %q, want FIRST:LAST", o.Seeds)
	}
	seeds, totals := make(chan uint64), newReport(o)
	var group sync.WaitGroup
	for range max(o.Workers, 1) {
		group.Go(func() {
			for seed := range seeds {
				totals.add(try(o, native.NewHost(), seed))
			}
		})
	}
	for seed := first; seed <= last; seed++ {
		if o.Print {
			fmt.Println(generator.Generate(seed, o.Spelling).Text)
		} else {
			seeds <- seed
		}
	}
	close(seeds)
	group.Wait()
	if !o.Print && !totals.print() {
		os.Exit(1)
	}
}
