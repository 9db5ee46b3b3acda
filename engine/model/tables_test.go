package model_test

import (
	"reflect"
	"strings"
	"testing"

	"monro/engine/model"
	"monro/engine/table"
)

const flowers = `let D = table([5, 2, 0.5; 6, 1, 0.25; 7, 2, 1], "length", "species" in ["setosa", "virginica"], "petal \"width\"")
let isSetosa(u) = u == "setosa"`

func TestColumnsByNameAndLevelsByText(t *testing.T) {
	for e, want := range map[string][]float64{
		`D[:, "length"]`:                              {5, 6, 7},
		`D["length"]`:                                 {5, 6, 7},
		`D[x, "petal \"width\""]`:                     {0.25},
		`D[3, ["species", "length"]]`:                 {2, 7},
		`D[x]["length"]`:                              {6},
		`D[2..3, 2..3][:, "species"]`:                 {1, 2},
		`D[:, "species"] == "setosa"`:                 {0, 1, 0},
		`"setosa" != D[:, 2]`:                         {1, 0, 1},
		`D[x, "species"] == "virginica"`:              {0},
		`D[:, "species"][x] == "setosa"`:              {1},
		`isSetosa(D[x]["species"])`:                   {1},
		`sum(s == "virginica" for s in D[:, 2])`:      {2},
		`D[:, "species"] == D[1, "species"]`:          {1, 0, 1},
		`table([2, 1], "" in ["no", "yes"]) == "yes"`: {1, 0},
	} {
		expectClose(t, e, valueOf(t, flowers, e), want)
	}
}

func TestMistakesWithTables(t *testing.T) {
	for e, want := range map[string]string{
		`D[:, "lenght"]`:                          `D has no column "lenght"; did you mean "length"?`,
		`D[:, "age"]`:                             `it has "length", "species", "petal \"width\""`,
		`D[:, "species"] == "Setosa"`:             `has no level "Setosa"; did you mean "setosa"?`,
		`D[:, "length"] == "setosa"`:              "holds numbers",
		`D[:, "species"] + 1 == "setosa"`:         "holds numbers",
		`D == "setosa"`:                           "holds numbers",
		`D[:, "species"] < "setosa"`:              "got text, want a number",
		`D["length", 1]`:                          `write D[:, "length"]`,
		`D[:, ["length", 2]]`:                     "want a column's name",
		`transpose(D)[:, "length"]`:               "with no column names",
		`table([1, 2; 3, 4], "a", "a")[:, "a"]`:   "columns 1 and 2",
		`table([1, 2; 3, 4], "a")`:                "has 2 columns, but describes 1",
		`table([1, 3], "a" in ["u", "v"])`:        "got 3 in row 2, column 1, want the number of a level",
		`table([1, 2], "a" in ["u", "u"])`:        "lists a level twice",
		`D[1, 2] == table([1], "" in ["setosa"])`: "different levels",
		`table()`: "all of a parameter's value",
	} {
		if _, err := model.Parse(flowers+"\nstate x = "+e+"\nx' = x", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", e, err, want)
		}
	}
}

func TestAPlaceholderRunsOnlyWithItsTable(t *testing.T) {
	const text = "param D = table()\nstate x = sum(D)\nx' = x"
	if _, err := model.Parse(text, nil); err == nil || !strings.Contains(err.Error(), "D has no table yet") {
		t.Errorf("got %v", err)
	}
	named := []table.Column{{Name: "y"}}
	for _, want := range []model.Param{{Shape: model.Shape{2}}, {Shape: model.Shape{2, 1}, Columns: named}} {
		m, err := model.Parse(text, map[string]model.Setting{"D": {Rows: [][]float64{{1}, {2}}, Columns: want.Columns}})
		if err != nil {
			t.Fatal(err)
		}
		if got := m.Params[0]; !reflect.DeepEqual(model.Param{Shape: got.Shape, Columns: got.Columns}, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
