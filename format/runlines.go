package format

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/limit"
)

// A batch is a block of a run's lines and what was parsed from it.
type batch struct {
	text []byte
	err  error // its line counts from the start of the block

	hitList
	stretches []stretch
	lines     int
	tag       []byte
	fields    [][]byte

	// When streaming, the rankings of every stretch but the first and the last,
	// which may go on in the blocks around this one.
	inner rankings
}

// A stretch is adjacent hits of one query. It ends where the next begins.
type stretch struct {
	query []byte
	from  int
}

func (b *batch) bounds(i int) (from, to int) {
	if i+1 < len(b.stretches) {
		return b.stretches[i].from, b.stretches[i+1].from
	}
	return b.stretches[i].from, len(b.entries)
}

// readLines reads a run that has one hit a line, on every core.
func (rr *runReader) readLines(r io.Reader, l *layout) error {
	blocks, linesAbove := blockReader{src: r}, l.skipped
	take := func(b *batch) bool {
		ended := blocks.err != nil
		b.text, b.err = blocks.next(b.text)
		return !ended
	}
	return inOrder(take, func(b *batch) { rr.parseBatch(b, l) }, func(b *batch) error {
		if errors.Is(b.err, errLongLine) {
			return limit.LongLine(rr.Name, linesAbove+1)
		}
		if b.err != nil {
			if fault, ok := errors.AsType[*assay.InputError](b.err); ok && len(b.text) > 0 {
				fault.Line += linesAbove
			}
			return b.err
		}
		linesAbove += b.lines
		return rr.useBatch(b)
	})
}

func (rr *runReader) parseBatch(b *batch, l *layout) {
	b.reset()
	b.inner.reset()
	b.stretches, b.lines, b.tag = b.stretches[:0], 0, nil
	for at := 0; at < len(b.text) && b.err == nil; {
		end := at + bytes.IndexByte(b.text[at:], '\n')
		b.lines++
		var model template
		model, b.err = rr.parseLine(b, l, b.text[at:end+1])
		if at = end + 1; model.before != nil {
			at = b.parseAlike(at, model)
		}
	}
	for i := 1; i < len(b.stretches)-1 && !rr.gather; i++ {
		from, to := b.bounds(i)
		b.inner.add(rr, &b.hitList, from, to)
	}
}

func (rr *runReader) useBatch(b *batch) error {
	for i, s := range b.stretches {
		hits, err := hitsOf(rr, s.query)
		if err != nil {
			return err
		}
		if 0 < i && i <= len(b.inner.tallies) {
			rr.open = rr.open[:0]
			if err := rr.emit(rr.current.query, b.inner.at(i-1), b.inner.tallies[i-1]); err != nil {
				return err
			}
			continue
		}
		from, to := b.bounds(i)
		hits.addRange(&b.hitList, from, to)
	}
	if b.tag != nil {
		rr.summary.Tag, _, _ = strings.Cut(string(b.tag), " ") // a remark may follow it
	}
	return nil
}

// parseLine adds the hit on any line that a run may have, newline included. It
// returns the line's template if the line is plain enough to have one.
func (rr *runReader) parseLine(b *batch, l *layout, line []byte) (template, error) {
	var plain bool
	b.fields, plain = l.split(b.fields, line)
	fields := b.fields
	if len(fields) == 0 {
		return template{}, nil
	}
	if err := l.check(rr.Options, b.lines, fields); err != nil {
		return template{}, err
	}
	var value float64
	if l.value != absent {
		var err error
		if value, err = rr.parseValue(b.lines, fields[l.value]); err != nil {
			return template{}, err
		}
	}
	query := fields[l.query]
	if n := len(b.stretches); n == 0 || !bytes.Equal(b.stretches[n-1].query, query) {
		b.stretches = append(b.stretches, stretch{query, len(b.entries)})
	}
	addHit(&b.hitList, fields[l.doc], value)
	if l.tag != absent {
		b.tag = fields[l.tag]
	}

	between := l.value - l.doc - 1
	if !plain || l.query > l.doc || between < 0 || between > 1 || l.tag != absent && l.tag < l.value {
		return template{}, nil
	}
	offset := func(field []byte) int { return cap(line) - cap(field) }
	t := template{
		before:    line[:offset(fields[l.doc])],
		after:     line[offset(fields[l.value])+len(fields[l.value]):],
		separator: line[offset(fields[l.doc])+len(fields[l.doc])],
		hasRank:   between == 1,
	}
	if offset(query) == 0 {
		t.querySize = len(query)
	}
	return t, nil
}

// parseValue reads a score, distance or rank from a block.
func (rr *runReader) parseValue(line int, field []byte) (float64, error) {
	if n := len(field); cap(field) >= padding {
		if x, ok := (*window)(field[:padding]).number(0, uint(n)); ok {
			return x, nil
		}
	}
	return rr.valueOf(line, cellOf(field))
}
