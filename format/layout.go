package format

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/assay-eval/assay/internal/limit"
	"github.com/assay-eval/assay/internal/prose"
	"github.com/assay-eval/assay/internal/record"
)

// A layout describes text in TREC's manner: a record a line, with white space
// between its fields.
type layout struct {
	shape
	width     int
	bestFirst bool // the first line has the first rank
	tabs      bool // only tabs separate fields, which may hold spaces or be blank

	// The header, if there is one, and whatever is above it.
	skipped, skippedBytes int
}

// maxFields bounds the fields of a line that are looked at.
const maxFields = 64

// split cuts a line into dst's storage. Blank lines and comments have no fields.
// A plain line has just the layout's fields, with nothing to strip from them.
func (l *layout) split(dst [][]byte, line []byte) (fields [][]byte, plain bool) {
	fields = appendWords(dst[:0], line)
	if len(fields) == 0 || fields[0][0] == '#' {
		return fields[:0], false
	}
	plain = len(fields) == l.width
	if !plain || l.tabs && (l.doc != 2 || !isQ0(string(fields[1]))) {
		cells := appendCells(fields, line)[len(fields):]
		if l.prefersCells(cells, len(fields)) {
			fields, plain = append(fields[:0], cells...), false
		}
	}
	for i, field := range fields {
		if n := len(field); n > 0 && (field[0] == '"' || field[0] >= 0xc2 || field[n-1] >= 0x80) {
			fields[i] = strip(field)
			plain = plain && len(fields[i]) == n
		}
	}
	return fields, plain
}

// prefersCells reports whether to cut a line at its tabs alone, given the cells
// that that makes and the number of its words.
func (l *layout) prefersCells(cells [][]byte, words int) bool {
	if !l.tabs {
		return len(cells) == l.width && words > l.width
	}
	filled := 0
	for _, cell := range cells {
		filled += min(len(cell), 1)
	}
	// Spaces in an id must not stand in for a cell that is blank or missing.
	return len(cells) > 1 && (filled != l.width || words != l.width)
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func appendWords(words [][]byte, line []byte) [][]byte {
	for i := 0; i < len(line) && len(words) < maxFields; i++ {
		start := i
		for i < len(line) && (line[i] > ' ' || !isSpace(line[i])) {
			i++
		}
		if i > start {
			words = append(words, line[start:i])
		}
	}
	return words
}

func appendCells(cells [][]byte, line []byte) [][]byte {
	for n, more := 0, true; more && n < maxFields; n++ {
		var cell []byte
		cell, line, more = bytes.Cut(line, []byte{'\t'})
		cells = append(cells, bytes.TrimSpace(cell))
	}
	return cells
}

// strip removes the quotes that R and spreadsheets put around a field, and
// spaces from beyond ASCII.
func strip(field []byte) []byte {
	if n := len(field); n >= 2 && field[0] == '"' && field[n-1] == '"' {
		field = field[1 : n-1]
		if bytes.Contains(field, []byte(`""`)) {
			field = bytes.ReplaceAll(field, []byte(`""`), []byte(`"`))
		}
	}
	return bytes.TrimFunc(field, unicode.IsSpace)
}

// check says what is wrong with the fields of a line, other than its value.
func (l *layout) check(o Options, line int, fields [][]byte) error {
	if len(fields) != l.width && !l.toleratesWidth(fields) {
		remedy := "mend the line, or check that the file is whole"
		if len(fields) > l.width {
			remedy = "if an id has a space, put tabs between the fields or use CSV or JSON"
		}
		return o.errorf(line, "the line has %s, where %s; %s", prose.Count(len(fields), "field"), l.expected(), remedy)
	}
	switch query, doc := fields[l.query], fields[l.doc]; {
	case len(query) > limit.ID || len(doc) > limit.ID:
		return limit.LongID(o.Name, line)
	case len(query) == 0:
		return o.blankID(line, roleQuery)
	case len(doc) == 0:
		return o.blankID(line, roleDoc)
	}
	return nil
}

// toleratesWidth allows blank cells at the end of a line, and the remarks that
// trec_eval allows after a run's name, unless they show that an id with a space
// has pushed the numbers to the right.
func (l *layout) toleratesWidth(fields [][]byte) bool {
	if len(fields) < l.width {
		// The last line of CISI.REL lacks a column that is not read.
		return l.name == smartJudgments && l.value == absent && len(fields) > max(l.query, l.doc, l.judge)
	}
	extra := fields[l.width:]
	if len(bytes.Join(extra, nil)) == 0 || bytes.Equal(extra[0], []byte("#")) {
		return true
	}
	return l.tag != absent && (isQ0(string(fields[1])) || isZero(string(fields[1]))) &&
		!slices.ContainsFunc(fields[2:], func(f []byte) bool { return isQ0(string(f)) }) &&
		isNumber(string(fields[3])) && !isNumber(string(fields[l.tag]))
}

func (l *layout) expected() string {
	switch {
	case l.tag != absent:
		return "a TREC run has 6 (query, Q0, document, rank, score, name)"
	case l.name == "TREC judgments":
		return "TREC judgments have 4 (query, 0, document, grade)"
	}
	return fmt.Sprintf("the others have %d", l.width)
}

// A headLine is a line from the start of a file that is not blank or a comment.
type headLine struct {
	text   string
	number int
	end    int // the offset after it
	words  []string
}

// headLines returns the whole lines of head, the start of a file.
func headLines(head string) (lines []headLine) {
	const enough = 1000
	number, end := 0, 0
	for text := range strings.Lines(head) {
		number, end = number+1, end+len(text)
		isCut := end >= headSize-len("\ufeff") && !strings.HasSuffix(text, "\n")
		if isCut && len(lines) > 0 || len(lines) == enough {
			break
		}
		if words := texts(appendWords(nil, []byte(text))); len(words) > 0 && !strings.HasPrefix(strings.TrimSpace(text), "#") {
			lines = append(lines, headLine{text, number, end, words})
		}
	}
	return lines
}

func texts(fields [][]byte) []string {
	texts := make([]string, len(fields))
	for i, field := range fields {
		texts[i] = string(strip(field))
	}
	return texts
}

// isTREC reports whether a line starts like one of TREC's, however its fields
// are separated and whatever its ids hold.
func (l headLine) isTREC() bool {
	if len(l.words) < 4 || strings.ContainsAny(l.words[0], ",;|") && !isQ0(l.words[1]) && l.words[1] != "0" {
		return false
	}
	return isQ0(l.words[1]) || isNumber(l.words[1]) && !strings.ContainsAny(l.words[3], ",;|") || l.words[1] == "0" && isNumber(l.words[3])
}

// isHeader reports whether cells name a query and a document, and hold no number.
func isHeader(cells []string, spec columnSpec) bool {
	if slices.ContainsFunc(cells, isNumber) {
		return false
	}
	byName := columnSpec{}
	for r, columns := range spec {
		byName[r] = slices.DeleteFunc(slices.Clone(columns), isNumber)
	}
	return byName.find(cells, roleQuery) != nil && byName.find(cells, roleDoc) != nil
}

func most(lines []headLine, test func(headLine) bool) bool {
	passed := 0
	for _, l := range lines {
		if test(l) {
			passed++
		}
	}
	return 2*passed > len(lines)
}

// mayBeHeaders returns the first lines, up to one that looks like TREC's.
func mayBeHeaders(lines []headLine) []headLine {
	const depth = 20
	lines = lines[:min(len(lines), depth)]
	if i := slices.IndexFunc(lines, headLine.isTREC); i >= 0 {
		return lines[:i+1]
	}
	return lines
}

// isTable reports whether lines are a job for package record: they have a
// header or commas between their cells, where TREC has white space.
func isTable(lines []headLine, spec columnSpec, scale Scale) bool {
	isSeparator := func(r rune) bool { return strings.ContainsRune("\t,;|", r) }
	for _, l := range mayBeHeaders(lines) {
		if isHeader(strings.FieldsFunc(strings.TrimSpace(l.text), isSeparator), spec) {
			return true
		}
	}
	if most(lines, func(l headLine) bool { return strings.Contains(l.text, "\t") }) {
		first := strings.Split(strings.TrimSpace(lines[0].text), "\t")
		isValue := func(s string) bool { _, ok := scale.grade(strings.TrimSpace(s)); return ok || isNumber(s) }
		return len(lines) > 1 && len(first) > 2 && !lines[0].isTREC() && !slices.ContainsFunc(first[1:], isValue) && slices.ContainsFunc(lines[1].words, isValue)
	}
	return most(lines, func(l headLine) bool {
		hasDecimalComma := len(l.words) == 3 && isNumber(l.words[2]) && !strings.ContainsAny(l.words[0]+l.words[1], ",;|")
		return strings.ContainsFunc(l.text, isSeparator) && !l.isTREC() && !hasDecimalComma
	})
}

// layoutOf finds the layout of lines that are not a table.
func layoutOf(lines []headLine, want kind, spec columnSpec, o Options) (*layout, error) {
	for _, h := range mayBeHeaders(lines) {
		if isHeader(h.words, spec) && most(lines, func(l headLine) bool { return len(l.words) == len(h.words) }) {
			s, err := shapeOfHeader(h.words, want, spec)
			s.name = "columns with a header"
			return &layout{shape: s, width: len(h.words), skipped: h.number, skippedBytes: h.end}, o.locate(h.number, err)
		}
	}

	// Tabs alone separate the fields if they give a table that spaces do not.
	// CISI.REL has both, and so has a run whose scores were padded.
	rows, tabs := commonest(lines, func(l headLine) []string { return l.words }), false
	cells := commonest(lines, func(l headLine) []string { return texts(appendCells(nil, []byte(strings.TrimRight(l.text, "\r\n")))) })
	if width := len(cells[0]); width > 1 && 2*len(cells) > len(lines) {
		for width > 2 && cells.all(width-1, func(s string) bool { return s == "" }) {
			width--
		}
		isMixed := len(rows[0]) > max(width, 3) && most(lines, headLine.isTREC) &&
			(rows.all(2, isZero) && rows.all(3, isZero) || (rows.all(1, isQ0) || rows.all(1, isZero)) && !cells.all(1, isQ0) && !cells.all(1, isZero))
		if tabs = !isMixed && !cells.all(0, func(s string) bool { return s == "" }) && (len(rows) < len(lines) || !cells.hasGaps(width)); tabs {
			rows = cells
			for i := range rows {
				rows[i] = rows[i][:width]
			}
		}
	}
	s, err := shapeOfSample(rows, want, spec)
	l := &layout{shape: s, width: len(rows[0]), tabs: tabs, bestFirst: s.rank != absent && isFirstRank(rows[0][s.rank])}
	if s.tag != absent {
		l.width = max(s.tag, s.query, s.doc, s.value) + 1
	}
	if l.name == "" {
		l.name = fmt.Sprintf("%d columns with no header", l.width)
	}
	return l, o.locate(lines[0].number, err)
}

// hasGaps reports whether tabs were doubled to line the columns up.
func (rows sample) hasGaps(width int) bool {
	return slices.ContainsFunc(rows, func(row []string) bool { return slices.Contains(row[:width-1], "") })
}

// commonest cuts lines into fields, and returns those that have the commonest
// number of them, or of equally common numbers the first.
func commonest(lines []headLine, cut func(headLine) []string) sample {
	byWidth := map[int]sample{}
	var best sample
	for _, l := range lines {
		row := cut(l)
		rows := append(byWidth[len(row)], row)
		if byWidth[len(row)] = rows; len(rows) > len(best) {
			best = rows
		}
	}
	return best
}

// cellOf returns a field for [record.Cell.Float] to read.
func cellOf(field []byte) record.Cell { return record.Cell{Type: record.Text, Text: string(field)} }
