package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"reflect"
	"regexp" //nolint:depguard // A tool, and no part of the engine.
	"slices"
	"strconv"
	"strings"
)

const header = "// Code generated from engine/api/%s.go by `go generate ./engine/api`. DO NOT EDIT.\n"

// declaration is an exported type.
type declaration struct {
	*ast.TypeSpec
	doc  *ast.CommentGroup
	file string // without its extension
}

// translator holds a package's types, and the file that is being written.
type translator struct {
	declarations []declaration
	constants    map[string][]string // the literals of each type's constants

	text     strings.Builder
	problems []error
}

// translate gives the TypeScript files for the Go package in a directory, by name.
func translate(directory string) (map[string]string, error) {
	t := &translator{constants: map[string][]string{}}
	paths, _ := filepath.Glob(filepath.Join(directory, "*.go"))
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".go")
		if name == "encode" || strings.HasSuffix(name, "_test") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		t.collect(name, file)
	}
	bodies := map[string]string{}
	for _, d := range t.declarations {
		t.text.Reset()
		t.declare(d)
		bodies[d.file] += t.text.String()
	}
	files := map[string]string{}
	for name, body := range bodies {
		files[name+".ts"] = fmt.Sprintf(header, name) + t.imports(name, body) + body
	}
	return files, errors.Join(t.problems...)
}

func (t *translator) collect(name string, file *ast.File) {
	for _, decl := range file.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, spec := range group.Specs {
			switch s := spec.(type) {
			case *ast.TypeSpec:
				if s.Name.IsExported() {
					t.declarations = append(t.declarations, declaration{s, cmp.Or(s.Doc, group.Doc), name})
				}
			case *ast.ValueSpec:
				if group.Tok == token.CONST && s.Type != nil && len(s.Values) == 1 {
					of := types.ExprString(s.Type)
					t.constants[of] = append(t.constants[of], types.ExprString(s.Values[0]))
				}
			}
		}
	}
}

func (t *translator) printf(format string, args ...any) { fmt.Fprintf(&t.text, format, args...) }

func (t *translator) comment(indent string, c *ast.CommentGroup) {
	switch lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(c.Text(), "*/", "* /")), "\n"); {
	case lines[0] == "":
	case len(lines) == 1:
		t.printf("%s/** %s */\n", indent, lines[0])
	default:
		t.printf("%[1]s/**\n%[1]s * %[2]s\n%[1]s */\n", indent, strings.Join(lines, "\n"+indent+" * "))
	}
}

func (t *translator) declare(d declaration) {
	t.printf("\n")
	t.comment("", d.doc)
	name := d.Name.Name
	if d.TypeParams != nil {
		name += "<" + d.TypeParams.List[0].Names[0].Name + " = unknown>"
	}
	switch fields, isStruct := d.Type.(*ast.StructType); {
	case d.directive() != "":
		t.printf("export type %s = %s;\n", name, d.directive())
	case t.constants[name] != nil:
		t.printf("export type %s =\n  | %s;\n", name, strings.Join(t.constants[name], "\n  | "))
	case isStruct:
		t.declareInterface(name, fields.Fields.List)
	default:
		t.printf("export type %s = %s;\n", name, t.typeOf(d.Type))
	}
}

// directive is what the type's //ts:type line says, if it has one.
func (d declaration) directive() string {
	for _, line := range cmp.Or(d.doc, &ast.CommentGroup{}).List {
		if text, found := strings.CutPrefix(line.Text, "//ts:type "); found {
			return text
		}
	}
	return ""
}

func (t *translator) declareInterface(name string, fields []*ast.Field) {
	var bases []string
	for _, f := range fields {
		if _, mayBeNil := f.Type.(*ast.StarExpr); f.Names == nil && mayBeNil {
			bases = append(bases, "Partial<"+t.typeOf(f.Type)+">")
		} else if f.Names == nil {
			bases = append(bases, t.typeOf(f.Type))
		}
	}
	if bases != nil {
		name += " extends " + strings.Join(bases, ", ")
	}
	t.printf("export interface %s {\n", name)
	for _, f := range fields {
		for _, field := range f.Names {
			t.member(field, f)
		}
	}
	t.printf("}\n")
}

func (t *translator) member(name *ast.Ident, f *ast.Field) {
	var tag string
	if f.Tag != nil {
		tag, _ = strconv.Unquote(f.Tag.Value)
	}
	key, options, _ := strings.Cut(reflect.StructTag(tag).Get("json"), ",")
	if key == "-" || !name.IsExported() {
		return
	}
	if key = cmp.Or(key, name.Name); strings.Contains(options, "omit") {
		key += "?"
	}
	text := strings.ReplaceAll(reflect.StructTag(tag).Get("ts"), "'", `"`)
	if text == "" {
		text = t.typeOf(f.Type)
	}
	t.comment("  ", cmp.Or(f.Doc, f.Comment))
	t.printf("  %s: %s;\n", key, text)
}

var basicTypes = map[string]string{"bool": "boolean", "string": "string", "int": "number", "int64": "number", "float64": "number"}

func (t *translator) typeOf(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		if basic := basicTypes[e.Name]; basic != "" || e.IsExported() {
			return cmp.Or(basic, e.Name)
		}
	case *ast.StarExpr:
		return t.typeOf(e.X)
	case *ast.MapType:
		return "Record<string, " + t.typeOf(e.Value) + ">"
	case *ast.IndexExpr:
		if types.ExprString(e.X) == "Named" {
			return "Record<string, " + t.typeOf(e.Index) + ">"
		}
		return t.typeOf(e.X) + "<" + t.typeOf(e.Index) + ">"
	case *ast.ArrayType:
		if e.Len == nil {
			return t.typeOf(e.Elt) + "[]"
		}
		if n, err := strconv.Atoi(types.ExprString(e.Len)); err == nil {
			return "[" + strings.Join(slices.Repeat([]string{t.typeOf(e.Elt)}, n), ", ") + "]"
		}
	}
	t.problems = append(t.problems, fmt.Errorf("%s has no TypeScript type: give one in a ts tag", types.ExprString(e)))
	return ""
}

var (
	// notTypes matches comments, strings and the keys of members.
	notTypes = regexp.MustCompile(`(?s)/\*.*?\*/|"[^"]*"|\w+\??:`)
	word     = regexp.MustCompile(`\w+`)
)

// imports names the types that a file's body takes from other files.
func (t *translator) imports(file, body string) (text string) {
	used, from := word.FindAllString(notTypes.ReplaceAllString(body, " "), -1), map[string][]string{}
	for _, d := range t.declarations {
		if d.file != file && slices.Contains(used, d.Name.Name) {
			from[d.file] = append(from[d.file], d.Name.Name)
		}
	}
	for _, other := range slices.Sorted(maps.Keys(from)) {
		text += fmt.Sprintf("import type { %s } from \"./%s.ts\";\n", strings.Join(from[other], ", "), other)
	}
	return text
}
