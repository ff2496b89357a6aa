package assay

import (
	"slices"
	"strings"
)

// A Hit is one document returned for a query.
type Hit struct {
	Doc   string
	Score float64
}

// A Ranking is the hits for one query, best first, each document once.
//
// Its order is always the one that its scores give (see [Ranking.Sort]), so a
// ranking means the same to code that reads positions and to code that reads
// scores. Build one from scores with Sort, or from an order with [Listed].
type Ranking []Hit

// Listed returns the ranking that has docs in the order given. The scores count
// down to 1.
func Listed(docs ...string) Ranking {
	r := make(Ranking, len(docs))
	for i, doc := range docs {
		r[i] = Hit{doc, float64(len(docs) - i)}
	}
	return r
}

// Sort puts r in trec_eval's order: by score, highest first, and equal scores
// by document id, highest first. No score may be NaN.
func (r Ranking) Sort() { slices.SortFunc(r, compareHits) }

func compareHits(a, b Hit) int {
	switch {
	case a.Score > b.Score:
		return -1
	case a.Score < b.Score:
		return 1
	}
	return strings.Compare(b.Doc, a.Doc)
}

// Top returns the first k hits, or all of them when there are fewer. The result
// shares r's storage.
func (r Ranking) Top(k int) Ranking { return r[:max(0, min(k, len(r)))] }

// Docs returns the document ids in rank order.
func (r Ranking) Docs() []string {
	docs := make([]string, len(r))
	for i, h := range r {
		docs[i] = h.Doc
	}
	return docs
}
