package matrix

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/limit"
	"github.com/assay-eval/assay/internal/prose"
	"github.com/assay-eval/assay/internal/record"
)

// readTable reads a table that has a column for each number of a vector, or one
// column of lists.
func (r *reader) readTable() (*Matrix, error) {
	options := record.Options{Name: r.file.Name, Known: r.knownNames(), Warn: r.options.Warn}
	rows, err := r.file.Records(options)
	if err == nil && rows.Format() == record.OneColumn && rows.Columns() == nil {
		rows, err = record.NewGrid(splitAtSpaces(rows), rows.Format(), options)
	}
	if err != nil {
		return nil, err
	}
	names, ahead, err := r.readHeader(rows)
	if err != nil {
		return nil, err
	}
	var first record.Row
	if len(ahead) > 0 {
		first = ahead[0]
	}
	t := &table{reader: r, names: names}
	if err := t.chooseColumns(&first); err != nil {
		return nil, err
	}
	for i := range ahead {
		if err := t.add(&ahead[i]); err != nil {
			return nil, err
		}
	}
	for row, err := range record.All(rows) {
		if err == nil {
			err = t.add(row)
		}
		if err != nil {
			return nil, err
		}
	}
	return t.finish()
}

// knownNames returns the names that a header is likely to have.
func (r *reader) knownNames() []string {
	known := slices.Concat(idNames, vectorNames, labelNames)
	for _, name := range append([]string{r.part, r.options.IDColumn}, r.options.Drop...) {
		if _, err := strconv.Atoi(name); err != nil && name != "" {
			known = append(known, name)
		}
	}
	return known
}

// splitAtSpaces cuts lines into cells at white space, as numpy.savetxt and GloVe
// separate them.
func splitAtSpaces(lines record.Reader) record.Source {
	return func(row *record.Row) (record.Remark, error) {
		line, err := lines.Next()
		if err != nil {
			return record.Data, err
		}
		row.Line, row.Cells = line.Line, row.Cells[:0]
		if len(line.Cells) > 1 || line.Cell(0).IsList() {
			row.Cells = append(row.Cells, line.Cells...)
			return record.Data, nil
		}
		for word := range strings.FieldsSeq(line.Cell(0).Text) {
			if len(row.Cells) == limit.Columns {
				break // and so too wide to be a vector
			}
			row.Cells = append(row.Cells, record.Cell{Type: record.Text, Text: word})
		}
		return record.Data, nil
	}
}

// readHeader returns the columns' names, or nil, and the first rows of data. It
// knows two headers that package record takes for data: one with no rows under
// it, and the 0,1,2… that pandas writes for columns with no names.
func (r *reader) readHeader(rows record.Reader) (names []string, ahead []record.Row, err error) {
	for len(ahead) < 2 {
		row, err := rows.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, nil, err
		}
		cells := slices.Clone(row.Cells)
		for i := range cells {
			cells[i].Numbers = slices.Clone(cells[i].Numbers)
		}
		ahead = append(ahead, record.Row{Line: row.Line, Cells: cells})
	}
	names = rows.Columns()
	if len(names) > 0 && !slices.ContainsFunc(names, isWord) {
		return nil, nil, r.errorf("the first row holds %q, which is not a finite number; mend or delete the row", names[0])
	}
	if names != nil || len(ahead) == 0 || !r.isHeader(ahead) {
		return names, ahead, nil
	}
	for _, c := range ahead[0].Cells {
		names = append(names, c.Text)
	}
	return names, ahead[1:], nil
}

// isHeader reports whether the first of a table's first one or two rows names its
// columns. A short row that counts from 0 may as well be a vector, so it is a
// header only if the next row looks different, and either way there is a warning.
func (r *reader) isHeader(rows []record.Row) bool {
	const surelyHeader = 8 // columns that count from 0
	first, next := &rows[0], &rows[len(rows)-1]
	counted, named, overFraction := 0, false, false
	for i, c := range first.Cells {
		_, err := next.Cell(i).Float()
		switch {
		case c.Text == strconv.Itoa(counted):
			counted++
			overFraction = overFraction || err == nil && strings.ContainsAny(next.Cell(i).Text, ".,")
		case isNumber(c) || c.IsList():
			return false
		default:
			named = named || err == nil || i == 0 && c.Blank() || record.Find(r.knownNames(), c.Text) >= 0
		}
	}
	switch {
	case counted == 0:
		return len(rows) == 1 && len(first.Cells) > 1
	case counted >= surelyHeader, named && counted > 1:
		return true
	case counted > 2 && overFraction:
		r.warnf("the first row, which counts from 0, is read as a header; if it is a vector, put a header above it")
		return true
	case counted == 2 && overFraction:
		r.warnf("the first row, which counts from 0, is read as a vector; if it is a header, delete it or name the columns")
	}
	return false
}

// isWord reports whether a name is anything but NaN or infinity, which package
// record takes for words above a column of numbers.
func isWord(name string) bool {
	v, err := strconv.ParseFloat(name, 64)
	return err != nil || !math.IsNaN(v) && !math.IsInf(v, 0)
}

func isNumber(c record.Cell) bool {
	_, err := c.Float()
	return err == nil
}

// A table gathers vectors from rows.
type table struct {
	*reader
	names []string // of the file's columns, or nil

	id      int   // the column of ids, or -1
	list    int   // the column of lists, or -1
	numbers []int // the columns of numbers, when there is none of lists
	columns int   // how many the file had when these were chosen

	rows   builder
	vector []float32 // the latest
	ids    []string
}

func (t *table) add(row *record.Row) error {
	width := len(t.vector)
	read := t.readNumbers
	if t.list >= 0 {
		read = t.readList
	}
	if err := read(row); err != nil {
		return err
	}
	if t.rows.count > 0 && len(t.vector) != width {
		return t.errorAt(row, "the vector has %s, and those before it %d; give every vector the same width", prose.Count(len(t.vector), "number"), width)
	}
	t.rows.add(t.vector)
	if t.id < 0 {
		return nil
	}
	id := row.Cell(t.id).ID()
	if len(id) > limit.ID {
		return limit.LongID(t.file.Name, row.Line)
	}
	t.ids = append(t.ids, strings.Clone(id)) // which would otherwise hold its whole line in memory
	return nil
}

func (t *table) readList(row *record.Row) (err error) {
	cell := row.Cell(t.list)
	if cell.IsList() {
		t.vector, err = cell.AppendFloats(t.vector[:0])
	}
	if tooWide, ok := errors.AsType[*assay.InputError](err); ok {
		return t.errorAt(row, "%s", tooWide.Msg)
	}
	switch {
	case err != nil:
		return t.errorAt(row, "%s: %s", t.describe(t.list), withRemedy(err, "give each row one flat list of numbers, in full"))
	case !cell.IsList() || len(t.vector) == 0:
		return t.errorAt(row, "%s has no vector in this row; give it a list of numbers, or delete the row", t.describe(t.list))
	case len(t.vector) > limit.VectorWidth:
		return limit.WideVector(t.file.Name, row.Line)
	}
	return nil
}

func (t *table) readNumbers(row *record.Row) error {
	if len(row.Cells) > t.columns {
		return t.errorAt(row, "the row has %s, and those before it %d; give every vector the same width", prose.Count(len(row.Cells), "column"), t.columns)
	}
	t.vector = t.vector[:0]
	for _, i := range t.numbers {
		v, err := row.Cell(i).Float()
		switch {
		case err != nil && row.Cell(i).Blank():
			return t.errorAt(row, "%s has no number in this row; fill it in, or leave the column out with %s", t.describe(i), t.dropFlag(i))
		case err != nil:
			return t.errorAt(row, "%s: %s", t.describe(i), withRemedy(err, "mend it, or leave the column out with "+t.dropFlag(i)))
		case overflows(v):
			return t.errorAt(row, "%s: %g is too large for float32; scale the vectors down", t.describe(i), v)
		}
		t.vector = append(t.vector, float32(v))
	}
	return nil
}

// withRemedy returns an error's text with a remedy, unless it has its own.
func withRemedy(err error, remedy string) string {
	if strings.Contains(err.Error(), "; ") {
		return err.Error()
	}
	return err.Error() + "; " + remedy
}

func (t *table) finish() (*Matrix, error) {
	m := t.rows.matrix(max(len(t.vector), len(t.numbers)))
	m.IDs = t.ids
	if t.names != nil {
		for _, i := range t.numbers {
			m.names = append(m.names, t.names[i])
		}
	}
	if t.isBareLists() {
		return m, t.dropColumns(m)
	}
	return m, nil
}

// isBareLists reports whether each row is a list and nothing else, so that the
// columns a user counts are the places in it.
func (t *table) isBareLists() bool { return t.names == nil && t.columns == 1 && t.list == 0 }

func (t *table) errorAt(row *record.Row, format string, args ...any) error {
	err := t.errorf(format, args...)
	err.Line = row.Line
	return err
}

func (t *table) describe(column int) string {
	if t.names == nil || t.names[column] == "" {
		return fmt.Sprintf("column %d", column+1)
	}
	return fmt.Sprintf("column %q", prose.Clip(t.names[column], 80))
}

// dropFlag returns the flag that drops a column.
func (t *table) dropFlag(column int) string {
	switch {
	case t.names == nil || t.names[column] == "":
		return fmt.Sprintf("--drop %d", column+1)
	case strings.ContainsAny(t.names[column], " \t'()"):
		return fmt.Sprintf("--drop %q", t.names[column])
	}
	return "--drop " + t.names[column]
}
