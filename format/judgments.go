package format

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/chunk"
	"github.com/assay-eval/assay/internal/prose"
	"github.com/assay-eval/assay/internal/record"
)

// Qrels is what a file of judgments holds.
type Qrels struct {
	// Grades has one grade for each pair. Where judges differ it is their
	// median, or the lower of the middle two, so it is one that a judge gave.
	Grades assay.Judgments

	// Labelled says that the file names the five labels of [assay.Label].
	Labelled bool

	// ByJudge has each judge's own grades. It is nil if the file names no judge.
	ByJudge map[string]assay.Judgments
}

// ReadJudgments reads judgments in any format. A blank rating leaves its pair
// unjudged. One judge's two grades for one pair merge if they are equal, and are
// otherwise an error that names both lines.
func ReadJudgments(r io.Reader, o Options) (*Qrels, Summary, error) {
	src, err := open(r, judgments, o)
	if err != nil {
		return nil, Summary{}, err
	}
	jr := &judgmentsReader{source: src, byJudge: map[string]assay.Judgments{}}
	if src.layout != nil {
		err = jr.readLines()
	} else {
		err = src.rows(jr.add)
	}
	if err != nil {
		return nil, Summary{}, err
	}
	if jr.summary.Rows == 0 {
		if jr.summary.Unrated > 0 {
			return nil, Summary{}, o.errorf(0, "every rating is blank, so there are no judgments; fill some in, or name the grades with --columns grade=NAME")
		}
		return nil, Summary{}, o.errorf(0, "the file is empty of judgments; add lines such as \"q1 0 doc1 1\"")
	}
	q := jr.finish()
	jr.summary.Format, jr.summary.Queries, jr.summary.Warnings = src.format, len(q.Grades), src.warnings
	return q, jr.summary, nil
}

type judgmentsReader struct {
	*source
	byJudge map[string]assay.Judgments
	summary Summary

	// seen is where each grade came from, to name its line in a conflict.
	seen []sighting

	namesLabel bool
}

type sighting struct {
	judge, query, doc string
	line              int
}

// readLines reads judgments in TREC's manner.
func (jr *judgmentsReader) readLines() error {
	l, lines := jr.layout, record.NewLines(jr.text, jr.Name)
	var fields [][]byte
	var buf []byte
	r := row{valueRole: l.valueRole}
	for text, ok := lines.Next(); ok; text, ok = lines.Next() {
		buf = append(buf[:0], text...)
		if fields, _ = l.split(fields, buf); len(fields) == 0 {
			continue
		}
		fields = l.completeGrade(fields)
		r.line = l.skipped + lines.Number()
		if err := l.check(jr.Options, r.line, fields); err != nil {
			return err
		}
		if r.query != string(fields[l.query]) {
			r.query = string(fields[l.query])
		}
		r.doc = string(fields[l.doc])
		if l.value != absent {
			r.value = cellOf(fields[l.value])
		} else if l.name == smartJudgments && l.warning != "" && slices.ContainsFunc(texts(fields[2:]), func(s string) bool { return !isZero(s) }) {
			return jr.errorf(r.line, "the last two columns are 0 above and not here, so their meaning is unclear; give positions as in --columns query=1,doc=2,grade=3")
		}
		if l.judge != absent {
			r.judge = string(fields[l.judge])
		}
		if err := jr.add(r); err != nil {
			return err
		}
	}
	if fault, ok := errors.AsType[*assay.InputError](lines.Err()); ok && fault.Line > 0 {
		fault.Line += l.skipped
	}
	return lines.Err()
}

// completeGrade joins the two words of "adjacent wrong" at the end of a line.
func (l *layout) completeGrade(fields [][]byte) [][]byte {
	if l.value != l.width-1 || len(fields) != l.width+1 {
		return fields
	}
	joined := slices.Concat(fields[l.value], fields[l.width])
	if _, err := assay.ParseLabel(string(joined)); err != nil {
		return fields
	}
	return append(fields[:l.value], joined)
}

func (jr *judgmentsReader) add(r row) error {
	if err := jr.checkIDs(r); err != nil || r.doc == "" {
		return err
	}
	grade := 1.0
	if r.valueRole != "" {
		if r.value.Blank() {
			jr.summary.Unrated++
			return nil
		}
		var err error
		if grade, err = jr.gradeOf(r.value); err != nil {
			return jr.locate(r.line, err)
		}
	}
	jr.summary.Rows++
	j := jr.byJudge[r.judge]
	if j == nil {
		j = assay.Judgments{}
		jr.byJudge[r.judge] = j
	}
	earlier, ok := j[r.query][r.doc]
	switch {
	case !ok:
		j.Set(r.query, r.doc, grade)
		jr.seen = append(jr.seen, sighting{r.judge, r.query, r.doc, r.line})
	case earlier == grade:
		jr.summary.Duplicates++
	default:
		return jr.conflict(r, grade, earlier)
	}
	return nil
}

func (jr *judgmentsReader) conflict(r row, grade, earlier float64) error {
	first := slices.IndexFunc(jr.seen, func(s sighting) bool { return s.doc == r.doc && s.query == r.query && s.judge == r.judge })
	remedy := "keep one, or if two judges gave them name the judges' column with --columns judge=COLUMN"
	if r.judge != "" {
		remedy = "keep one, since both are by " + quote(r.judge)
	}
	return jr.errorf(r.line, "query %s and document %s have grade %v on line %d and grade %v on line %d; %s",
		quote(r.query), quote(r.doc), earlier, jr.seen[first].line, grade, r.line, remedy)
}

func (jr *judgmentsReader) gradeOf(c record.Cell) (float64, error) {
	text := strings.TrimSpace(c.Text)
	if _, declared := jr.Scale.level(text); !declared && !isDigit(text) {
		// The table knows whether its commas are decimal.
		if x, err := c.Float(); err == nil && isFinite(x) && !isGoSyntax(text) {
			text = string(appendNumber(nil, x))
		} else if err != nil && isNumber(text) {
			return 0, err
		}
	}
	grade, err := jr.Scale.Grade(text)
	if err != nil {
		return 0, err
	}
	if text[0] > '9' {
		if label, err := assay.ParseLabel(text); err == nil && label.Grade() == grade {
			// "Irrelevant" is on many other scales.
			jr.namesLabel = jr.namesLabel || label != assay.Irrelevant || len(jr.Scale) == 0
		}
	}
	return grade + 0, nil // never −0
}

func isDigit(s string) bool { return len(s) == 1 && '0' <= s[0] && s[0] <= '9' }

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
