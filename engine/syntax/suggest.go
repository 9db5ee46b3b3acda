package syntax

import (
	"slices"
	"strings"
)

// greek maps the name of each Greek letter that LaTeX knows to the letter.
var greek = map[string]string{
	"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "zeta": "ζ", "eta": "η", "theta": "θ",
	"iota": "ι", "kappa": "κ", "lambda": "λ", "mu": "μ", "nu": "ν", "xi": "ξ", "pi": "π", "rho": "ρ", "sigma": "σ",
	"tau": "τ", "upsilon": "υ", "phi": "φ", "chi": "χ", "psi": "ψ", "omega": "ω",
	"Gamma": "Γ", "Delta": "Δ", "Theta": "Θ", "Lambda": "Λ", "Xi": "Ξ", "Pi": "Π", "Sigma": "Σ", "Phi": "Φ", "Psi": "Ψ", "Omega": "Ω",
}

// OtherSpelling gives α for alpha and alpha for α, and "" for any other name.
func OtherSpelling(name string) string {
	for word, letter := range greek {
		if letter == name {
			return word
		}
	}
	return greek[name]
}

// Suggest returns "; did you mean …?" with the known name that is nearest in spelling, or "" if none is near.
func Suggest(name string, known []string) string {
	if best := Nearest(name, known); best != "" {
		return "; did you mean " + best + "?"
	}
	return ""
}

// Nearest is the known name that is nearest in spelling, or "" if none is near. Among equally near names, one with the
// same letters wins, as tanh does over tan for tahn, and else the first.
func Nearest(name string, known []string) string {
	letters := func(word []rune) []rune { return slices.Sorted(slices.Values(word)) }
	typed := []rune(strings.ToLower(name))
	reach := min((len(typed)+1)/3, 3)
	best, least := "", reach+1
	for _, candidate := range known {
		spelled := []rune(strings.ToLower(candidate))
		d := reach + 1
		if greek[name] == candidate || greek[candidate] == name {
			d = 0
		} else if max(len(typed), len(spelled)) < 64 {
			d = editDistance(typed, spelled)
		}
		if candidate != "" && (d < least || d == least && 0 < d && d <= reach && slices.Equal(letters(typed), letters(spelled))) {
			best, least = candidate, d
		}
	}
	return best
}

// editDistance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func editDistance(a, b []rune) int {
	var older, old []int
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, slices.Clone(row)
		row[0] = i + 1
		for j := range b {
			change := 1
			if a[i] == b[j] {
				change = 0
			}
			row[j+1] = min(old[j+1]+1, row[j]+1, old[j]+change)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
