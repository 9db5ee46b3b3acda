package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheSitesTypesAreCurrent(t *testing.T) {
	const results = "../../../site/lib/results"
	files, err := translate("..")
	if err != nil || len(files) == 0 {
		t.Fatalf("got %d files, and %v", len(files), err)
	}
	if present, _ := os.ReadDir(results); len(present) != len(files) {
		t.Errorf("site/lib/results has %d files, and engine/api gives %d", len(present), len(files))
	}
	for name, want := range files {
		if got, _ := os.ReadFile(filepath.Join(results, name)); string(got) != want {
			t.Errorf("site/lib/results/%s is stale: run go generate ./engine/api", name)
		}
	}
}

func TestTypesFollowTheEncoder(t *testing.T) {
	directory := t.TempDir()
	for name, text := range map[string]string{
		"a.go": "package api\n// Maybe may be NaN.\n//\n//ts:type number | null\ntype Maybe = float64\n" +
			"type Kind string\nconst (\nA Kind = \"a\"\nB Kind = \"b\"\n)\ntype Base struct{}\ntype More struct{}",
		"b.go": "package api\ntype Result struct {\nBase\n*More\nMeans Named[[]Maybe] `json:\"means\"` // of each Kind\n" +
			"Ends *[2]float64 `json:\"ends,omitempty\"`\nHidden any `json:\"-\"`\nSeed any `json:\"seed\" ts:\"number | 'none'\"`\n}",
	} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files, err := translate(directory)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"a.ts": "/** Maybe may be NaN. */\nexport type Maybe = number | null;\n\nexport type Kind =\n  | \"a\"\n  | \"b\";\n",
		"b.ts": `import type { Maybe, Base, More } from "./a.ts";

export interface Result extends Base, Partial<More> {
  /** of each Kind */
  means: Record<string, Maybe[]>;
  ends?: [number, number];
  seed: number | "none";
}`,
	} {
		if !strings.Contains(files[name], want) {
			t.Errorf("got\n%s\nwant\n%s", files[name], want)
		}
	}
}
