package main

import (
	"cmp"
	"slices"
	"strings"

	"monro/engine/api"
)

// urgency orders assumptions: what a whole prediction lacks comes first, then what one result lacks, then the rest.
func urgency(a api.Assumption) int {
	rank := slices.Index([]api.Status{api.Fails, api.Unknown, api.Holds}, a.Status)
	switch {
	case a.Role == api.Theorem:
		return rank + 6
	case a.Scope != "" || a.Status == api.Holds:
		return rank + 3
	}
	return rank
}

// printAssumptions gives what the predictions need, each with its cure, and then the papers' conditions in brief.
func printAssumptions(p *page, assumptions []api.Assumption) {
	var needed sheet
	byStatus := map[api.Status][]string{}
	for _, a := range slices.SortedStableFunc(slices.Values(assumptions), func(a, b api.Assumption) int { return cmp.Compare(urgency(a), urgency(b)) }) {
		name := a.Name
		if a.State != "" {
			name += " (" + a.State + ")"
		}
		switch {
		case a.Role != api.Theorem:
			needed = append(needed, []any{a.Status, name, a.Detail})
			if a.Cure != "" {
				needed = append(needed, []any{"", "", "cure: " + a.Cure})
			}
		case a.Status == api.Fails:
			byStatus[a.Status] = append(byStatus[a.Status], name+": "+a.Detail)
		case !slices.Contains(byStatus[a.Status], a.Name):
			byStatus[a.Status] = append(byStatus[a.Status], a.Name)
		}
	}
	p.section("What the predictions need", needed)

	var theorems sheet
	for _, text := range byStatus[api.Fails] {
		theorems = append(theorems, []any{"not met", text})
	}
	for _, group := range [][2]string{{string(api.Unknown), "not known"}, {string(api.Holds), "met"}} {
		if names := byStatus[api.Status(group[0])]; names != nil {
			theorems = append(theorems, []any{group[1], strings.Join(names, "; ")})
		}
	}
	p.section("What the papers' theorems also assume (the predictions stand without it)", theorems)
}
