// Package pool turns runs into the pairs of query and document that are worth
// judging.
//
// A depth-k pool (Spärck Jones and van Rijsbergen 1975) is the union of each
// run's top k. Once it is judged, a measure cut at k meets no unjudged document
// in any of those runs. The pairs come in an order that says nothing of rank or
// of which run returned them, since a judge who knows either is swayed by it.
package pool

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/draw"
)

// A Pair is a document to be judged for a query, both by id.
type Pair struct {
	Query string `json:"query"`
	Doc   string `json:"doc"`
}

// Compare orders pairs by query and then by document, byte for byte.
func (p Pair) Compare(q Pair) int {
	return cmp.Or(strings.Compare(p.Query, q.Query), strings.Compare(p.Doc, q.Doc))
}

// Options say which pairs to pool. At least one of Depth and Budget must be set.
type Options struct {
	// Depth is how many hits of each ranking are pooled. 0 means all.
	Depth int

	// Budget is the most pairs to return, over all queries. 0 means no limit.
	//
	// Each query's documents are put in order by reciprocal rank fusion, and the
	// budget buys every query's first, then every query's second, and so on.
	// Going by fused score alone would spend it on the queries where the runs
	// agree, which say least about how they differ.
	Budget int

	// Judged holds the pairs that need no judging.
	Judged assay.Judgments

	// Seed fixes the order within a query. Two pairs keep their order whatever
	// else is pooled or judged.
	Seed uint64
}

// A Pool is what is left to judge, and where it came from.
type Pool struct {
	// Pairs are the ones to judge: queries in byte order, documents shuffled.
	Pairs []Pair

	Size   int // pairs in the union of the runs
	Judged int // those of them that are judged already

	// Runs holds each run's contribution, in the order given.
	Runs []Contribution
}

// A Contribution counts the pairs that one run put in the union, whether or not
// the budget reached them.
type Contribution struct {
	Pairs          int `json:"pairs"`
	Unjudged       int `json:"unjudged"`
	Unique         int `json:"unique"`          // pooled by no other run
	UniqueUnjudged int `json:"unique_unjudged"` // what it costs to have the run in the pool
}

// Build pools the runs.
func Build(runs []assay.Run, o Options) (*Pool, error) {
	switch {
	case o.Depth < 0:
		return nil, fmt.Errorf("the depth is %d; make it 1 or more", o.Depth)
	case o.Budget < 0:
		return nil, fmt.Errorf("the budget is %d; make it 1 or more", o.Budget)
	case o.Depth == 0 && o.Budget == 0:
		return nil, errors.New("a pool needs a limit; give a depth or a budget")
	}
	p := &Pool{Runs: make([]Contribution, len(runs))}
	var open []candidate
	for _, query := range queries(runs) {
		for _, c := range p.unite(runs, query, o) {
			if !c.judged {
				c.lot = draw.Uniform(o.Seed, query, c.Doc)
				open = append(open, c)
			}
		}
	}
	if o.Budget > 0 && len(open) > o.Budget {
		slices.SortFunc(open, func(a, b candidate) int {
			return cmp.Or(cmp.Compare(a.place, b.place), cmp.Compare(b.fused, a.fused), byLot(a, b))
		})
		open = open[:o.Budget]
	}
	slices.SortFunc(open, func(a, b candidate) int { return cmp.Or(strings.Compare(a.Query, b.Query), byLot(a, b)) })
	p.Pairs = make([]Pair, len(open))
	for i, c := range open {
		p.Pairs[i] = c.Pair
	}
	return p, nil
}

// A candidate is a pair of the union.
type candidate struct {
	Pair
	judged bool
	run    int     // the only run that pooled it, or shared
	fused  float64 // its score under reciprocal rank fusion
	place  int     // its position in the query by that score, judged pairs included
	lot    float64 // its position in the shuffle
}

const shared = -1

func byLot(a, b candidate) int {
	if a.lot == b.lot {
		return a.Compare(b.Pair)
	}
	return cmp.Compare(a.lot, b.lot)
}

func queries(runs []assay.Run) []string {
	seen := map[string]bool{}
	for _, run := range runs {
		for query := range run {
			seen[query] = true
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// unite returns the union for one query, and adds it to p's counts.
func (p *Pool) unite(runs []assay.Run, query string, o Options) []candidate {
	var union []candidate
	index := map[string]int{}
	for r, run := range runs {
		ranking := run[query]
		if o.Depth > 0 {
			ranking = ranking.Top(o.Depth)
		}
		for rank, hit := range ranking {
			i, seen := index[hit.Doc]
			if seen {
				union[i].run = shared
			} else {
				i = len(union)
				index[hit.Doc] = i
				_, judged := o.Judged[query][hit.Doc]
				union = append(union, candidate{Pair: Pair{query, hit.Doc}, judged: judged, run: r})
			}
			union[i].fused += 1 / float64(61+rank)
			p.Runs[r].Pairs++
			if !union[i].judged {
				p.Runs[r].Unjudged++
			}
		}
	}
	slices.SortFunc(union, func(a, b candidate) int { return cmp.Or(cmp.Compare(b.fused, a.fused), b.Compare(a.Pair)) })
	for i := range union {
		union[i].place = i
		p.count(union[i])
	}
	return union
}

func (p *Pool) count(c candidate) {
	p.Size++
	if c.judged {
		p.Judged++
	}
	if c.run == shared {
		return
	}
	p.Runs[c.run].Unique++
	if !c.judged {
		p.Runs[c.run].UniqueUnjudged++
	}
}
