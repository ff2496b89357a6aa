package format

import (
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/chunk"
	"github.com/assay-eval/assay/internal/prose"
)

// finish merges chunks and then judges, and warns of what looks amiss.
func (jr *judgmentsReader) finish() *Qrels {
	if jr.DocID != nil {
		jr.mergeChunks()
	}
	q := &Qrels{Grades: jr.byJudge[""], Labelled: jr.namesLabel}
	if _, unnamed := jr.byJudge[""]; !unnamed || len(jr.byJudge) > 1 {
		q.ByJudge = jr.byJudge
		var disputed int
		if q.Grades, disputed = mergeJudges(jr.byJudge); disputed > 0 {
			jr.warn(prose.Count(len(jr.byJudge), "judge") + " differ on " + prose.Count(disputed, "pair") +
				"; each gets the median grade, or the lower of the middle two (assay agree shows how far they differ)")
		}
	}
	jr.warn(doubtAboutSpaces(q.Grades))
	if len(jr.Scale) == 0 {
		jr.warn(doubtAboutScale(q.Grades))
	}
	return q
}

// mergeChunks gives each document the highest grade of its chunks. A pattern
// made for a run's chunks may also match the ids of whole documents, so it applies
// only if it changes every judged id, and does not make them all one.
func (jr *judgmentsReader) mergeChunks() {
	documents := map[string]string{}
	distinct, changed := map[string]bool{}, 0
	for _, s := range jr.seen {
		if _, ok := documents[s.doc]; !ok {
			doc := chunk.Document(jr.DocID, s.doc)
			if documents[s.doc], distinct[doc] = doc, true; doc != s.doc {
				changed++
			}
		}
	}
	isStem := len(distinct) == 1 && changed > 1 && !strings.ContainsAny(documents[jr.seen[0].doc], "0123456789")
	if changed < len(documents) || isStem {
		if changed > 0 {
			jr.warn("the judged ids are taken for documents and left as they are, though --doc-id would shorten " + prose.Int(changed) +
				" of them; if they are chunks, write a pattern that finds the document in every one")
		}
		return
	}
	for judge, chunks := range jr.byJudge {
		merged := assay.Judgments{}
		for query, grades := range chunks {
			for id, grade := range grades {
				if best, ok := merged[query][documents[id]]; !ok || grade > best {
					merged.Set(query, documents[id], grade)
				}
			}
		}
		jr.byJudge[judge] = merged
	}
}

// mergeJudges returns the lower median of each pair's grades, and the number of
// pairs whose grades differ.
func mergeJudges(byJudge map[string]assay.Judgments) (merged assay.Judgments, disputed int) {
	given := map[[2]string][]float64{}
	for _, j := range byJudge {
		for query, grades := range j {
			for doc, grade := range grades {
				pair := [2]string{query, doc}
				given[pair] = append(given[pair], grade)
			}
		}
	}
	merged = assay.Judgments{}
	for pair, grades := range given {
		slices.Sort(grades)
		merged.Set(pair[0], pair[1], grades[(len(grades)-1)/2])
		if grades[0] != grades[len(grades)-1] {
			disputed++
		}
	}
	return merged, disputed
}

// doubtAboutScale returns a warning if the grades look like something else than
// gains that start at 0: stars, places with 1 as the best, or the ranks of a run.
func doubtAboutScale(j assay.Judgments) string {
	const longRanking = 10
	levels, repeats, longest := map[float64]bool{}, false, 0
	for _, grades := range j {
		own := map[float64]bool{}
		for _, grade := range grades {
			if grade == 0 {
				return ""
			}
			own[grade] = true
		}
		maps.Copy(levels, own)
		repeats, longest = repeats || len(own) < len(grades), max(longest, len(own))
	}
	switch {
	case !repeats && longest >= longRanking:
		return "no two documents of a query have the same grade, so this looks like a run, not judgments; " + swapped
	case !levels[1] || !levels[2] || !levels[3] || !levels[4]:
		return ""
	case levels[-1] && len(levels) == 5:
		return "the grades are 1 to 4 and -1 with no 0, as in Cranfield, and 4 is taken as the best; " +
			"if 1 is the best, use --scale 1=4,2=3,3=2,4=1,-1=0, and to confirm 4 use --scale 4=4,3=3,2=2,1=1,-1=0"
	}
	return "the grades start at 1 and have no 0, so every judged document is relevant and the highest grade is the best; " +
		"if that is wrong, declare the scale from best to worst, as in --scale '1>2>3>4' or --scale '5>4>3>2>1'"
}

// doubtAboutSpaces returns a warning if two queries differ only in white space,
// as when one cell was pasted from a page with a no-break space in it.
func doubtAboutSpaces(j assay.Judgments) string {
	for _, query := range j.Queries() {
		if plain := strings.Join(strings.Fields(query), " "); plain != query && j[plain] != nil {
			return "the queries " + quote(plain) + " and " + quote(query) + " differ only in white space, and count as two; spell them the same"
		}
	}
	return ""
}
