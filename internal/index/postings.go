package index

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// A posting says how often a word is in one field of one document. A count that
// is too large for one posting is spread over several.
type posting struct {
	doc          uint32
	field, count uint16
}

// A term is a word of a query and where the index has it.
type term struct {
	word
	postings  []posting // by document, and then by field
	documents int       // how many have the word
	idf       float64
}

// find returns the index of the first posting of doc.
func (t *term) find(doc uint32) (i int, found bool) {
	// This is the inner loop of tuning, and slices.BinarySearchFunc calls its
	// comparison through a pointer.
	for end := len(t.postings); i < end; {
		if middle := int(uint(i+end) / 2); t.postings[middle].doc < doc {
			i = middle + 1
		} else {
			end = middle
		}
	}
	return i, i < len(t.postings) && t.postings[i].doc == doc
}

// readTerms returns the term of each of words, which may repeat.
func (ix *Index) readTerms(ctx context.Context, words []word) (map[word]*term, error) {
	terms := map[word]*term{}
	for _, w := range words {
		terms[w] = &term{word: w}
	}
	for _, table := range ftsTables {
		if first, end := ix.span(table); first < end {
			if err := ix.addPostings(ctx, table, terms); err != nil {
				return nil, ix.readError(ctx, err)
			}
		}
	}
	for _, t := range terms {
		for i, p := range t.postings {
			if i == 0 || p.doc != t.postings[i-1].doc {
				t.documents++
			}
		}
		t.idf = idf(t.documents, ix.size)
	}
	return terms, nil
}

// addPostings gives each of terms its postings in one table.
func (ix *Index) addPostings(ctx context.Context, table ftsTable, terms map[word]*term) error {
	segments, err := ix.openSegments(ctx, table)
	if err != nil {
		return err
	}
	defer segments.close()
	sharing := map[string][]*term{} // the words of one stem share its postings
	for w, t := range terms {
		sharing[w.term(table)] = append(sharing[w.term(table)], t)
	}
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(runtime.GOMAXPROCS(0))
	for text, sharers := range sharing {
		g.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			postings, err := segments.postings(text)
			for _, t := range sharers {
				t.postings = merge(t.postings, postings)
			}
			return err
		})
	}
	return g.Wait()
}

// merge joins two lists in the order of their documents, with a's postings
// before b's in each. The result may be one of the two.
func merge(a, b []posting) []posting {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 {
		return a
	}
	merged := make([]posting, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		if a[0].doc <= b[0].doc {
			merged, a = append(merged, a[0]), a[1:]
		} else {
			merged, b = append(merged, b[0]), b[1:]
		}
	}
	return append(append(merged, a...), b...)
}
