// Package api holds the requests and results of Monro's verbs, and the identifiers of assumptions.
// They are plain data: the command line prints them, the bridge encodes them as JSON, and the site's types follow them.
// A number that is not known is NaN, which JSON shows as null.
package api
