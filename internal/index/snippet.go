package index

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Snippet is a short passage of a document, on one line.
type Snippet struct {
	Text    string   `json:"snippet"`
	Matches [][2]int `json:"matches"` // where the query's words start and end in Text, in bytes
}

// Marked returns the text with before and after around each match.
func (s Snippet) Marked(before, after string) string {
	var b strings.Builder
	done := 0
	for _, m := range s.Matches {
		b.WriteString(s.Text[done:m[0]] + before + s.Text[m[0]:m[1]] + after)
		done = m[1]
	}
	return b.String() + s.Text[done:]
}

// These bytes surround a match. UTF-8 has neither, so no document can forge one.
const matchStart, matchEnd = "\xfe", "\xff"

// highlight returns the text of the prose field that has most of the shares, with
// its matches marked, or "" if there is none. The title is shown anyway, and so
// is passed over.
//
// FTS5's snippet() is not used, as it takes time quadratic in the matches.
func (ix *Index) highlight(ctx context.Context, rowid int, shares []Share) (string, error) {
	column, best := -1, -1.0
	var phrases []string
	first, end := ix.span(proseTable)
	for i, field := range ix.fields[first:end] {
		var sum float64
		var words []string
		for _, s := range shares {
			if s.Field == field.Name && field.Name != "title" {
				sum, words = sum+s.Score, append(words, quote(s.Word))
			}
		}
		if len(words) > 0 && sum > best {
			column, best, phrases = i, sum, words
		}
	}
	if column < 0 {
		return "", nil
	}
	var marked string
	err := ix.each(ctx, `SELECT highlight(prose, ?, ?, ?) FROM prose WHERE prose MATCH ? AND rowid = ?`,
		[]any{column, matchStart, matchEnd, strings.Join(phrases, " OR "), rowid}, []any{&marked}, func() error { return nil })
	return marked, err
}

const (
	snippetWords = 16
	snippetLead  = 3   // words before the first match
	snippetBytes = 400 // for text that has few spaces
)

// cut returns the passage of marked text that has the most different matches.
func cut(marked string) Snippet {
	words := strings.Fields(marked)
	start, most := 0, 0
	for i, w := range words {
		if !strings.Contains(w, matchStart) {
			continue
		}
		from := max(0, min(i-snippetLead, len(words)-snippetWords))
		if n := countMatches(words[from:min(from+snippetWords, len(words))]); n > most {
			start, most = from, n
		}
	}
	end := min(start+snippetWords, len(words))
	text := strings.Join(words[start:end], " ")
	clippedStart, clippedEnd := start > 0, end < len(words)
	if len(text) > snippetBytes {
		from := runeStart(text, max(0, strings.Index(text, matchStart)-snippetBytes/4))
		to := runeStart(text, from+snippetBytes)
		clippedStart, clippedEnd = clippedStart || from > 0, clippedEnd || to < len(text)
		text = text[from:to]
	}
	if clippedStart {
		text = "… " + text
	}
	s := unmark(text)
	if clippedEnd {
		s.Text += " …"
	}
	return s
}

func countMatches(words []string) int {
	var seen []string
	for _, w := range words {
		if _, rest, found := strings.Cut(w, matchStart); found {
			match, _, _ := strings.Cut(rest, matchEnd)
			if !slices.ContainsFunc(seen, func(s string) bool { return strings.EqualFold(s, match) }) {
				seen = append(seen, match)
			}
		}
	}
	return len(seen)
}

// runeStart returns the first offset from i on at which s can be cut.
func runeStart(s string, i int) int {
	for i < len(s) && !utf8.RuneStart(s[i]) {
		i++
	}
	return min(i, len(s))
}

// unmark turns marks into offsets. The last match may have lost its end.
func unmark(marked string) Snippet {
	pieces := strings.Split(marked, matchStart)
	s := Snippet{Text: pieces[0], Matches: [][2]int{}}
	for _, piece := range pieces[1:] {
		match, rest, _ := strings.Cut(piece, matchEnd)
		s.Matches = append(s.Matches, [2]int{len(s.Text), len(s.Text) + len(match)})
		s.Text += match + rest
	}
	return s
}
