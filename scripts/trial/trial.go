//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"monro/engine/api"
	"monro/engine/audit"
	"monro/engine/audit/generator"
	"monro/engine/fault"
	"monro/engine/kernel"
	"monro/engine/study"
)

const (
	mostMegabytes = 500
	hung          = 2 * time.Minute
)

// The kinds of fault.
const (
	panicked    = "panics"
	refused     = "errors"
	overLimit   = "calls that hang or pass 500 MB"
	disagreeing = "disagreements with simulation"
	misspelled  = "disagreements between spellings"
)

type finding struct{ kind, detail string }

func (f finding) Error() string { return f.detail }

// trial is what became of one seed.
type trial struct {
	seed      uint64
	texts     [2]string
	theories  [2]*audit.Theory // nil where the call failed
	claims    []api.Claim
	findings  []finding
	seconds   float64 // of processor time, in the slowest call
	megabytes float64
}

func try(o options, host kernel.Host, seed uint64) *trial {
	t := &trial{seed: seed}
	for spelling := range t.texts {
		text := generator.Generate(seed, uint64(spelling)).Text
		t.texts[spelling] = text
		theory, err := audit.Gather(func(at []float64, state string) ([]byte, error) { return t.call(o.Monro, text, at, state) }, 300)
		if t.note(err) {
			t.theories[spelling] = theory
		}
	}
	if t.theories[0] != nil && t.theories[1] != nil {
		for _, difference := range differences(t.theories[0], t.theories[1]) {
			t.note(finding{misspelled, difference})
		}
	}
	if t.theories[0] == nil || o.Effort == 0 {
		return t
	}
	result, err := fault.Contain(func() (*api.AuditResult, error) {
		request := api.AuditRequest{Source: api.Source{Text: t.texts[0]}, Seed: api.Encode(seed), Effort: &o.Effort}
		return study.AuditOf(host, request, func(int64) (*audit.Theory, error) { return t.theories[0], nil })
	})
	if t.note(err) {
		t.claims = result.Claims
	}
	for _, c := range t.claims {
		if c.Verdict == api.Disagrees {
			t.note(finding{disagreeing, describe(c)})
		}
	}
	return t
}

func describe(c api.Claim) string {
	return fmt.Sprintf("%s of %s %s: predicted %.6g, simulated %.4g (%.4g to %.4g) %s", c.Kind, c.Subject, c.Part, c.Predicted, c.Simulated, c.Low, c.High, c.Reason)
}

// note records an error, and reports whether there was none.
func (t *trial) note(err error) bool {
	f, isFinding := errors.AsType[finding](err)
	switch {
	case err == nil:
		return true
	case errors.Is(err, fault.ErrInternal):
		f = finding{panicked, err.Error()}
	case !isFinding:
		f = finding{refused, err.Error()}
	}
	t.findings = append(t.findings, f)
	return false
}

// call runs monro theory, and measures it. A fault that leaves an answer is noted, and the answer is still used.
func (t *trial) call(program, text string, at []float64, state string) ([]byte, error) {
	args := []string{"theory", "-", "--format", "json", "--state", state}
	for _, k := range at {
		args = append(args, "--at", fmt.Sprint(k))
	}
	ctx, cancel := context.WithTimeout(context.Background(), hung)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	var complaints bytes.Buffer
	command.Stdin, command.Stderr = strings.NewReader(text), &complaints
	output, err := command.Output()
	if command.ProcessState == nil {
		return nil, err
	}
	megabytes := peakMegabytes(command.ProcessState.SysUsage().(*syscall.Rusage))
	t.seconds = max(t.seconds, (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds())
	t.megabytes = max(t.megabytes, megabytes)
	if megabytes > mostMegabytes {
		t.note(finding{overLimit, fmt.Sprintf("theory took %.0f MB", megabytes)})
	}
	complaint, _, _ := strings.Cut(complaints.String(), "\n")
	switch {
	case ctx.Err() != nil:
		return nil, finding{overLimit, "theory did not end"}
	case strings.Contains(complaints.String(), "goroutine ") || strings.Contains(complaint, fault.ErrInternal.Error()):
		return nil, finding{panicked, complaint}
	case err != nil:
		return nil, fmt.Errorf("%w: %s", err, complaint)
	}
	var answer struct{ Assumptions []struct{ ID, Detail string } }
	err = json.Unmarshal(output, &answer)
	for _, a := range answer.Assumptions {
		if a.ID == string(api.Internal) {
			t.note(finding{panicked, a.Detail})
		}
	}
	return output, err
}

func peakMegabytes(usage *syscall.Rusage) float64 {
	if runtime.GOOS == "darwin" { // It counts bytes, and the others kilobytes.
		return float64(usage.Maxrss) / (1 << 20)
	}
	return float64(usage.Maxrss) / (1 << 10)
}
