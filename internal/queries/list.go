package queries

import (
	"cmp"
	"io"
	"strings"

	"github.com/assay-eval/assay/internal/record"
)

// isPlainList reports whether head starts a file of one query a line, in which
// commas and quotes are the queries' own. With no header and no tabs, it takes an
// id before the separator on every line to make a table.
func isPlainList(head string, o Options) bool {
	if record.IsJSON(head) {
		return false
	}
	if i := strings.LastIndexByte(head, '\n'); i > 0 {
		head = head[:i]
	}
	trial := o.Record()
	trial.Warn = nil
	rows, err := record.NewCollection(strings.NewReader(head), trial)
	if err != nil { // such as a quote left open
		first := record.FirstLine(head)
		cells := strings.FieldsFunc(first, func(r rune) bool { return strings.ContainsRune(",;\t|", r) })
		return len(cells) == 0 || record.Find(trial.Known, cells[0]) < 0 && (len(cells) == 1 || !looksLikeID(cells[0]))
	}
	header, chosen := rows.Columns(), chosenColumns(o.Columns)["query_text"]
	switch rows.Format() {
	case record.OneColumn:
		// A first line such as "title" is likelier a query than a header.
		return record.Find(header, "query", "queries", "query_text", "question", "questions", "text", "search_term", chosen) < 0
	case record.CSV, record.Semicolons, record.Bars:
		return header == nil && chosen == "" && !startWithIDs(rows)
	}
	return false
}

func startWithIDs(rows record.Reader) bool {
	for row, err := range record.All(rows) {
		if err != nil {
			break
		}
		if !looksLikeID(row.Cells[0].Text) {
			return false
		}
	}
	return true
}

// A lineReader gives each line as a row of one cell.
type lineReader struct {
	lines *record.Lines
	row   record.Row
}

func (r *lineReader) Columns() []string { return nil }
func (r *lineReader) Format() string    { return "one query a line" }

func (r *lineReader) Next() (*record.Row, error) {
	for line, ok := r.lines.Next(); ok; line, ok = r.lines.Next() {
		if strings.TrimSpace(line) != "" && !record.IsComment(line) {
			r.row = record.Row{Line: r.lines.Number(), Cells: append(r.row.Cells[:0], record.Cell{Type: record.Text, Text: line})}
			return &r.row, nil
		}
	}
	return nil, cmp.Or(r.lines.Err(), io.EOF)
}
