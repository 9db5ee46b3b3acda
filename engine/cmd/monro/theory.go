package main

import (
	"fmt"
	"strings"

	"monro/engine/api"
)

// theoryView shows the headline of a theory. JSON and CSV hold all of it.
type theoryView struct{ tree }

func (v theoryView) sheet() sheet {
	rows := sheet{{"key", "value"}}
	v.flatten("", &rows)
	return rows
}

func (v theoryView) print(p *page) {
	section := func(title string, rows sheet) {
		if len(rows) > 0 {
			p.heading("%s", title)
			p.table("  ", rows)
		}
	}
	section("Equilibrium", v.at("equilibrium").entries())
	chains := v.at("chains")
	for i, chain := range chains.items {
		section("Chain "+chains.keys[i], chain.entries("stationary", "period", "gap"))
	}
	section("Stationary law of Y = u·(X − x*)/√α", v.at("stationary").entries(
		"state", "alpha", "direction", "jacobian", "longRunCovariance", "covariance", "bias", "w1Constant", "w1", "moments", "sine"))
	section("Time scales: each step behaves as constant·(k + offset)^-exponent", v.scales())
	section("Rates: the mean square error falls as k^-exponent", v.rates())
	section(fmt.Sprintf("Exact means, by %s (relative error %s)", v.at("exact", "method").brief(), v.at("exact", "error").brief()), v.exact())
	var assumptions sheet
	for _, a := range v.at("assumptions").items {
		name := a.at("name").brief()
		if state := a.at("state"); state.leaf != nil {
			name += " (" + state.brief() + ")"
		}
		assumptions = append(assumptions, []any{a.at("status").leaf, name, a.at("detail").leaf})
	}
	section("Assumptions", assumptions)
}

// entries gives a row for each of the named members that is present, or for every member if none is named.
func (t tree) entries(keys ...string) sheet {
	if keys == nil {
		keys = t.keys
	}
	var rows sheet
	for _, key := range keys {
		if member := t.at(key); member.leaf != nil || member.items != nil {
			rows = append(rows, []any{key, member.brief()})
		}
	}
	return rows
}

func (v theoryView) scales() sheet {
	var rows sheet
	for _, scale := range v.at("falling", "scales").items {
		rows = append(rows, scale.row(scale.at("name").leaf, "constant", "exponent", "offset", "states"))
	}
	return rows.headed("step", "constant", "exponent", "offset", "states")
}

func (v theoryView) rates() sheet {
	var rows sheet
	rates := v.at("rates")
	for i, rate := range rates.items {
		name := rates.keys[i]
		for ; rate.items != nil; name, rate = fmt.Sprintf("%s - manifold(%[1]s)", name), rate.at("tracking") {
			rows = append(rows, append(rate.row(name, "exponent", "kind", "regime", "rho", "crossover"), asymptote(rate.at("terms"))))
		}
	}
	return rows.headed("state", "exponent", "kind", "regime", "rho", "crossover", "mean square")
}

// row gives a label and then the named members.
func (t tree) row(label any, keys ...string) []any {
	row := []any{label}
	for _, key := range keys {
		row = append(row, t.at(key).brief())
	}
	return row
}

// headed names the columns, if there are rows.
func (s sheet) headed(names ...any) sheet {
	if len(s) == 0 {
		return nil
	}
	return append(sheet{names}, s...)
}

// asymptote writes a rate's terms as a sum, with C for a constant that is not known.
func asymptote(terms tree) string {
	var parts []string
	for _, term := range terms.items {
		constant := "C"
		if known := term.at("constant").leaf; known != nil {
			constant = readable(known)
		}
		part := constant + " k^-" + term.at("exponent").brief()
		if logs := term.at("logs").brief(); logs != "0" {
			part += " (log k)^" + logs
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " + ")
}

// exact shows at most a dozen of the steps.
func (v theoryView) exact() sheet {
	const most = 12
	ks, observables := v.at("exact", "k").items, v.at("exact", "observables")
	if len(ks) == 0 {
		return nil
	}
	rows := sheet{append([]any{"k"}, cells(observables.keys)...)}
	for i, k := range ks {
		if len(ks) > 3*most && i < len(ks)-1 && i%(len(ks)/most) != 0 {
			continue
		}
		row := []any{k.leaf}
		for _, curve := range observables.items {
			row = append(row, curve.items[i].leaf)
		}
		rows = append(rows, row)
	}
	return rows
}

// columns gives the numbers of a theory that a sweep's table shows, or else why there are none.
func (v theoryView) columns(put func(name string, value any)) {
	var rows sheet
	for _, key := range []string{"variance", "w1", "w1Constant"} {
		if member := v.at("stationary", key); member.leaf != nil || member.items != nil {
			member.flatten(key, &rows)
		}
	}
	for _, row := range rows {
		put(row[0].(string), row[1])
	}
	rates, ks, observables := v.at("rates"), v.at("exact", "k").items, v.at("exact", "observables")
	for i, rate := range rates.items {
		put(rates.keys[i]+".exponent", rate.at("exponent").leaf)
		put(rates.keys[i]+".kind", rate.at("kind").leaf)
	}
	for i, curve := range observables.items {
		for j, k := range ks {
			put(observables.keys[i]+"(k="+k.brief()+")", curve.items[j].leaf)
		}
	}
	for _, a := range v.at("assumptions").items {
		if len(rows)+len(rates.items)+len(ks) == 0 && a.at("status").leaf != string(api.Holds) {
			put(errorColumn, a.at("detail").leaf)
			return
		}
	}
}
