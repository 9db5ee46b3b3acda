package audit_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"monro/engine/api"
	"monro/engine/study"
)

func TestRemarks(t *testing.T) {
	const (
		curve = `"exact": {"k": [10, 100], "observables": {"m": [0.1, %g]}, "errors": {"m": [0, 0]}}`
		rate  = `"rates": {"x": {"exponent": 1, "kind": "%s", "holdsFrom": %s, "observables": ["m"], "terms": [{"exponent": 1, "constant": %s}]}}`
	)
	for name, c := range map[string]struct {
		stderr, theory string
		want           []api.RemarkKind
	}{
		"on the curve":        {"0.0002", fmt.Sprintf(curve, 0.0105), nil},
		"off the curve":       {"0.0002", fmt.Sprintf(curve, 0.012), []api.RemarkKind{api.Contradicts}},
		"carried by a few":    {"null", fmt.Sprintf(curve, 1.0), []api.RemarkKind{api.FewPaths}},
		"on the asymptote":    {"0.0002", fmt.Sprintf(rate, "sharp", "null", "1.05"), nil},
		"above the asymptote": {"0.0002", fmt.Sprintf(rate, "sharp", "10", "0.7"), []api.RemarkKind{api.NotReached}},
		"before it holds":     {"0.0002", fmt.Sprintf(rate, "sharp", "1e40", "1"), []api.RemarkKind{api.TooEarly}},
		"another slope":       {"0.0002", fmt.Sprintf(rate, "sharp", "null", "null"), []api.RemarkKind{api.NotReached}},
		"within a bound":      {"0.0002", fmt.Sprintf(rate, "bound", "null", "null"), nil},
	} {
		run := `{"k": [10, 100], "counts": [4096, 4096], "observables": {"m": {"mean": [0.1, 0.01], "stderr": [0.002, ` + c.stderr +
			`], "slope": {"value": -1.4, "low": -1.45, "high": -1.35}}}}`
		remarks, err := study.AuditRun(api.RunAuditRequest{Run: json.RawMessage(run), Theory: json.RawMessage("{" + c.theory + "}")})
		if err != nil || !slices.EqualFunc(remarks, c.want, func(r api.Remark, kind api.RemarkKind) bool { return r.Kind == kind && r.K == 100 }) {
			t.Errorf("%s: got %+v and %v, want %v", name, remarks, err, c.want)
		}
	}
}
