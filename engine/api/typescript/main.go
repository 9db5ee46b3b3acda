// Command typescript writes the TypeScript types of package api, a file for each Go file.
//
//	go run ./engine/api/typescript engine/api site/lib/results
//
// It follows api.Encode: a field that may be omitted is optional, an embedded struct is extended, and a Named list is
// an object. A type with constants is their union. Where Go cannot say enough, a field's tag ts:"…" or a type's
// directive //ts:type … gives the TypeScript.
package main

import (
	"log"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: typescript GO-DIRECTORY TYPESCRIPT-DIRECTORY")
	}
	files, err := translate(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(os.Args[2], name), []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
