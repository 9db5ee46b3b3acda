package table_test

import "testing"

// expectAll reads each text with its switches, and wants the table or the refusal given.
func expectAll(t *testing.T, cases [][3]string) {
	t.Helper()
	for _, c := range cases {
		expect(t, c[0]+" with "+c[1], read(t, c[0], c[1]), c[2])
	}
}

func TestPrintedTables(t *testing.T) {
	const grouped = "     top speed  mass\ncyl                 \n4          1.5     2\n6          2.5     3\n"
	expectAll(t, [][3]string{
		{"   wing span (cm)  n\n0             5.5  0\n1             4.5  1", "", "[[5.5 0] [4.5 1]] wing span (cm) n"},
		{"   wing span  n\n7        5.5  0\n12       4.5  1", "", "[[5.5 0] [4.5 1]] wing span n"},
		{"   wing span  n\n0        5.5  0\n1        4.5  1", `"labels": false`, "[[0 5.5 0] [1 4.5 1]]  wing span n"},
		{"       town  n\n0  San Remo  3\n1      Oslo  4\n2      Oslo  5", "", "[[2 3] [1 4] [1 5]] town[Oslo San Remo] n"},
		{grouped, "", "[[1.5 2] [2.5 3]] top speed mass"},
		{"   Dry  Rain\nDry 0.7 0.3\nRain 0.4 0.6", "", "[[0.7 0.3] [0.4 0.6]] Dry Rain"},
		{grouped, `"header": true`, "[[1.5 2] [2.5 3]] top speed mass"},
		{"won  no  yes\nsex\nf     1    2\nm     4    3", "", "[[1 2] [4 3]] no yes"},
		{"            a b\nSan Remo  1.5 2\nSan Diego 2.5 3", "", "[[1.5 2] [2.5 3]] a b"},
		{"town a b\nOslo 1.5 2\nSan Remo 2.5 3", "", "[[1.5 2] [2.5 3]] a b"},
		{"Oslo 1.5 2\nSan Remo 2.5 3\nRome 1 2", "", "put quotes around"},
		{"who sex age\nAnn f 31\nBo 4\nCy m 5", "", `{ missing: "drop" }`},
		{"0    1.5\n1    2.5\nName: x, dtype: float64", "", "[[1.5] [2.5]]"},
		{"town\nSan Remo    7\nOslo        2\ndtype: int64", "", "[[7] [2]]"},
		{"   a    b\n0  1  NaN\n1  3  4.5\n\n[2 rows x 2 columns]", `"missing": "drop"`, "[[3 4.5]] a b"},
		{"wing span body mass\n5.5 2.5\n4.5 3.5", `"header": true`, "row 1, column 1: this row has 4 names for 2 columns"},
		{"Sales of the firm\n2019 2020\n4.5 3.5", `"header": true`, "[[4.5 3.5]] 2019 2020"},
		{"|    |   a |   b |\n|---:|----:|----:|\n|  0 | 2.5 |   2 |\n|  1 | 7   |   4 |", "", "[[2.5 2] [7 4]] a b"},
		{"  a  | b \n-----+---\n 2.5 | 2\n   7 | 4\n(2 rows)", "", "[[2.5 2] [7 4]] a b"},
		{"\\begin{tabular}{rr}\na & b \\\\ \\hline\n2.5 & 2 \\\\\n7 & 4\n\\end{tabular}", "", "[[2.5 2] [7 4]] a b"},
		{"M =\n\n    2.5000    2.0000\n    7.0000    4.0000\n", "", "[[2.5 2] [7 4]]"},
	})
}

func TestSummaryRows(t *testing.T) {
	const drop = `"totals": "drop"`
	for text, want := range map[string]string{
		"sex,no,yes,All\nf,1,2,3\nm,4,7,11\nAll,5,9,14":          "[[1 2 3] [4 7 11]] no yes All",
		"from,A,B,Total\nA,1,2,3\nB,4,7,11\nTotal,5,9,14":        "[[1 2 3] [4 7 11]] A B Total",
		"a;n;rate\nN;120;6,1\nS;250;6,5\nO;70;7,2\nLand;440;6,6": "[[120 6.1] [250 6.5] [70 7.2]] n rate",
		"a,n\nN,12345\nS,6789\nLand,19134":                       "[[12345] [6789]] n",
	} {
		expectAll(t, [][3]string{{text, "", "looks like a summary"}, {text, drop, want}})
	}
	expectAll(t, [][3]string{
		{"A,1,5\nB,2,9\nC,4,3\nD,7,4", "", "[[1 5] [2 9] [4 3] [7 4]]"},
		{"A,10,5\nB,20,9\nC,40,3\nD,70,4", "", "[[10 5] [20 9] [40 3] [70 4]]"},
		{"A,7,5\nB,18,9\nC,25,3\nD,50,4", "", "[[7 5] [18 9] [25 3] [50 4]]"},
	})
}

func TestRowsThatMustNotVanish(t *testing.T) {
	for _, text := range []string{"x\n1.5\n\"\"\n2.5", "x\n\"\"\n1.5\n2.5", "x\n1.5\n2.5\n\"\"\n", "x\n1.5\n\n2.5\n"} {
		expectAll(t, [][3]string{{text, "", "the row is empty"}, {text, `"missing": "drop"`, "[[1.5] [2.5]] x"}})
	}
	expectAll(t, [][3]string{
		{"x,y\n1,2\n,\n5,6", "", "row 3, column 1: the row is empty"},
		{"x,y\n,\n1,2\n\n5,6\n,\n", "", "[[1 2] [5 6]] x y"},
		{"x\r\r\n1\r\r\n2\r\r\n4\r\r\n", "", "[[1] [2] [4]] x"},
		{"who,v\n#1 pick,2\nBo,3\nAl,9", "", "{ labels: true }"},
		{"who,v\n#1 pick,2\nBo,3\nAl,9", `"labels": true`, "[[2] [3] [9]] v"},
		{"who,v\n# Cy,2\nBo,3\nAl,9", "", "[[3] [9]] v"},
		{"x,y\n#1,2\n3,4", "", "[[3 4]] x y"},
		{"a,b\n1.5,2\n3,4\n5", "", `{ missing: "drop" }`},
	})
}

func TestRecordsTimesAndOtherText(t *testing.T) {
	expectAll(t, [][3]string{
		{`[{"b":1,"a":2.500},{"a":4.5,"b":3}]`, "", "[[1 2.5] [3 4.5]] b a"},
		{`[{"n":1,"k":"u"},{"n":null,"k":"v"},{},{"n":2,"k":"u"}]`, `"missing": "drop"`, "[[1 1] [2 1]] n k[u]"},
		{`[{"a":1},{"a":null}]`, "", "the row is empty"},
		{`[{"a":[1]}]`, "", "want JSON records"},
		{"1::19::5\n2::66::3", "", "[[1 19 5] [2 66 3]]"},
		{"std::map,1\nstd::set,2", "", "[[1] [2]]"},
		{"1:19:5\n2:66:3", "", `"2:66:3" is one cell`},
		{"1 10:30\n2 11:45", "", "{ text: [2] }"},
		{"1 10:30\n2 11:45", `"text": [2]`, "[[1 1] [2 2]]  [10:30 11:45]"},
		{"1 10:30\n2 11:05", "", "[[1 1] [2 2]]  [10:30 11:05]"},
		{"1 1:30.0\n2 1:45", "", "[[1 30] [2 45]]"},
		{"Gr\xf6\xdfe;n\n1,5;2", "", "save the file as UTF-8"},
	})
}

func TestWhatProgramsPrint(t *testing.T) {
	const (
		want = "[[1.5 3] [2.5 9]] x y"
		full = "[0.11111111 0.22222222 0.33333333 0.44444444 0.55555555 0.66666666\n 0.5        0.5        0.5       "
	)
	for _, text := range []string{
		"shape: (2, 2)\n┌─────┬─────┐\n│ x   ┆ y   │\n│ --- ┆ --- │\n│ f64 ┆ i64 │\n╞═════╪═════╡\n│ 1.5 ┆ 3   │\n│ 2.5 ┆ 9   │\n└─────┴─────┘",
		"# A tibble: 2 × 2\n      x     y\n  <dbl> <int>\n1   1.5     3\n2   2.5     9",
		"       x     y\n   <num> <int>\n1:   1.5     3\n2:   2.5     9",
		"##     x y\n## 1 1.5 3\n## 2 2.5 9\n",
		"T =\n\n  2×2 table\n\n     x     y\n    ___    _\n\n    1.5    3\n    2.5    9",
		"     +---------+\n     |   x   y |\n     |---------|\n  1. | 1.5   3 |\n  2. | 2.5   9 |\n     +---------+",
		"x\ty\n5s\t14n\n1.5\t3\n2.5\t9",
		"Rate,1000\nChannels,2\n\nx,y\n1.5,3\n2.5,9",
		"# x y\n# (s) (m)\n1.5 3\n2.5 9",
		"x,y\n\nkg,s\n\n1.5,3\n\n2.5,9",
		"{\"x\":1.5,\"y\":3}\n{\"x\":2.5,\"y\":9}\n",
	} {
		expectAll(t, [][3]string{{text, "", want}})
	}
	expectAll(t, [][3]string{
		{"% fat,age\n1.5,3\n2.5,9", "", "[[1.5 3] [2.5 9]] % fat age"},
		{"t,e,p\ns,1,MPa\n0.5,2,7\n1.5,4,9", "", "[[0.5 2 7] [1.5 4 9]] t e p"},
		{"[np.float64(1.5), np.int64(2)]", "", "[[1.5 2]]"},
		{"tensor([[1., 2.],\n [3., 4.]], device='cuda:0')", "", "[[1 2] [3 4]]"},
		{"1.5D+00 2.5D-01\n3.0D+00 -4.0D+00", "", "[[1.5 0.25] [3 -4]]"},
		{"A = [1 2 ...\n 3; 4 5 ...\n 6];", "", "[[1 2 3] [4 5 6]]"},
		{"x = [1 2 3 ...\n 7 8 9]", "", "shortened for display"},
		{"A = [[1 2]\n ...\n [3 4]]", "", "shortened for display"},
		{"[1 2\n 3 4]", "", "[[1 2] [3 4]]"},
		{"sparse([1 2\n 3 4])", "", "[[1 2] [3 4]]"},
		{"array([1, 2,\n       3, 4])", "", "[[1 2 3 4]]"},
		{full + "]", "", "[[0.11111111 0.22222222 0.33333333 0.44444444 0.55555555 0.66666666 0.5 0.5 0.5]]"},
		{full + " 0.5        0.5        0.5       ]", "", "wrapped for display, or a matrix"},
		{"Columns 1 and 2:\n\n 1 2\n\nColumns 3 and 4:\n\n 5 6", "", "wrapped this matrix"},
		{"# name: A\n# type: matrix\n 1 2\n\n# name: B\n# type: matrix\n 3 4", "", "several variables"},
		{"       v  w\ng h        \na 1  1.5  3\n  2  2.5  4\nb 1  0.5  9\n  2  0.7  1", "", "a label that repeats"},
		{`{"a":{"0":1.5,"1":2.5}}`, "", `orient="records"`},
	})
}

func TestSummariesInOtherPlaces(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n12,31\n45,17\n23,52\n19,11\n99,111":                  "[[12 31] [45 17] [23 52] [19 11]] a b",
		"1,3\n4,1\n2,5\n\n7,9":                                     "[[1 3] [4 1] [2 5]]",
		"r,a\nN1,1\nN2,3\nNorth Total,4\nS1,5\nSouth Total,5":      "[[1] [3] [5]] a",
		"r,s,n\nN,f,1\nN,m,2\nN,Total,3\nS,f,5\nS,m,8\nS,Total,13": "[[1 1 1] [1 2 2] [2 1 5] [2 2 8]] r[N S] s[f m] n",
		"r,a,b\nAll regions,7,9\nNorth,1,3\nSouth,4,1\nEast,2,5":   "[[1 3] [4 1] [2 5]] a b",
		"who,a\nAnn,2\nBo,7\nCy,3\nMin,2\nMax,7":                   "[[2] [7] [3]] a",
		"who,a\nAnn,2.5\nBo,7.5\nCy,3.5\nN,3":                      "[[2.5] [7.5] [3.5]] a",
	} {
		expectAll(t, [][3]string{{text, "", "looks like a summary"}, {text, `"totals": "drop"`, want}})
	}
	expectAll(t, [][3]string{
		{"test,a\nHDL,50\nCholesterol total,190\nLDL,110", "", "[[50] [190] [110]] a"},
		{"side,a\nE,2\nS,7\nW,1\nN,5", "", "[[2] [7] [1] [5]] a"},
		{"a,b\n1,3\n4,1\n2,5\n7,9", "", "[[1 3] [4 1] [2 5] [7 9]] a b"},
	})
}

func TestWordsInTheFirstRowsOfData(t *testing.T) {
	expectAll(t, [][3]string{
		{"site,a\nWeir,ND\nDam,2.5\nPond,3.5", "", `row 2, column 2: got "ND"`},
		{"site,a\n\nWeir,ND\nDam,2.5\nPond,3.5", "", `row 3, column 2: got "ND"`},
		{"site,a\nS1,dry\nS2,2.5\nS3,3.5", "", `row 2, column 2: got "dry"`},
		{"a,b\nBDL,ND\n1,2.5\n4,3.5", "", `row 2, column 1: got "BDL"`},
		{"site,a\nname,mg/L\nS2,2.5\nS3,3.5", "", "[[2.5] [3.5]] a"},
	})
}
