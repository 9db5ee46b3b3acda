package api

import (
	"math"
	"testing"
)

func encodesAs(t *testing.T, value any, want []byte) {
	t.Helper()
	if got := Encode(value); string(got) != string(want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEncode(t *testing.T) {
	type inner struct {
		A float64 `json:"a"`
	}
	value := struct {
		inner
		List  []float64         `json:"list"`
		None  []int             `json:"none"`
		Gone  *inner            `json:"gone,omitempty"`
		Map   map[string]any    `json:"map"`
		Named Named[[2]float64] `json:"named"`
	}{inner{math.NaN()}, []float64{1e6, 0.1, -1e-300, 1e30, math.Inf(1)}, nil, nil, map[string]any{"b": nil, "a": "\"["}, Named[[2]float64]{{Name: "z"}, {Name: "y"}}}
	encodesAs(t, value, []byte(`{"a":null,"list":[1000000,0.1,-1e-300,1e+30,null],"none":[],"map":{"a":"\"[","b":null},"named":{"z":[0,0],"y":[0,0]}}`))
}

func TestAnEncoderWritesEachResultAsIfItWereTheFirst(t *testing.T) {
	var e Encoder
	for _, lists := range [][][]float64{{{1, 2.5}, {3}}, {{1, 2.5, 4}, {}}, {{1, 7}, {math.NaN(), 1}, {2}}, {{1}}, {make([]float64, 600), {1}}} {
		encodesAs(t, lists, e.Encode(lists))
	}
}
