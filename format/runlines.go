package format

import (
	"bytes"
	"errors"
	"io"
	"slices"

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
		if at = end + 1; model.before != nil && bytes.HasPrefix(b.text[at:], model.before) {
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
		rr.summary.Tag = string(b.tag)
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
	return template{
		before:    line[:offset(fields[l.doc])],
		after:     line[offset(fields[l.value])+len(fields[l.value]):],
		separator: line[offset(fields[l.doc])+len(fields[l.doc])],
		hasRank:   between == 1,
	}, nil
}

// A template is what a line has in common with the others of its query:
//
//	1037798 Q0 8760867 1 26.4812 bm25
//	└─before──┘                 └after┘
type template struct {
	before, after []byte
	separator     byte
	hasRank       bool
}

// A literal is text to look for, with its first 16 bytes ready as words.
type literal struct{ head, headMask, next, nextMask uint64 }

func literalOf(text []byte) literal {
	headMask, nextMask := firstBytes(len(text)), firstBytes(max(len(text)-8, 0))
	return literal{word(text, 0) & headMask, headMask, word(text, 8) & nextMask, nextMask}
}

func (l *literal) isAt(text []byte, at int) bool {
	text = text[at : at+16 : at+16]
	return (word(text, 0)&l.headMask^l.head)|(word(text, 8)&l.nextMask^l.next) == 0
}

// parseAlike adds the hits from b.text[at:] for as long as the lines fit the
// template, and returns the offset of the first that does not. It accepts only
// what parseLine accepts, and nearly all of a run's bytes pass through it.
func (b *batch) parseAlike(at int, t template) int {
	size := len(b.text)
	text := b.text[:size+padding]
	clear(text[size:])
	before, after := literalOf(t.before), literalOf(t.after)
	long := len(t.before) > 16 || len(t.after) > 16

	// Ids are copied a word at a time, and are shorter than their lines.
	used, entries := len(b.ids), b.entries
	ids := slices.Grow(b.ids, size-at+padding)
	ids = ids[:cap(ids)]

	for before.isAt(text, at) && (!long || bytes.HasPrefix(text[at:], t.before)) {
		p, end := at+len(t.before), used
		for n := 8; n == 8; p, end = p+n, end+n {
			w := word(text, p)
			putWord(ids, end, w)
			n = leadingIDBytes(w)
		}
		if text[p] != t.separator || uint(end-used-1) >= limit.ID {
			break
		}
		p++
		if t.hasRank {
			n := leadingDigits(word(text, p))
			if p += n; n == 0 || text[p] != t.separator {
				break
			}
			p++
		}
		for text[p] == ' ' {
			p++
		}
		value, p := scanDecimal(text, p)
		if p == 0 || !after.isAt(text, p) || long && !bytes.HasPrefix(text[p:], t.after) {
			break
		}
		entries = append(entries, entry{end, value})
		at, used = p+len(t.after), end
	}
	b.lines += len(entries) - len(b.entries)
	b.ids, b.entries = ids[:used], entries
	return at
}

// parseValue reads a score, distance or rank from a block.
func (rr *runReader) parseValue(line int, field []byte) (float64, error) {
	if n := len(field); n > 0 && cap(field) >= n+padding {
		if x, end := scanDecimal(field[:n+padding], 0); end == n {
			return x, nil
		}
	}
	return rr.valueOf(line, cellOf(field))
}
