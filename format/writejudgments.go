package format

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/assay-eval/assay"
)

// WriteJudgments writes j as TREC qrels. It is short for TREC.WriteJudgments.
func WriteJudgments(w io.Writer, j assay.Judgments) error { return TREC.WriteJudgments(w, j) }

// WriteJudgments writes j in byte order of query and then document, so that
// equal judgments give equal files. Grades are written as numbers.
func (f Format) WriteJudgments(w io.Writer, j assay.Judgments) error {
	return f.writeJudgments(w, j, appendNumber)
}

// WriteLabels is [Format.WriteJudgments] with the name of an [assay.Label] in
// place of each grade that has one. Few other tools read such a file.
func (f Format) WriteLabels(w io.Writer, j assay.Judgments) error {
	labels := assay.Labels()
	return f.writeJudgments(w, j, func(b []byte, grade float64) []byte {
		for _, label := range labels {
			if label.Grade() == grade {
				return f.appendID(b, label.String())
			}
		}
		return appendNumber(b, grade)
	})
}

func (f Format) writeJudgments(w io.Writer, j assay.Judgments, appendGrade func([]byte, float64) []byte) error {
	// The text around the three values of a line.
	var start, afterQuery, afterDoc, end string
	var fr frame
	switch f {
	case TREC:
		afterQuery, afterDoc, end = " 0 ", " ", "\n"
	case TSV:
		fr.head, afterQuery, afterDoc, end = "query-id\tcorpus-id\tscore\n", "\t", "\t", "\n"
	case CSV:
		fr.head, afterQuery, afterDoc, end = "query_id,doc_id,grade\n", ",", ",", "\n"
	case JSONLines:
		start, afterQuery, afterDoc, end = `{"query_id": `, `, "doc_id": `, `, "grade": `, "}\n"
	case JSON:
		fr = jsonFrame
	default:
		return fmt.Errorf("%s format cannot hold judgments; use trec, tsv, csv, json or jsonl", f)
	}
	size := func(query string) int { return len(j[query]) }
	return fr.writeQueries(w, j.Queries(), size, func(b []byte, query string) ([]byte, error) {
		grades := j[query]
		docs := slices.Sorted(maps.Keys(grades))
		if err := f.checkGrades(query, docs, grades); err != nil {
			return b, err
		}
		if f == JSON {
			return appendNestedGrades(b, query, docs, grades, appendGrade), nil
		}
		for _, doc := range docs {
			b = f.appendID(append(b, start...), query)
			b = f.appendID(append(b, afterQuery...), doc)
			b = append(appendGrade(append(b, afterDoc...), grades[doc]), end...)
		}
		return b, nil
	})
}

func (f Format) checkGrades(query string, docs []string, grades assay.Grades) error {
	if !f.holdsQuery(query) {
		return f.cannotHold(query)
	}
	for _, doc := range docs {
		if !f.holds(doc) {
			return f.cannotHold(doc)
		}
		if !isFinite(grades[doc]) {
			return fmt.Errorf("query %q gives %q the grade %v; grades must be finite", query, doc, grades[doc])
		}
	}
	return nil
}

func appendNestedGrades(b []byte, query string, docs []string, grades assay.Grades, appendGrade func([]byte, float64) []byte) []byte {
	b = append(appendJSONString(append(b, "  "...), query), ": {"...)
	for i, doc := range docs {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = appendGrade(append(appendJSONString(b, doc), ": "...), grades[doc])
	}
	return append(b, '}')
}
