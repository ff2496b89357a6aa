package judge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/corpus"
	"github.com/assay-eval/assay/internal/escape"
	"github.com/assay-eval/assay/internal/input"
	"github.com/assay-eval/assay/internal/prose"
	"github.com/assay-eval/assay/internal/search"
	"github.com/assay-eval/assay/pool"
)

// A Sheet is a pool to be judged in a spreadsheet. Once its label column is
// filled in, in whole or in part, it is a file of judgments like any other.
type Sheet struct {
	Pairs []pool.Pair
	Scale Scale

	queries map[string]string      // nil leaves the column out
	texts   map[string]search.Text // likewise
}

// maxCell is the most characters of a text that go in a cell. Spreadsheets hold
// 32,767, counting some characters twice.
const maxCell = 16_000

// AddQueries gives the sheet a column of the queries' text.
func (s *Sheet) AddQueries(queries []assay.Query) (warnings []string) {
	s.queries = queryTexts(queries)
	return lacking("query", "the file of queries", s.Pairs, s.queries, func(p pool.Pair) string { return p.Query })
}

// AddTexts gives the sheet columns of the documents' titles and text. It streams
// the corpus and keeps only what is pooled.
func (s *Sheet) AddTexts(ctx context.Context, source corpus.Source, o input.Options) (warnings []string, err error) {
	wanted := map[string]bool{}
	for _, p := range s.Pairs {
		wanted[p.Doc] = true
	}
	s.texts = map[string]search.Text{}
	for doc, err := range source.Documents(ctx, o) {
		if err != nil {
			return nil, err
		}
		if wanted[doc.ID] {
			s.texts[doc.ID] = doc.Text()
		}
	}
	return lacking("document", "the corpus", s.Pairs, s.texts, func(p pool.Pair) string { return p.Doc }), nil
}

// lacking returns a warning if any pair's id is not among those known.
func lacking[T any](noun, where string, pairs []pool.Pair, known map[string]T, id func(pool.Pair) string) []string {
	var missing []string
	seen := map[string]bool{}
	for _, p := range pairs {
		if _, ok := known[id(p)]; !ok && !seen[id(p)] {
			seen[id(p)] = true
			missing = append(missing, id(p))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s lacks %s: %s; check that the ids are the same in both", where, prose.Count(len(missing), noun), prose.Some(missing))}
}

type column struct {
	name  string
	width float64 // in characters
	value func(pool.Pair) string
}

func (s *Sheet) columns() []column {
	columns := []column{
		{"query_id", 10, func(p pool.Pair) string { return p.Query }},
		{"doc_id", 14, func(p pool.Pair) string { return p.Doc }},
	}
	if s.queries != nil {
		columns = append(columns, column{"query", 30, func(p pool.Pair) string { return prose.Clip(s.queries[p.Query], maxCell) }})
	}
	if s.texts != nil {
		columns = append(columns,
			column{"title", 26, func(p pool.Pair) string { return prose.Clip(s.texts[p.Doc].Title, maxCell) }},
			column{"text", 80, func(p pool.Pair) string { return prose.Clip(s.texts[p.Doc].Body, maxCell) }})
	}
	blank := func(pool.Pair) string { return "" }
	return append(columns, column{"label", 16, blank}, column{"note", 30, blank})
}

// WriteCSV writes the sheet with the given separator between cells.
func (s *Sheet) WriteCSV(w io.Writer, separator rune) error {
	out := csv.NewWriter(w)
	out.Comma = separator
	columns := s.columns()
	rows := [][]string{names(columns)}
	for _, p := range s.Pairs {
		row := make([]string, len(columns))
		for i, c := range columns {
			row[i] = escape.Cell(c.value(p))
		}
		rows = append(rows, row)
	}
	return out.WriteAll(rows)
}

func names(columns []column) []string {
	header := make([]string, len(columns))
	for i, c := range columns {
		header[i] = c.name
	}
	return header
}

// WriteXLSX writes the sheet as a workbook, with the text wrapped for reading
// and a list of the labels to pick from.
func (s *Sheet) WriteXLSX(w io.Writer) error {
	columns := s.columns()
	var plain bytes.Buffer
	err := input.WriteXLSX(&plain, names(columns), func(yield func([]any) bool) {
		for _, p := range s.Pairs {
			row := make([]any, len(columns))
			for i, c := range columns {
				if text := c.value(p); text != "" {
					row[i] = text
				}
			}
			if !yield(row) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	book, err := excelize.OpenReader(&plain)
	if err != nil {
		return err
	}
	defer book.Close()
	if err := s.dress(book, columns); err != nil {
		return err
	}
	return book.Write(w)
}

func (s *Sheet) dress(book *excelize.File, columns []column) error {
	sheet := book.GetSheetName(0)
	const asText = 49 // the built-in number format that leaves what is typed alone
	body, err := book.NewStyle(&excelize.Style{NumFmt: asText, Alignment: &excelize.Alignment{WrapText: true, Vertical: "top"}})
	if err != nil {
		return err
	}
	heading, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return err
	}
	for i, c := range columns {
		letter := string(rune('A' + i))
		err = cmp.Or(err, book.SetColWidth(sheet, letter, letter, c.width), book.SetColStyle(sheet, letter, body))
		if c.name == "label" {
			err = cmp.Or(err, s.offerLabels(book, fmt.Sprintf("%s2:%[1]s%d", letter, len(s.Pairs)+2)))
		}
	}
	return cmp.Or(err, book.SetRowStyle(sheet, 1, 1, heading))
}

// offerLabels gives the cells a list of the labels, and their meanings as a tip.
// A scale too long for a spreadsheet's list is typed instead.
func (s *Sheet) offerLabels(book *excelize.File, cells string) error {
	var labels, meanings []string
	for _, c := range s.Scale {
		labels = append(labels, c.Name)
		meanings = append(meanings, c.Name+": "+c.Meaning)
	}
	rule := excelize.NewDataValidation(true)
	rule.Sqref = cells
	rule.SetInput("Labels", prose.Clip(strings.Join(meanings, "\n"), excelize.MaxFieldLength))
	if rule.SetDropList(labels) == nil {
		rule.SetError(excelize.DataValidationErrorStyleStop, "Not a label", "Pick one from the list.")
	}
	return book.AddDataValidation(book.GetSheetName(0), rule)
}
