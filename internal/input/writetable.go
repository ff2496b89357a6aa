package input

import (
	"fmt"
	"io"
	"iter"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/assay-eval/assay/internal/prose"
)

// WriteXLSX writes a workbook of one table. A value is a string, an int, a float64
// or nil. Strings are stored as text, so none becomes a formula or a number.
func WriteXLSX(w io.Writer, columns []string, rows iter.Seq[[]any]) error {
	book := excelize.NewFile()
	defer book.Close()
	sheet, err := book.NewStreamWriter("Sheet1")
	if err != nil {
		return err
	}
	if err := sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	written := 0
	add := func(row []any) error {
		if written++; written > excelize.TotalRows {
			return fmt.Errorf("a spreadsheet holds at most %s; write CSV or Parquet", prose.Count(excelize.TotalRows, "row"))
		}
		cells, err := xlsxValues(row)
		if err != nil {
			return err
		}
		return sheet.SetRow("A"+strconv.Itoa(written), cells)
	}
	header := make([]any, len(columns))
	for i, name := range columns {
		header[i] = name
	}
	if err := add(header); err != nil {
		return err
	}
	for row := range rows {
		if err := add(row); err != nil {
			return err
		}
	}
	if err := sheet.Flush(); err != nil {
		return err
	}
	return book.Write(w)
}

// xlsxValues refuses or respells what excelize would silently change.
func xlsxValues(row []any) ([]any, error) {
	row = slices.Clone(row)
	for i, value := range row {
		switch v := value.(type) {
		case string:
			text := escapeXLSX(v)
			if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
				return nil, fmt.Errorf("%q is longer than the %s that a spreadsheet's cell holds; write CSV or Parquet",
					prose.Clip(v, 40), prose.Count(excelize.TotalCellChars, "character"))
			}
			row[i] = text
		case float64:
			if math.IsInf(v, 0) || math.IsNaN(v) {
				row[i] = fmt.Sprint(v)
			}
		}
	}
	return row, nil
}

// escapeXLSX is the inverse of [unescapeXLSX].
func escapeXLSX(s string) string {
	var b strings.Builder
	for i, r := range s {
		isControl := r < ' ' && r != '\t' && r != '\n' || r == 0xfffe || r == 0xffff
		if isControl || r == '_' && strings.HasPrefix(s[i:], "_x") {
			fmt.Fprintf(&b, "_x%04X_", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// WriteParquet writes a table of the values that [WriteXLSX] takes. A column has
// the type of its value in the first row, which for nil is string.
func WriteParquet(w io.Writer, columns []string, rows iter.Seq[[]any]) error {
	var out *parquet.Writer
	var kinds []parquet.Kind
	batch := make([]parquet.Row, 1)
	for row := range rows {
		if out == nil {
			out, kinds = newParquetWriter(w, columns, row)
		}
		batch[0] = batch[0][:0]
		for i, value := range row {
			if n, ok := value.(int); ok && kinds[i] == parquet.Double {
				value = float64(n)
			}
			v, defined := parquet.ValueOf(value), 1
			if v.IsNull() {
				defined = 0
			} else if v.Kind() != kinds[i] {
				return fmt.Errorf("the column %q has values of two types, such as %v; write CSV or JSON Lines", columns[i], value)
			}
			batch[0] = append(batch[0], v.Level(0, defined, i))
		}
		if _, err := out.WriteRows(batch); err != nil {
			return err
		}
	}
	if out == nil {
		out, _ = newParquetWriter(w, columns, make([]any, len(columns)))
	}
	return out.Close()
}

// newParquetWriter takes its schema from a struct, since the library sorts the
// columns of any other by name.
func newParquetWriter(w io.Writer, columns []string, first []any) (*parquet.Writer, []parquet.Kind) {
	var fields []reflect.StructField
	var kinds []parquet.Kind
	for i, name := range columns {
		sample := first[i]
		if sample == nil {
			sample = ""
		}
		fields = append(fields, reflect.StructField{
			Name: "Column" + strconv.Itoa(i),
			Type: reflect.PointerTo(reflect.TypeOf(sample)),
			Tag:  reflect.StructTag("parquet:" + strconv.Quote(name)),
		})
		kinds = append(kinds, parquet.ValueOf(sample).Kind())
	}
	schema := parquet.SchemaOf(reflect.New(reflect.StructOf(fields)).Interface())
	return parquet.NewWriter(w, schema, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1<<20)), kinds
}
