package table

import (
	"fmt"
	"slices"
	"strings"

	"monro/engine/api"
)

// Options settle what a file leaves open. The zero value leaves everything to the file.
type Options struct {
	api.TableSwitches
	// Spell writes an option as the user would give it, for messages. By default that is as readTable takes it.
	Spell func(name, value string) string
}

// The values of options.
const (
	Yes   = "yes"
	No    = "no"
	Point = "point"
	Comma = "comma"
	Drop  = "drop"
	Keep  = "keep"
)

func (o Options) check() error {
	for _, option := range []struct {
		name, value string
		allowed     []string
	}{
		{"decimal", o.Decimal, []string{Point, Comma}},
		{"missing", o.Missing, []string{Drop}},
		{"totals", o.Totals, []string{Drop, Keep}},
	} {
		if option.value != "" && !slices.Contains(option.allowed, option.value) {
			return fmt.Errorf("%s: got %s, want %s", option.name, quote(option.value), strings.Join(option.allowed, " or "))
		}
	}
	return nil
}

func (o Options) spell(name, value string) string {
	switch {
	case o.Spell != nil:
		return o.Spell(name, value)
	case name == "text":
		return fmt.Sprintf("{ text: [%s] }", strings.ReplaceAll(value, ",", ", "))
	case value == Yes || value == No:
		return fmt.Sprintf("{ %s: %t }", name, value == Yes)
	}
	return fmt.Sprintf("{ %s: %q }", name, value)
}

// says reports whether a yes-or-no option is given, with this answer.
func says(option *bool, answer bool) bool { return option != nil && *option == answer }
