package local

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"monro/engine/dense"
	"monro/engine/model"
	"monro/engine/theory/recursion"
)

// logistic is ridge logistic regression on a table whose last column holds the labels.
func logistic(rows, columns int) (string, map[string]model.Setting) {
	r, table := rand.New(rand.NewPCG(1, 2)), dense.Zeros(rows, columns+1)
	for _, row := range table {
		for j := range row {
			row[j] = r.NormFloat64()
		}
		if row[columns] = 0; row[0]+row[1]+r.NormFloat64() > 0 {
			row[columns] = 1
		}
	}
	return fmt.Sprintf(`param T = eye(1) | noise i ~ index(rows(T)) | let a = T[i][1..%d] | state x = zeros(%[1]d)
		x += alpha * ((T[i, cols(T)] - sigmoid(dot(a, x))) * a - 0.01 * x)`, columns), map[string]model.Setting{"T": {Rows: table}}
}

func BenchmarkLimit(b *testing.B) {
	run := func(name, text string, settings map[string]model.Setting) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				m, err := model.Parse(strings.ReplaceAll("step alpha = 0.01 | noise e ~ normal(0, 1) | "+text, " | ", "\n"), settings)
				if err == nil {
					_, err = New(recursion.Read(m)).Limit(0)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("quantile", "state x = 0 | x += alpha * (0.9 - (e <= x))", nil)
	run("least squares in 50", "noise a[50] ~ normal(0, 1) | state x = zeros(50) | x -= alpha * (dot(a, x - 1) + e) * a", nil)
	run("Q-learning on 25 states", `state Q = zeros(25, 4) | chain s ~ categorical(onehot(if(s == 25, 1, to), 25)) from 1
		noise a ~ categorical(0.025 + 0.9 * onehot(argmax(Q[s]), 4)) | let r = floor((s - 1) / 5) | let c = s - 1 - 5 * r
		let to = 1 + 5 * clamp(r + (a == 1) - (a == 2), 0, 4) + clamp(c + (a == 3) - (a == 4), 0, 4)
		Q[s, a] += alpha * ((s == 25) + 0.9 * max(Q[s']) - Q[s, a])`, nil)
	for _, size := range [][2]int{{1000, 20}, {10_000, 50}} {
		text, settings := logistic(size[0], size[1])
		run(fmt.Sprint("logistic regression on ", size), text, settings)
	}
}
