package format

import (
	"errors"
	"io"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/prose"
	"github.com/assay-eval/assay/internal/record"
)

// ErrInterleaved is the error of [ScanRun] when the lines of a query are not
// adjacent. Read such a run again, with [GatherRun] or [ReadRun].
var ErrInterleaved = errors.New("the lines of a query are not adjacent")

// ScanRun calls visit with the ranking of each query, in the order of the input,
// in memory that does not grow with the number of hits. The slice is reused once
// visit returns; the strings in it may be kept. An error from visit ends the scan.
//
// Hits are ordered as [assay.Ranking.Sort] orders them. Without scores they go by
// rank, and without ranks as listed, with the scores of [assay.Listed]. A
// document that is listed twice keeps its better rank.
func ScanRun(r io.Reader, o Options, visit func(query string, r assay.Ranking) error) (Summary, error) {
	return (&runReader{Options: o, visit: visit}).read(r)
}

// GatherRun is [ScanRun] for lines in any order. It holds every hit, in 16 bytes
// and its id, before it visits the first query.
func GatherRun(r io.Reader, o Options, visit func(query string, r assay.Ranking) error) (Summary, error) {
	return (&runReader{Options: o, visit: visit, gather: true}).read(r)
}

// ReadRun reads a whole run, whose lines may be in any order.
func ReadRun(r io.Reader, o Options) (assay.Run, Summary, error) {
	run := assay.Run{}
	summary, err := GatherRun(r, o, func(query string, ranking assay.Ranking) error {
		run[query] = slices.Clone(ranking)
		return nil
	})
	if err != nil {
		return nil, Summary{}, err
	}
	return run, summary, nil
}

// A runReader groups hits by query and ranks them, whatever format they come in.
type runReader struct {
	Options
	visit  func(string, assay.Ranking) error
	gather bool
	by     role // what orders the hits; empty when only the listing does

	// open holds the queries that have hits and are not yet visited: all of them
	// when gathering, and otherwise at most one.
	open    []*queryHits
	known   map[string]*queryHits // nil for a query already visited
	current *queryHits

	ranker  ranker
	ranking assay.Ranking

	summary     Summary
	total       tally
	repeatedIn  string // the query of total.duplicate
	longestRise int
	firstLine   int
	bestFirst   bool // the first hit has the first rank
}

type queryHits struct {
	query string
	hitList
}

func (rr *runReader) read(r io.Reader) (Summary, error) {
	rr.known = map[string]*queryHits{}
	src, err := open(r, aRun, rr.Options)
	switch {
	case err != nil:
	case src.layout != nil:
		rr.by, rr.bestFirst = src.layout.valueRole, src.layout.bestFirst
		err = rr.readLines(src.text, src.layout)
	default:
		err = src.rows(rr.add)
	}
	if err == nil {
		err = rr.flush()
	}
	if err != nil {
		return Summary{}, err
	}
	rr.summary.Format, rr.summary.Warnings = src.format, src.warnings
	if len(rr.known) == 0 {
		return Summary{}, rr.errorf(0, "the run is empty; check that the search wrote its results")
	}
	return rr.summarize(), nil
}

// add takes one hit from a table or from JSON.
func (rr *runReader) add(r row) error {
	if err := rr.checkIDs(r); err != nil {
		return err
	}
	hits, err := hitsOf(rr, r.query)
	if err != nil || r.doc == "" {
		return err
	}
	if rr.firstLine == 0 {
		rr.firstLine, rr.by, rr.bestFirst = r.line, r.valueRole, r.isFirst
	}
	if r.valueRole != rr.by {
		return rr.errorf(r.line, "this hit has %s, and the one on line %d has %s; give every hit the same", orderOf(r.valueRole), rr.firstLine, orderOf(rr.by))
	}
	var value float64
	if rr.by != "" {
		if value, err = rr.valueOf(r.line, r.value); err != nil {
			return err
		}
	}
	addHit(hits, r.doc, value)
	return nil
}

func orderOf(r role) string {
	if r == "" {
		return "no score or rank"
	}
	return "a " + string(r)
}

// valueOf reads a score, distance or rank.
func (rr *runReader) valueOf(line int, c record.Cell) (float64, error) {
	x, err := c.Float()
	switch {
	case err == nil && isFinite(x) && !isGoSyntax(c.Text):
		return x, nil
	case err != nil && isNumber(c.Text):
		return 0, rr.errorf(line, "the %s %v", rr.by, err)
	case c.Blank():
		return 0, rr.errorf(line, "the %s is blank; fill it in, or remove the hit", rr.by)
	}
	return 0, rr.errorf(line, "the %s %s is not a finite number; mend it, or remove the hit", rr.by, quote(c.Text))
}

// hitsOf returns the list to which the next hits of query are to be added.
func hitsOf[S string | []byte](rr *runReader, query S) (*hitList, error) {
	if rr.current != nil && rr.current.query == string(query) {
		return &rr.current.hitList, nil
	}
	if q := rr.known[string(query)]; q != nil {
		rr.current = q
		return &q.hitList, nil
	}
	q := &queryHits{query: string(query)}
	if !rr.gather && rr.current != nil {
		if err := rr.flush(); err != nil {
			return nil, err
		}
		q.hitList = rr.current.hitList
		q.reset()
	}
	if _, visited := rr.known[q.query]; visited {
		return nil, ErrInterleaved
	}
	rr.known[q.query], rr.open, rr.current = q, append(rr.open, q), q
	return &q.hitList, nil
}

// flush ranks and visits the open queries.
func (rr *runReader) flush() error {
	open := rr.open
	rr.open = open[:0]
	if len(open) == 1 {
		var t tally
		rr.ranking, t = rr.ranker.rank(rr.ranking[:0], &open[0].hitList, 0, len(open[0].entries), rr.by, rr.DocID)
		return rr.emit(open[0].query, rr.ranking, t)
	}
	if len(open) > 1 {
		return rr.rankOnAllCores(open)
	}
	return nil
}

func (rr *runReader) rankOnAllCores(open []*queryHits) error {
	const hitsPerPart = 16 << 10
	type part struct {
		queries  []*queryHits
		rankings rankings
	}
	take := func(p *part) bool {
		n := 0
		for hits := 0; hits < hitsPerPart && n < len(open); n++ {
			hits += 1 + len(open[n].entries)
		}
		p.queries, open = open[:n], open[n:]
		return n > 0
	}
	rank := func(p *part) {
		p.rankings.reset()
		for _, q := range p.queries {
			p.rankings.add(rr, &q.hitList, 0, len(q.entries))
			q.hitList = hitList{}
		}
	}
	return inOrder(take, rank, func(p *part) error {
		for i, q := range p.queries {
			if err := rr.emit(q.query, p.rankings.at(i), p.rankings.tallies[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

// rankings holds what one goroutine has ranked, until another visits it.
type rankings struct {
	ranker  ranker
	hits    assay.Ranking // end to end
	ends    []int
	tallies []tally
}

func (rs *rankings) reset() {
	rs.hits, rs.ends, rs.tallies = rs.hits[:0], append(rs.ends[:0], 0), rs.tallies[:0]
}

func (rs *rankings) add(rr *runReader, h *hitList, from, to int) {
	var t tally
	rs.hits, t = rs.ranker.rank(rs.hits, h, from, to, rr.by, rr.DocID)
	rs.ends, rs.tallies = append(rs.ends, len(rs.hits)), append(rs.tallies, t)
}

func (rs *rankings) at(i int) assay.Ranking { return slices.Clip(rs.hits[rs.ends[i]:rs.ends[i+1]]) }

// emit visits a query that is complete.
func (rr *runReader) emit(query string, ranking assay.Ranking, t tally) error {
	rr.known[query] = nil
	rr.total.rows += t.rows
	rr.total.ties += t.ties
	rr.total.duplicates += t.duplicates
	rr.total.mapped = rr.total.mapped || t.mapped
	rr.total.falls = rr.total.falls || t.falls
	rr.longestRise = max(rr.longestRise, t.rises)
	if rr.total.duplicate == "" {
		rr.total.duplicate, rr.repeatedIn = t.duplicate, query
	}
	return rr.visit(query, ranking)
}

func (rr *runReader) summarize() Summary {
	s, t := rr.summary, rr.total
	s.Queries, s.Rows, s.Duplicates, s.Ties = len(rr.known), t.rows, t.duplicates, t.ties
	warn := func(format string, args ...any) { s.Warnings = append(s.Warnings, rr.warning(format, args...)) }
	if t.duplicates > 0 {
		warn("dropped %s, the first being %s for query %s; a document ranked twice keeps its best rank",
			prose.Count(t.duplicates, "duplicate hit"), quote(t.duplicate), quote(rr.repeatedIn))
	}
	if rr.DocID != nil && !t.mapped && t.rows > 0 {
		warn("the --doc-id pattern %s matches no ranked id; check the pattern", rr.DocID)
	}
	// A few hits may be listed from worst to best by chance.
	const suspectRise = 4
	if !t.falls && rr.longestRise >= suspectRise {
		switch {
		case rr.by == roleScore && rr.bestFirst:
			warn("scores rise from rank 1 down in every query, and the highest is taken as the best; if they are distances, name their column with --columns distance=COLUMN")
		case rr.by == roleRank:
			warn("ranks fall from line to line in every query, and the lowest is taken as the best; if they are scores, name their column with --columns score=COLUMN")
		}
	}
	return s
}

func quote(id string) string { return prose.Some([]string{id}) }
