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
