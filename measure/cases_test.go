package measure

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
)

// judgmentsOf reads "a=1 b=2", or "q1: a=1; q2: b=2" for several queries.
func judgmentsOf(text string) assay.Judgments {
	j := assay.Judgments{}
	eachQuery(text, func(query string, pairs []string) {
		for _, pair := range pairs {
			doc, grade, _ := strings.Cut(pair, "=")
			value, _ := parseGrade(grade)
			j.Set(query, doc, value)
		}
	})
	return j
}

// runOf reads rankings in the same form: "a b", or with scores "a=1 b=0.5".
func runOf(text string) assay.Run {
	run := assay.Run{}
	eachQuery(text, func(query string, docs []string) {
		run[query] = assay.Listed(docs...)
		for i, hit := range docs {
			if doc, score, scored := strings.Cut(hit, "="); scored {
				run[query][i].Doc = doc
				run[query][i].Score, _ = strconv.ParseFloat(score, 64)
			}
		}
	})
	return run
}

func eachQuery(text string, visit func(query string, words []string)) {
	for part := range strings.SplitSeq(text, "; ") {
		if query, rest, named := strings.Cut(part, ":"); named {
			visit(query, strings.Fields(rest))
		} else if part != "" {
			visit("q", strings.Fields(part))
		}
	}
}

type means = map[string]float64

// TestSmallCases holds inputs that other tools have got wrong, and one for each
// rule of each convention. The values are worked by hand.
func TestSmallCases(t *testing.T) {
	const eleventh = "1 2 3 4 5 6 7 8 9 10 a"
	tests := []struct {
		name, judgments, run string
		options              Options
		want                 means
		warnings             []string // a part of each, in order
	}{
		{"a tie", "a=1", "a=1 b=1", Options{}, means{"RR": 0.5, "RR@10": 0.5, "nDCG": 0.6309}, []string{"ties in the scores decide RR in 1 query"}},
		{"a tie that decides nothing", "a=1 b=1", "a=1 b=1 x=0 y=0", Options{}, means{"AP": 1}, nil},
		{"close scores", "a=1", "a=0.900000002 b=0.900000001", Options{}, means{"RR": 1}, nil},
		{"close scores as float32", "a=1", "a=0.900000002 b=0.900000001", Options{Convention: TrecEval9}, means{"RR": 0.5}, []string{"0.5000 to 1.0000"}},
		{"# in an id", "d#1=1", "d#1", Options{}, means{"AP": 1}, nil},
		{"no results", "q1: a=1; q2: b=1", "q1: a", Options{}, means{"AP": 0.5, "NumQ": 2, "NumRel": 2}, []string{`("q2"): scored 0`}},
		{"an empty ranking", "q1: a=1; q2: b=1", "q1: a; q2:", Options{}, means{"AP": 0.5}, []string{`("q2"): scored 0`}},
		{"no results, left out", "q1: a=1; q2: b=1", "q1: a", Options{Convention: TrecEval}, means{"AP": 1}, []string{`("q2"): left out`}},
		{"no judgments", "q1: a=1", "q1: a; q2: b", Options{}, means{"AP": 1, "NumQ": 1}, []string{`no judgments for 1 query ("q2")`}},
		{"a distractor is judged", "a=adjacent_wrong b=1", "a b", Options{}, means{"P(judged_only=True)@1": 0, "Judged@2": 1, "Bpref": 0}, nil},
		{"but not for trec_eval", "a=adjacent_wrong b=1", "a b", Options{Convention: TrecEval}, means{"P(judged_only=True)@1": 1, "Judged@2": 0.5, "Bpref": 1}, nil},
		{"the five labels", "a=adjacent_wrong b=decisive c=background", "a b c", Options{}, means{"Distractor@10": 0.1, "NetEvidence@10": 0.1428, "P@3": 0.3333}, nil},
		{"gain and threshold", "a=1 b=3", "a b", Options{}, means{"nDCG@10": 0.7967, "nDCG(dcg='exp-log2')@10": 0.7098, "AP(rel=2)": 0.5}, nil},
		{"the threshold leaves nDCG alone", "a=1 b=3", "a b", Options{Rel: 2}, means{"nDCG@10": 0.7967, "AP": 0.5, "AP(rel=1)": 1}, nil},
		{"passages", "a=1 b=3", "a b", Options{Convention: TrecDLPassage}, means{"RR": 0.5}, nil},
		{"a threshold overrides the convention's", "a=1 b=3", "a b", Options{Convention: TrecDLPassage, Rel: 1}, means{"RR": 1}, nil},
		{"rank 11", "a=1", eleventh, Options{}, means{"RR@10": 0, "RR": 0.0909}, nil},
		{"rank 11 in MS MARCO", "a=1", eleventh, Options{Convention: MSMARCO}, means{"RR": 0, "RR@100": 0.0909, "AP": 0.0909}, nil},
		{"a missed document", "a=1 b=1", "a x", Options{}, means{"nDCG@10": 0.6131, "Bpref": 0.5}, nil},
		{"returning less", "a=2 b=2 c=2", "a", Options{}, means{"nDCG@10": 0.4693, "P@10": 0.1, "Judged@10": 1}, nil},
		{"returning less to _rank_eval", "a=2 b=2 c=2", "a", Options{Convention: RankEval}, means{"nDCG@10": 1, "P@10": 1}, nil},
		{"grades in _rank_eval", "a=-1 b=2.9", "a b", Options{Convention: RankEval}, means{"DCG@10": 1.3928, "nDCG@10": 0.5188}, nil},
		{"a repeat", "a=1 b=1", "a a x", Options{}, means{"R@3": 0.5, "nDCG@3": 0.6131}, []string{"ranked twice"}},
		{"the discount", "b=1", "x b", Options{}, means{"nDCG": 0.6309}, nil},
		{"a self hit", "a=1", "q a", Options{}, means{"nDCG": 0.6309}, []string{"id of its own query"}},
		{"a self hit in BEIR", "a=1", "q a", Options{Convention: BEIR}, means{"nDCG": 1}, nil},
		{"a judged document with the query's id", "q=1", "q", Options{}, means{"nDCG": 1}, nil},
		{"chunk ids", "doc7-0-500=1", "doc7", Options{}, means{"AP": 0}, []string{`ranks "doc7" first, and its judgments are of "doc7-0-500"`}},
		{"an unreachable document", "a=1 z=1", "a", Options{}, means{"R@10": 0.5}, nil},
		{"a fraction", "a=0.9", "a", Options{}, means{"DCG@10": 0.9, "nDCG": 1}, nil},
		{"nothing reaches the threshold", "a=0.9", "a", Options{}, means{"AP": 0}, []string{"the highest grade is 0.9"}},
		{"above the top grade", "a=9", "a", Options{}, means{"ERR": 0.9375}, []string{"use max_rel=9"}},
		{"only negative grades", "q1: a=-1; q2: a=1", "q1: a; q2: a", Options{}, means{"nDCG": 0.5, "GMAP": 0.0032}, nil},
		{"recall rounded to the nearest", "a=1 b=1 c=1", "a x b", Options{}, means{"IPrec@0.4": 1}, nil},
		{"recall rounded up", "a=1 b=1 c=1", "a x b", Options{Convention: TrecEval9}, means{"IPrec@0.4": 0.6667}, nil},
		{"zeros", "007=1 8=1", "7 8", Options{}, means{"R": 0.5}, []string{`"7" in the run and "007" in the judgments differ only by leading zeros`}},
		{"case", "Doc=1", "doc", Options{}, means{"R": 0}, []string{"no ranked document is judged", "letter case"}},
		{"a spreadsheet", "12=1 b=1", "12.0 b", Options{}, means{"R": 0.5}, []string{`a spreadsheet's ".0"`}},
		{"two documents that differ by case", "Doc=1 b=0", "doc Doc", Options{}, means{"R": 1}, nil},
		{"zeros in a query", "01: a=1; 10: a=1", "1: a; 10: a", Options{}, means{"R": 0.5}, []string{"no results", "no judgments", "leading zeros"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			names := slices.Sorted(maps.Keys(tt.want))
			res := mustEvaluate(t, runOf(tt.run), judgmentsOf(tt.judgments), mustParse(t, names...), tt.options)
			for name, want := range tt.want {
				if got, ok := res.Mean[name]; !ok || math.Abs(got-want) > 0.5e-4 {
					t.Errorf("%s is %v, want %v", name, got, want)
				}
			}
			if !slices.EqualFunc(res.Warnings, tt.warnings, strings.Contains) {
				t.Errorf("warnings are %q, want %q", res.Warnings, tt.warnings)
			}
		})
	}
}

func TestNoNumberWithoutGrounds(t *testing.T) {
	ap := mustParse(t, "AP")
	tests := []struct {
		run       assay.Run
		judgments assay.Judgments
		measures  []Measure
		options   Options
		want      string
	}{
		{nil, nil, ap, Options{}, "no judgments"},
		{runOf("a"), assay.Judgments{"q": {}}, ap, Options{}, "no judgments"},
		{nil, judgmentsOf("a=1"), ap, Options{}, "no results"},
		{runOf("x: a"), judgmentsOf("y: a=1"), ap, Options{}, `the run has "x", and the judgments have "y"`},
		{runOf("1.0: a"), judgmentsOf("1: a=1"), ap, Options{}, `a spreadsheet's ".0"`},
		{runOf("q:"), judgmentsOf("a=1"), ap, Options{Convention: TrecEval}, "no judged query has results"},
		{runOf("a=NaN"), judgmentsOf("a=1"), ap, Options{}, "NaN"},
		{runOf("a"), assay.Judgments{"q": {"a": math.Inf(1)}}, ap, Options{}, "finite"},
		{runOf("a"), judgmentsOf("a=2000"), mustParse(t, "nDCG(dcg=exp-log2)"), Options{}, "too large"},
		{runOf("b"), judgmentsOf("a=2000 b=1"), mustParse(t, "nDCG"), Options{Convention: RankEval}, "too large"},
		{runOf("a"), judgmentsOf("a=1"), nil, Options{}, "no measure"},
		{runOf("a"), judgmentsOf("a=1"), []Measure{{}}, Options{}, "zero Measure"},
		{runOf("a"), judgmentsOf("a=1"), ap, Options{Rel: -1}, "above 0"},
		{runOf("a"), judgmentsOf("a=1"), ap, Options{Convention: 99}, "not a convention"},
	}
	for _, tt := range tests {
		if _, err := Evaluate(tt.run, tt.judgments, tt.measures, tt.options); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("got error %v, want one with %q", err, tt.want)
		}
	}
}

func TestAddReplacesAnEarlierRanking(t *testing.T) {
	e, err := NewEvaluator(judgmentsOf("a=1"), mustParse(t, "RR"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	e.Add("q", assay.Listed("q", "A"))
	e.Add("q", assay.Listed("x", "a"))
	res, err := e.Result()
	if err != nil || res.Mean["RR"] != 0.5 || res.FirstRelevant["q"] != 2 || len(res.Warnings) > 0 {
		t.Errorf("got %+v, %v; want RR 0.5 and no trace of the first ranking", res, err)
	}
}

func TestVariationsChangeOneRuleEach(t *testing.T) {
	x, err := NewExplainer(judgmentsOf("q: a=1 b=3 c=-1; missing: a=1"), mustParse(t, "RR", "P@10", "DCG", "Judged", "IPrec@0.6"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	x.Add("q", assay.Listed("q", "a", "c", "b"))
	variations, err := x.Variations()
	if err != nil {
		t.Fatal(err)
	}
	// As it stands: RR 0.25, P@10 0.1, DCG 0.9615 and Judged 0.375.
	want := map[string]means{
		"gain: 2^grade − 1":                {"DCG": 1.8228, "RR": 0.25},
		"threshold: relevant from grade 3": {"RR": 0.125, "DCG": 0.9615},
		"missing queries: left out":        {"RR": 0.5, "P@10": 0.2},
		"self hits: removed":               {"RR": 0.5, "P@10": 0.1},
		"divisor: the hits returned":       {"P@10": 0.25, "RR": 0.25},
		"negative grades: unjudged":        {"Judged": 0.25},
		"negative grades: lose gain":       {"DCG": 0.7115},
		"recall levels: rounded up":        {"IPrec@0.6": 0.25},
		"RR cutoff: 10":                    {"RR": 0.25},
	}
	for _, v := range variations {
		key := v.Rule + ": " + v.Change
		for name, value := range want[key] {
			if math.Abs(v.Mean[name]-value) > 0.5e-4 {
				t.Errorf("%s: %s is %v, want %v", key, name, v.Mean[name], value)
			}
		}
		delete(want, key)
	}
	if len(want) > 0 {
		t.Errorf("no variation for %v", want)
	}
}

func BenchmarkAdd(b *testing.B) {
	for _, judged := range []int{1, 200} {
		b.Run(strconv.Itoa(judged)+" judged of 1000", func(b *testing.B) {
			r, j := make(assay.Ranking, 1000), assay.Judgments{}
			for i := range r {
				r[i] = assay.Hit{Doc: strconv.Itoa(1_000_000 + i*1_234_567%7_841_823), Score: float64(-i)}
			}
			for i := range judged {
				j.Set("q", r[3+4*i].Doc, float64((i+1)%4))
			}
			e, err := NewEvaluator(j, Defaults(false), Options{})
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				e.Add("q", r)
			}
		})
	}
}

func TestTheTieWarningIsOfTheFirstMeasureOfQuality(t *testing.T) {
	run := assay.Run{"q": {{Doc: "a", Score: 1}, {Doc: "b", Score: 1}}}
	for names, want := range map[string]string{"Judged@1,nDCG@10,P@1": "decide nDCG@10", "Judged@1": "decide Judged@1", "Judged@1,R@10": ""} {
		ms, _ := ParseAll(names)
		res, err := Evaluate(run, assay.Judgments{"q": {"a": 1}}, ms, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(res.Warnings, "\n"); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", names, got, want)
		}
	}
}
