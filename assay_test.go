package assay_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/assay-eval/assay"
)

func ExampleRanking_Sort() {
	r := assay.Ranking{{Doc: "a", Score: 1}, {Doc: "c", Score: 2}, {Doc: "b", Score: 1}}
	r.Sort()
	fmt.Println(r.Docs())
	// Output: [c b a]
}

func ExampleParseLabel() {
	l, _ := assay.ParseLabel("Adjacent wrong")
	fmt.Println(l, l.Grade())
	// Output: adjacent_wrong -2
}

func TestListedSurvivesSort(t *testing.T) {
	want := []string{"a", "c", "b"}
	r := assay.Listed(want...)
	r.Sort()
	if got := r.Docs(); !slices.Equal(got, want) {
		t.Errorf("order after Sort = %v, want %v", got, want)
	}
}

func TestTop(t *testing.T) {
	r := assay.Listed("a", "b")
	for k, want := range map[int]int{-1: 0, 0: 0, 1: 1, 2: 2, 3: 2} {
		if got := len(r.Top(k)); got != want {
			t.Errorf("Top(%d) has %d hits, want %d", k, got, want)
		}
	}
}

func TestLabelGrades(t *testing.T) {
	for name, want := range map[string]float64{
		"decisive": 3, "Supporting": 2, "BACKGROUND": 0.5, "irrelevant": 0,
		"adjacent_wrong": -2, "adjacent-wrong": -2, "AdjacentWrong": -2,
	} {
		l, err := assay.ParseLabel(name)
		if err != nil || l.Grade() != want {
			t.Errorf("ParseLabel(%q) = grade %v, %v; want %v", name, l.Grade(), err, want)
		}
	}
	for _, name := range []string{"", "good", "3"} {
		if l, err := assay.ParseLabel(name); err == nil {
			t.Errorf("ParseLabel(%q) = %v, want an error", name, l)
		}
	}
}

func TestZeroLabelDoesNotMarshal(t *testing.T) {
	if text, err := assay.Label(0).MarshalText(); err == nil {
		t.Errorf("MarshalText = %q, want an error", text)
	}
}
