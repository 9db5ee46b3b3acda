// Package syntax reads the text of a model into a tree, and prints the tree as text or LaTeX.
package syntax

import (
	"fmt"
	"unicode/utf16"
)

// Span is a range of bytes in a model's text.
type Span struct{ Start, End int }

// To is the span from the start of s to the end of t.
func (s Span) To(t Span) Span { return Span{s.Start, t.End} }

// Error is a fault in a model, or a notice about it, with the place that it concerns.
type Error struct {
	Span    Span
	Message string
	// Correction is the line that ends the message, if one does.
	Correction *Correction
}

// Correction is a statement that may have been meant in place of a stretch of text.
type Correction struct {
	Span   Span
	Line   string
	Reason string // the message up to the line, as a sentence
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error at a span.
func Errorf(span Span, format string, args ...any) *Error {
	return &Error{Span: span, Message: fmt.Sprintf(format, args...)}
}

// Position is a place in a text, as people and editors count it.
type Position struct {
	Line   int `json:"line"`   // from 1
	Column int `json:"column"` // from 1, in characters
	Offset int `json:"offset"` // from 0, in UTF-16 units
}

// Locate finds the position of a byte offset in text.
func Locate(text string, offset int) Position {
	p := Position{Line: 1, Column: 1}
	for i, r := range text {
		if i >= offset {
			break
		}
		p.Offset += utf16.RuneLen(r)
		switch {
		case r == '\n', r == '\r' && (i+1 == len(text) || text[i+1] != '\n'):
			p.Line, p.Column = p.Line+1, 1
		case r != '\uFEFF':
			p.Column++
		}
	}
	return p
}
