// Package api holds the requests and results of Monro's verbs, and the identifiers of assumptions.
// They are plain data: the command line prints them, and the bridge encodes them as JSON.
//
// Each file but encode.go has a twin in site/lib/results, which `go generate ./engine/api` writes.
// A number that may be unknown has the type [Maybe].
package api

//go:generate go run ./typescript . ../../site/lib/results
