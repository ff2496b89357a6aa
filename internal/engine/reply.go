package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/assay-eval/assay/internal/prose"
	"github.com/assay-eval/assay/internal/search"
)

// Paths say where things are in a JSON reply, as keys and list positions joined by
// dots. All but Hits start from a hit.
type Paths struct {
	Hits  string `yaml:"hits"` // by default the reply is the list
	ID    string `yaml:"id"`   // by default "id", or the hit itself if it is no object
	Score string `yaml:"score"`
	Title string `yaml:"title"` // by default "title"
	Text  string `yaml:"text"`  // by default "text"

	// HitsOptional is for the APIs that leave an empty list out.
	HitsOptional bool `yaml:"hits_optional"`

	fromSource bool // a hit is OpenSearch's, whose _source has the default title and text
}

var byteOrderMark = []byte("\uFEFF")

// decode checks that a reply is JSON. It builds no tree, so a reply costs little
// more memory than its own size.
func decode(body []byte, s *secrets) (gjson.Result, error) {
	switch body = bytes.TrimSpace(bytes.TrimPrefix(body, byteOrderMark)); {
	case len(body) == 0:
		return gjson.Result{}, &fault{msg: "the reply is empty, where JSON was expected", passing: true}
	case json.Valid(body): // unlike gjson's check, this one bounds the nesting
		return gjson.ParseBytes(body), nil
	case body[0] == '{' || body[0] == '[':
		return gjson.Result{}, &fault{msg: "the reply is not valid JSON, and may be cut short: " + s.quote(string(body)), passing: true}
	case body[0] == '<':
		return gjson.Result{}, fmt.Errorf("the reply is HTML or XML, not JSON: %s; check that this is the search API, and not a page or a login", s.quote(string(body)))
	}
	return gjson.Result{}, fmt.Errorf("the reply is not JSON: %s", s.quote(string(body)))
}

// find follows a path. A key may itself hold dots, and no other character has a
// meaning, so "@search.score" is found as it is written.
func find(v gjson.Result, path string) (found gjson.Result) {
	switch {
	case path == "" || path == ".":
		return v
	case v.IsObject():
		v.ForEach(func(key, member gjson.Result) bool {
			if rest, ok := strings.CutPrefix(path, key.Str); ok && key.Str != "" && (rest == "" || rest[0] == '.') {
				found = find(member, strings.TrimPrefix(rest, "."))
			}
			return !found.Exists()
		})
	case v.IsArray():
		position, rest, _ := strings.Cut(path, ".")
		if _, err := strconv.ParseUint(position, 10, 31); err == nil {
			found = find(v.Get(position), rest)
		}
	}
	return found
}

// read returns the first depth hits of a reply.
func (p Paths) read(v gjson.Result, depth int, s *secrets) ([]hit, error) {
	if err := complaint(v, s); err != nil {
		return nil, err
	}
	list := find(v, p.Hits)
	switch {
	case !list.Exists() && p.HitsOptional && v.IsObject(), list.Exists() && list.Type == gjson.Null:
		return nil, nil
	case !list.Exists():
		return nil, fmt.Errorf("the reply has no %q, but %s; mend hits, or set hits_optional: true if an empty list is left out", p.Hits, describe(v, s))
	case !list.IsArray():
		return nil, fmt.Errorf("the hits are not a list, but %s; set hits to the path of the list", describe(list, s))
	}
	var hits []hit
	var err error
	list.ForEach(func(_, item gjson.Result) bool {
		var h hit
		if h, err = p.readHit(item, s); err != nil {
			err = fmt.Errorf("hit %d %w", len(hits)+1, err)
		}
		hits = append(hits, h)
		return err == nil && len(hits) < depth
	})
	return hits, err
}

func (p Paths) readHit(item gjson.Result, s *secrets) (hit, error) {
	h, id, idPath := hit{score: math.NaN()}, item, cmp.Or(p.ID, "id")
	if item.IsObject() || item.IsArray() {
		id = find(item, idPath)
		h.text = p.readText(item)
	}
	if id.IsArray() && id.Get("#").Int() == 1 { // as Solr and Elasticsearch give stored fields
		id = id.Get("0")
	}
	switch id.Type {
	case gjson.String:
		h.id = id.Str
	case gjson.Number:
		h.id = id.Raw // a float would round a long one
	default:
		return h, fmt.Errorf("has no text or number at %q, and is %s; set id to the path of its id", idPath, describe(item, s))
	}
	if p.Score == "" {
		return h, nil
	}
	if score := find(item, p.Score); !score.Exists() || score.Type != gjson.Null {
		var err error
		if h.score, err = strconv.ParseFloat(score.String(), 64); err != nil {
			return h, fmt.Errorf("has no number at %q, and is %s; mend score, or leave it out", p.Score, describe(item, s))
		}
	}
	return h, nil
}

func (p Paths) readText(item gjson.Result) search.Text {
	var usual search.Text
	if p.fromSource {
		usual = sourceText(item)
	}
	at := func(path, usualPath, usualText string) string {
		if path == "" && p.fromSource {
			return usualText
		}
		return words(find(item, cmp.Or(path, usualPath)))
	}
	return search.Text{Title: at(p.Title, "title", usual.Title), Body: at(p.Text, "text", usual.Body)}
}

// words returns a value as text, with a line for each value of a list.
func words(v gjson.Result) string {
	if !v.IsArray() {
		return v.String()
	}
	var b strings.Builder
	v.ForEach(func(_, item gjson.Result) bool {
		b.WriteString(item.String() + "\n")
		return true
	})
	return strings.TrimSuffix(b.String(), "\n")
}

// describe says enough of a value for the user to mend a path.
func describe(v gjson.Result, s *secrets) string {
	var keys []string
	if v.IsObject() {
		v.ForEach(func(key, _ gjson.Result) bool {
			keys = append(keys, s.quote(key.Str))
			return len(keys) < 12
		})
	}
	if len(keys) == 0 {
		return s.quote(v.Raw)
	}
	return "an object with " + prose.Join(keys, "and")
}

// complaint finds the ways in which a reply with status 200 says that its hits are
// not all there: those of OpenSearch, Elasticsearch, Solr and GraphQL, and the
// usual "error".
func complaint(v gjson.Result, s *secrets) (err error) {
	if !v.IsObject() {
		return nil
	}
	v.ForEach(func(key, member gjson.Result) bool {
		switch key.Str {
		case "error", "errors":
			if !isBlank(member) {
				err = errors.New("the reply reports an error: " + s.quote(reason(member)))
			}
		case "timed_out":
			if member.Bool() {
				err = &fault{msg: "the search timed out on the server (timed_out), so its hits are not all there", passing: true}
			}
		case "_shards":
			err = shardFault(member, s)
		case "responseHeader":
			if member.Get("partialResults").Bool() {
				err = &fault{msg: "the server gave partial results (partialResults)", passing: true}
			}
		}
		return err == nil
	})
	return err
}

func isBlank(v gjson.Result) bool {
	if v.Type == gjson.JSON {
		return strings.Trim(v.Raw, "[]{} \t\r\n") == ""
	}
	return v.Type != gjson.True && v.Str == "" && v.Num == 0
}

// shardFault counts a shard that could not be reached, which "failed" may leave out.
func shardFault(shards gjson.Result, s *secrets) error {
	total, successful, failed := shards.Get("total"), shards.Get("successful"), shards.Get("failed").Int()
	if successful.Exists() {
		failed = max(failed, total.Int()-successful.Int())
	}
	switch {
	case failed > 0:
		msg := fmt.Sprintf("%d of %d shards failed", failed, total.Int())
		if why := shards.Get("failures.0.reason"); why.Exists() {
			msg += ": " + s.quote(reason(why))
		}
		return &fault{msg: msg, passing: true}
	case total.Exists() && total.Int() == 0:
		return errors.New("no shard was searched; check the name of the index")
	}
	return nil
}

// explain returns what the body of a failed request says.
func explain(body []byte) string {
	if !json.Valid(body) {
		return string(body)
	}
	return reason(gjson.ParseBytes(body))
}

// reason picks the sentence out of an error in JSON.
func reason(v gjson.Result) string {
	for _, path := range []string{"error", "errors", "0", "root_cause", "caused_by", "reason", "message", "msg", "detail"} {
		if inner := find(v, path); !isBlank(inner) && inner.Type != gjson.True {
			return reason(inner)
		}
	}
	return v.String()
}
