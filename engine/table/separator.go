package table

import (
	"slices"
	"strings"
	"unicode"
)

// doubleColon stands for the separator "::", since CSV takes one character.
const doubleColon = '\x1f'

// separator is read off the last lines, by preference those that are mostly digits, since titles and names may hold
// any punctuation. A space stands for any white space.
func separator(lines []string, decimalCommas bool) rune {
	sample := sampleOf(lines)
	// A title or a date may be among them, so a separator must be in at least half.
	inHalf := func(has func(line string) bool) bool {
		return 2*len(slices.DeleteFunc(slices.Clone(sample), has)) <= len(sample)
	}
	holding := func(mark string) func(string) bool {
		return func(line string) bool { return strings.Contains(line, mark) }
	}
	commas := inHalf(func(line string) bool { return commaSeparates(line, decimalCommas) })
	switch {
	case sample != nil && inHalf(func(line string) bool { first, _, found := strings.Cut(line, "::"); return found && isNumber(first) }):
		return doubleColon
	case inHalf(holding("\t")) && !inHalf(holding(",\t")) && !inHalf(holding(";\t")):
		if tabsAlign(lines, sample) {
			return ' '
		}
		return '\t'
	case inHalf(holding(";")) && (!commas || !outdoes(sample, ",", ";")):
		return ';'
	case inHalf(holding("|")) && (!commas || !outdoes(sample, ",", "|")):
		return '|'
	case commas:
		return ','
	}
	return ' '
}

// sampleOf gives some last lines, without the text inside their quotes.
func sampleOf(lines []string) (sample []string) {
	const most = 20
	for _, fits := range []func(digits, letters int) bool{
		func(digits, letters int) bool { return digits > letters },
		func(digits, _ int) bool { return digits > 0 },
		func(_, letters int) bool { return letters > 0 },
	} {
		for _, line := range slices.Backward(lines) {
			if len(sample) < most && fits(count(line, unicode.IsDigit), count(line, unicode.IsLetter)) {
				sample = append(sample, strings.Trim(withoutQuoted(line), "; \t"))
			}
		}
		if sample != nil {
			break
		}
	}
	return sample
}

func withoutQuoted(line string) string {
	parts := strings.Split(line, `"`)
	for i := 1; i+1 < len(parts); i += 2 {
		parts[i] = "0"
	}
	return strings.Join(parts, `"`)
}

// outdoes reports whether one mark cuts the lines into equally many cells, and the other, part of some text, does not.
func outdoes(sample []string, mark, rival string) bool {
	isRegular := func(mark string) bool {
		return !slices.ContainsFunc(sample, func(line string) bool { return strings.Count(line, mark) != strings.Count(sample[0], mark) })
	}
	hasLetters := !slices.ContainsFunc(sample, func(line string) bool { return count(line, unicode.IsLetter) < 2 })
	return hasLetters && isRegular(mark) && !isRegular(rival)
}

// tabsAlign reports whether tabs are only white space among others: spaces part numbers too, or tabs come in runs that
// leave the rows uneven, where white space would not.
func tabsAlign(lines, sample []string) bool {
	first, _, _ := strings.Cut(sample[0], "\t")
	if fields := strings.Fields(first); len(fields) > 1 && !isNumber(first) && tallyOf(fields)[number] == len(fields) {
		return true
	}
	tabs, cells := strings.Count(sample[0], "\t"), len(strings.Fields(sample[0]))
	uneven := false
	for _, line := range lines {
		if line = strings.Trim(line, " "); count(line, unicode.IsDigit) > count(line, unicode.IsLetter) {
			if len(strings.Fields(line)) != cells {
				return false
			}
			uneven = uneven || strings.Count(strings.Trim(line, "\t"), "\t") != tabs
		}
	}
	return uneven
}

// commaSeparates is false for a line without commas, for "0,5 0,25", and for R's "[1,] 0.5 0.25".
// Where commas are known to be decimal marks, it is false for "0,5" too.
func commaSeparates(line string, decimalCommas bool) bool {
	fields := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' })
	numbers, decimals := 0, 0
	for _, field := range fields {
		_, ok := parse(field, ',')
		switch hasComma := strings.Contains(field, ","); {
		case ok && strings.Trim(field, ",") == field && (decimalCommas || !strings.Contains(field, ".")):
			if numbers++; hasComma {
				decimals++
			}
		case hasComma && !isPrintedIndex(field):
			return true
		}
	}
	// One comma is a decimal mark in "0,5 1", but not in "1 March 2024,5".
	return decimals == 1 && (numbers == 1 || numbers < len(fields)) && !decimalCommas && !isPrintedIndex(fields[0])
}

func count(text string, is func(rune) bool) (n int) {
	for _, r := range text {
		if is(r) {
			n++
		}
	}
	return n
}
