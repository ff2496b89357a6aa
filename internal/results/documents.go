package results

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/prose"
	"github.com/assay-eval/assay/internal/search"
)

// Results keep only so much of the corpus, since they are kept and passed around.
const (
	maxDocuments = 10000
	titleLength  = 140 // characters
	bodyLength   = 220
)

// QueriesByChange returns the scored queries, those on which the runs differ most
// on the first measure first. That is the order in which detail is worth keeping.
func (r *Results) QueriesByChange() []string {
	runs := r.AllRuns()
	type span struct{ low, high float64 }
	spans := map[string]span{}
	for _, run := range runs {
		for query, values := range run.PerQuery {
			s, ok := spans[query]
			if !ok {
				s = span{math.Inf(1), math.Inf(-1)}
			}
			value := 0.0
			if len(r.Measures) > 0 {
				value = values[r.Measures[0]]
			}
			spans[query] = span{min(s.low, value), max(s.high, value)}
		}
	}
	width := func(query string) float64 { return spans[query].high - spans[query].low }
	return slices.SortedFunc(maps.Keys(spans), func(a, b string) int {
		return cmp.Or(cmp.Compare(width(b), width(a)), cmp.Compare(a, b))
	})
}

// DocumentsToShow returns the ids of the documents to give [Results.SetDocuments].
func (r *Results) DocumentsToShow() []string {
	ids, runs := map[string]bool{}, r.AllRuns()
	for _, query := range r.QueriesByChange() {
		if len(ids) >= maxDocuments {
			break
		}
		for _, run := range runs {
			for _, doc := range run.Top[query] {
				ids[doc] = true
			}
		}
		for doc := range r.Queries[query].Grades {
			ids[doc] = true
		}
	}
	return slices.Sorted(maps.Keys(ids))
}

// SetDocuments keeps the beginning of each text.
func (r *Results) SetDocuments(texts map[string]search.Text) {
	r.Documents = make(map[string]search.Text, len(texts))
	for id, t := range texts {
		r.Documents[id] = search.Text{Title: excerpt(t.Title, titleLength), Body: excerpt(t.Body, bodyLength)}
	}
}

func excerpt(text string, length int) string {
	// The first cut spares a long document from being split into words.
	return prose.Clip(strings.Join(strings.Fields(prose.Clip(text, 4*length)), " "), length)
}
