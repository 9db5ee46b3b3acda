package table_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"monro/engine/table"
)

// read gives a table as "[[1 2]] x y[no yes]", with its columns' names and levels, or else the error.
func read(t *testing.T, text, switches string) string {
	t.Helper()
	var options table.Options
	if err := json.Unmarshal([]byte("{"+switches+"}"), &options.TableSwitches); err != nil {
		t.Fatal(err)
	}
	got, err := table.Read([]byte(text), options)
	if err != nil {
		return err.Error()
	}
	shown := fmt.Sprint(got.Rows)
	for _, c := range got.Columns {
		if shown += " " + c.Name; c.Levels != nil {
			shown += fmt.Sprint(c.Levels)
		}
	}
	return shown
}

func TestNamesAndLevels(t *testing.T) {
	for text, want := range map[string]string{
		"x,kind\n1.5,yes\n2.5,no":                                "[[1.5 2] [2.5 1]] x kind[no yes]",
		"5.1,Iris-setosa\n7,Iris-virginica\n4.9,Iris-setosa\n\n": "[[5.1 1] [7 2] [4.9 1]]  [Iris-setosa Iris-virginica]",
		"M,0.4,15\nF,0.5,9\nM,0.3,7":                             "[[2 0.4 15] [1 0.5 9] [2 0.3 7]] [F M]  ",
		"name,sex,town,age\nAnn,f,Rome,31\nBo,f,Oslo,4":          "[[1 2 31] [1 1 4]] sex[f] town[Oslo Rome] age",
		"n,who\n1,\"Doe, J.\"\n2,\"O\"\"Neil\"":                  `[[1 1] [2 2]] n who[Doe, J. O"Neil]`,
		"n,tags\n1,a;b\n2,c;d;e":                                 "[[1 1] [2 2]] n tags[a;b c;d;e]",
		"39, State-gov, <=50K\n50, Private, >50K":                "[[39 2 1] [50 1 2]]  [Private State-gov] [<=50K >50K]",
		"1,1st,10-19\n2,3rd,0-9\n3,1st,0-9":                      "[[1 1 2] [2 2 1] [3 1 1]]  [1st 3rd] [0-9 10-19]",
		"1,+\n2,-\n3,+":                                          "[[1 1] [2 2] [3 1]]  [+ -]",
		"1,Ka\n2,Polo\n3,Uno\n4,Clio\n5,626":                     "[[1 3] [2 4] [3 5] [4 2] [5 1]]  [626 Clio Ka Polo Uno]",
		"dose,pain\n1,None\n2,Mild":                              "[[1 2] [2 1]] dose pain[Mild None]",
		"RI,Na,Mg\n1.5,13.6,4.4":                                 "[[1.5 13.6 4.4]] RI Na Mg",
		"'40-49','a, b','3'\n'40-49','c','1'":                    "[[1 1 3] [1 2 1]] [40-49] [a, b c] ",
		"'x' 'a name'\n1.5 'it is'\n2.5 'no'":                    "[[1.5 1] [2.5 2]] x a name[it is no]",
		"x,who\n1,'t Hooft\n2,d'Arc":                             "[[1 1] [2 2]] x who['t Hooft d'Arc]",
		"18.0   8  1\t\"ford gt\"\n15.0   6  2\t\"fiat\"":        "[[18 8 1 2] [15 6 2 1]]    [fiat ford gt]",
		"1.5\t2\t3\n4.5\t\t5\t6\n7.5\t8\t9":                      "[[1.5 2 3] [4.5 5 6] [7.5 8 9]]",
		"p,x\ne,x\np,b\ne,b":                                     "[[2 2] [1 2] [2 1] [1 1]] [e p] [b x]",
		"class,cap\np,x\ne,x\np,b":                               "[[2 2] [1 2] [2 1]] class[e p] cap[b x]",
		"\"a\" \"b\"\n\"1\" 0.5 2\n\"2\" 0.7 3":                  "[[0.5 2] [0.7 3]] a b",
		"     a  b\n0  0.5  2\n1  0.7  3":                        "[[0.5 2] [0.7 3]] a b",
		"# t,x\n0.0,1.5\n0.1,2.5":                                "[[0 1.5] [0.1 2.5]] t x",
		"Trial 3\n\nmass,time\nkg,s\n1.5,2\n2.5,3":               "[[1.5 2] [2.5 3]] mass time",
		"\"mass\n(kg)\",time\n1.5,2":                             "[[1.5 2]] mass (kg) time",
		"3,2,setosa,virginica\n5.1,3.5,0\n4.9,3,0\n6,2,1":        "[[5.1 3.5 0] [4.9 3 0] [6 2 1]]",
		"2,2,\nx,y,z\n1.5,2,0\n3,4,1":                            "[[1.5 2 0] [3 4 1]] x y z",
		"d,x\n1 Mar 2024,1\n2 Mar 2024,2":                        "[[1] [2]] x",
		"name,x\nAnna,1\nBo,2\nMax,5":                            "[[1] [2] [5]] x",
		"Poor,1\nAverage,2\nGood,5":                              "[[1] [2] [5]]",
		"0,1,2\n1,0,1\n2,1,0":                                    "[[0 1 2] [1 0 1] [2 1 0]]",
		"2×2 Matrix{Float64}:\n 1.0  2.0\n 3.0  4.0":             "[[1 2] [3 4]]",
		"day;x\n01.03.2024;1,5\n02.03.2024;2\n02.03.2024;3":      "[[1.5] [2] [3]] x",
		"t,x\n2024-03-01 12:00:00,1\n2024-03-01 13:00:00,2":      "[[1] [2]] x",
		"09/2024,5,1\n10/2024,6,1\n11/2024,7,2":                  "[[5 1] [6 1] [7 2]]",
		"Monat;x\n09.2024;5\n10.2024;6":                          "[[5] [6]] x",
		"season,goals\n2021/22,5\n2022/23,6":                     "[[5] [6]] goals",
		"1/2000,1999/2000\n1/1900,1899/1900":                     "[[0.0005 0.9995] [0.0005263157894736842 0.9994736842105263]]",
		"state,0.0,1.0\n0.0,0.9,0.1\n1.0,0.2,0.8":                "[[0.9 0.1] [0.2 0.8]] 0.0 1.0",
		"state,0.0,1.0\n0,0.9,0.1\n1,0.2,0.8":                    "[[0.9 0.1] [0.2 0.8]] 0.0 1.0",
		"state,0.0,1.0\nA,0.9,0.1\nB,0.2,0.8":                    "[[0.9 0.1] [0.2 0.8]] 0.0 1.0",
		",None,Mild\nNone,0.9,0.1\nMild,0.2,0.8":                 "[[0.9 0.1] [0.2 0.8]] None Mild",
		"None,0.9,0.1\nMild,0.2,0.8":                             "[[0.9 0.1] [0.2 0.8]]",
		",Good,Average\nGood,0.9,0.1\nAverage,0.2,0.8":           "[[0.9 0.1] [0.2 0.8]] Good Average",
		",2019,2020\nChad,1.5,2\nPeru,3,4":                       "[[1.5 2] [3 4]] 2019 2020",
		"[['a', 1], ['a', 2]]":                                   "[[1 1] [1 2]] [a] ",
		"[0, 0.5, 1.5]":                                          "[[0 0.5 1.5]]",
	} {
		if got := read(t, text, ""); got != want {
			t.Errorf("%q\ngot  %s\nwant %s", text, got, want)
		}
	}
}

// Each file is refused with a message that names the switch, and then reads either way.
func TestTwoReadingsAreSettledByASwitch(t *testing.T) {
	const header, data = `"header": true`, `"header": false`
	for text, readings := range map[string]map[string]string{
		"country,2019,2020\nChad,1,2\nPeru,3,4":      {header: "[[1 2] [3 4]] 2019 2020", data: "[[2019 2020] [1 2] [3 4]]"},
		"country,2019\nChad,1.5\nPeru,3":             {header: "[[1.5] [3]] 2019", data: "[[2019] [1.5] [3]]"},
		"2020,2010\n1.5,2\n3,4":                      {header: "[[1.5 2] [3 4]] 2020 2010"},
		"nm,400,450,520\na,1,2,1\nb,2,2,3\nc,3,1,1":  {header: "[[1 2 1] [2 2 3] [3 1 1]] 400 450 520"},
		"0,1\n0.25,3.5\n1.5,2.0":                     {header: "[[0.25 3.5] [1.5 2]] 0 1", data: "[[0 1] [0.25 3.5] [1.5 2]]"},
		"age,10,20\nA,15,25\nB,35,45":                {header: "[[15 25] [35 45]] 10 20"},
		"Dose,10,20\nA,1.5,2.5\nB,3.5,4.5":           {header: "[[1.5 2.5] [3.5 4.5]] 10 20"},
		"Land;2019;2020\nChad;2019;2021\nPeru;1;2":   {header: "[[2019 2021] [1 2]] 2019 2020"},
		"s,x\n21/22,1\n22/23,2":                      {`"labels": true`: "[[1] [2]] x"},
		"Total,4,7\nA,1,2\nB,3,5":                    {`"totals": "drop"`: "[[1 2] [3 5]]"},
		"1,a\n3,b\n4,Total":                          {`"totals": "drop"`: "[[1 1] [3 2]]  [a b]"},
		"A,1\nB,3\nMean,2\nMax,3":                    {`"totals": "drop"`: "[[1] [3]]"},
		"0,1\n0.25,3":                                {header: "[[0.25 3]] 0 1"},
		"0,1\n0.5,0.5\n0.25,0.75":                    {header: "[[0.5 0.5] [0.25 0.75]] 0 1", data: "[[0 1] [0.5 0.5] [0.25 0.75]]"},
		"0\n0.25\n1.5":                               {header: "[[0.25] [1.5]] 0", data: "[[0] [0.25] [1.5]]"},
		"0,1,2\n5,7,3\n9,9,4":                        {header: "[[5 7 3] [9 9 4]] 0 1 2"},
		"item,1,2,3\nA,5,9,2\nB,1,1,4":               {header: "[[5 9 2] [1 1 4]] 1 2 3"},
		"x,y,2020\n1,2,3\n4,5,6":                     {header: "[[1 2 3] [4 5 6]] x y 2020"},
		"yes\nno\nno":                                {data: "[[2] [1] [1]] [no yes]"},
		"10/2024,5\n11/2024,6":                       {`"labels": true`: "[[5] [6]]", `"labels": false`: fmt.Sprint([][]float64{{10.0 / 2024, 5}, {11.0 / 2024, 6}})},
		"2021/2022,5\n2022/2023,6":                   {`"labels": true`: "[[5] [6]]"},
		"0,0.5\n1,0.3\n2+,0.2":                       {`"labels": true`: "[[0.5] [0.3] [0.2]]"},
		"\"a\" \"b\"\n\"5\" 0.5 2\n\"9\" 0.7 3":      {`"labels": true`: "[[0.5 2] [0.7 3]] a b"},
		"Anna;1.500;2":                               {`"decimal": "comma"`: "[[1500 2]]", `"decimal": "point"`: "[[1.5 2]]"},
		"Anna\t1.500\t2":                             {`"decimal": "comma"`: "[[1500 2]]"},
		"x\n1.500\n20":                               {`"decimal": "comma"`: "[[1500] [20]] x"},
		"0,5;1.250":                                  {`"decimal": "comma"`: "[[0.5 1250]]"},
		"1,250\t2":                                   {`"decimal": "comma"`: "[[1.25 2]]", `"decimal": "point"`: "[[1250 2]]"},
		"0,25\n0,75":                                 {`"decimal": "comma"`: "[[0.25] [0.75]]", `"decimal": "point"`: "[[0 25] [0 75]]"},
		"x;y\nA;1;2\nB;3;4\nSumme;4;6":               {`"totals": "drop"`: "[[1 2] [3 4]] x y", `"totals": "keep"`: "[[1 2] [3 4] [4 6]] x y"},
		"year,n\n2019,1\n2020,3\nTotal,4\nAverage,2": {`"totals": "drop"`: "[[2019 1] [2020 3]] year n"},
		"A,1,2\nB,3,4\n,4,6":                         {`"totals": "drop"`: "[[1 2] [3 4]]"},
		"A,1,5\nB,3,4\nC,2,2\nKokku,6,11":            {`"totals": "drop"`: "[[1 5] [3 4] [2 2]]"},
		"1,?\n2,3\n,4\n5,\n6,NaN\n7,8":               {`"missing": "drop"`: "[[2 3] [7 8]]"},
		"a,kind,n\n1,,2\n3,u,4\n5,NA,6":              {`"missing": "drop"`: "[[3 1 4]] a kind[u] n", `"text": [2]`: "[[1 1 2] [3 3 4] [5 2 6]] a kind[ NA u] n"},
		"kind,a,b\nu,,\nu,1,2\nv,3,4\nu,5,6":         {`"missing": "drop"`: "[[1 1 2] [2 3 4] [1 5 6]] kind[u v] a b"},
		"a,b,c\n1.5,2,\n3,4,":                        {`"missing": "drop"`: "[[1.5 2] [3 4]] a b"},
		"n,doors,seats\n1,2,2\n2,5more,more":         {`"text": [2, 3]`: "[[1 1 1] [2 2 2]] n doors[2 5more] seats[2 more]"},
	} {
		refusal := read(t, text, "")
		for switches, want := range readings {
			name, value, _ := strings.Cut(switches[1:], `"`)
			if !strings.Contains(refusal, "{ "+name+value+" }") {
				t.Errorf("%q\ngot %s, want a refusal that names %s", text, refusal, switches)
			}
			if got := read(t, text, switches); got != want {
				t.Errorf("%q with %s\ngot  %s\nwant %s", text, switches, got, want)
			}
		}
	}
}

func TestSwitchesOverruleTheFile(t *testing.T) {
	for _, c := range [][3]string{
		{"a,1\nb,2", `"labels": false`, "[[1 1] [2 2]] [a b] "},
		{"a,1\na,2", `"labels": true`, "[[1] [2]]"},
		{"id,x\n1,5\n2,6", `"labels": false`, "[[1 5] [2 6]] id x"},
		{"0,1,2\n0.5,0.5,0.5", `"header": false`, "[[0 1 2] [0.5 0.5 0.5]]"},
		{"Title\n\nx,y\n1,2", `"header": true`, "[[1 2]] x y"},
		{"zip,x\n01234,1\n00042,2", `"text": ["zip"]`, "[[2 1] [1 2]] zip[00042 01234] x"},
		{"Anna,1.500,2", `"decimal": "comma"`, "[[1500 2]]"},
		{"1,2\n3\n4,5", `"missing": "drop"`, "[[1 2] [4 5]]"},
		{"x,y\n1,2", `"header": false`, `row 1, column 1: got "x"`},
		{"0.5;1", `"decimal": "comma"`, `got "0.5", want a number with ',' as its decimal mark`},
		{"1,NA\nNA,2", `"missing": "drop"`, "every row has a missing cell"},
		{"1,2", `"header": true`, "a header and no data"},
		{"1,2", `"text": ["age"]`, `no column "age"`},
		{"1,2", `"missing": "fill"`, "want drop"},
	} {
		if got := read(t, c[0], c[1]); !strings.Contains(got, c[2]) || strings.HasPrefix(c[2], "[[") && got != c[2] {
			t.Errorf("%q with %s\ngot  %s\nwant %s", c[0], c[1], got, c[2])
		}
	}
}

// None of these may pass for a table, or have its numbers coded as text.
func TestWhatIsNotWhatItSeems(t *testing.T) {
	for text, want := range map[string]string{
		"[[0.1 0.2]\n [0.3 0.4]\n ...\n [0.5 0.6]]":                             "shortened for display",
		"array([[1, 2],\n ...,\n [3, 4]], shape=(2000, 2))":                     "shortened for display",
		"     a    b\n0  0.5  1.5\n..  ...  ...\n99  0.1  2.5":                  "shortened for display",
		"  x  y\n1 2.5 3\n2 1.5 4\n# ℹ 140 more rows":                           "shortened for display",
		"[1] 0.5 0.2\n[3] 0.1 0.9":                                              "R has wrapped",
		"[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]":                                  "more than two dimensions",
		"n,price\n1,$5.00\n2,$7.50":                                             `got "$5.00"`,
		"n,mass\n1,12 kg\n2,13 kg\n3,15kg":                                      `got "12 kg"`,
		"n,cost\n1,EUR 1.50\n2,EUR 2.50":                                        `got "EUR 1.50"`,
		"n,x\n1,1.5\n2,absent\n3,absent":                                        `got "absent"`,
		"n,who\n1,\"Ann\n2,Bo\n3,\"Cy\" Jr":                                     "does not close it",
		"n,town\n1,K\xf6ln\n2,K\xe4ln":                                          "save the file as UTF-8",
		"Dear reader,\nthis is no table at all.":                                "no numbers",
		"1,000,000\n2,500,000":                                                  "one number or several",
		"version https://git-lfs.github.com/spec/v1\noid sha256:ab12\nsize 345": "git lfs pull",
		"x,y\n1,2\nx,y\n3,4":                                                    `row 3, column 1: got "x"`,
		`{"rows": [[1, null]]}`:                                                 "finite numbers",
		`{"rows": [[1, 3]], "columns": [{}, {"levels": ["a", "b"]}]}`:           "want the number of a level",
	} {
		if got := read(t, text, ""); !strings.Contains(got, want) {
			t.Errorf("%q\ngot  %s\nwant %s", text, got, want)
		}
	}
}
