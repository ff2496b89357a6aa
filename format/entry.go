package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/limit"
	"github.com/assay-eval/assay/internal/prose"
	"github.com/assay-eval/assay/internal/record"
)

// An object is the part of a JSON object that says something about hits or
// ratings.
type object struct {
	line   int
	keys   []string // of the scalars
	values record.Row

	hasList bool
	listed  []row // from its list of documents or ratings
}

// entry reads an object that is one hit or rating, or that has a list of them.
// What an object says holds for everything in its list, which is how Quepid nests
// ratings in a pair, and OpenSearch and Elasticsearch nest documents in a query.
func (w *walker) entry(base row, add func(row) error) error {
	if c, _ := w.json.peek(); c != '{' {
		return w.json.unexpected(string(rune(c)), "an object")
	}
	obj, err := w.readObject(base)
	if err != nil {
		return err
	}
	sh, err := w.shapeOfObject(obj)
	if err != nil {
		return w.locate(obj.line, err)
	}
	cell, own := obj.values.Cell, base
	own.line = obj.line
	own.query = cmp.Or(base.query, jsonID(cell(sh.query)))
	own.doc = cmp.Or(base.doc, jsonID(cell(sh.doc)))
	own.judge = cmp.Or(cell(sh.judge).ID(), base.judge)

	if len(obj.listed) > 0 {
		for _, r := range obj.listed {
			r.query, r.doc, r.judge = cmp.Or(own.query, r.query), cmp.Or(own.doc, r.doc), cmp.Or(r.judge, own.judge)
			if err := add(r); err != nil {
				return err
			}
		}
		return nil
	}
	switch {
	case sh.value != absent:
		own.value, own.valueRole, own.isFirst = cell(sh.value), sh.valueRole, isFirstRank(cell(sh.rank).Text)
	case w.want == judgments && own.valueRole == "" && !w.spec.omits(roleGrade):
		own.valueRole = roleGrade // and blank
	}
	if w.want == judgments && obj.isWithheld() {
		own.value = record.Cell{}
	}
	if own.doc == "" && !obj.hasList && base.query != "" {
		return w.errorf(obj.line, "none of the keys %s is known as the document; name it with --columns doc=NAME", prose.Some(obj.keys))
	}
	return add(own)
}

func (w *walker) readObject(base row) (*object, error) {
	obj := &object{line: w.json.line}
	return obj, w.json.members(func(key string, first byte) error {
		switch {
		case !opens(first):
			if len(obj.keys) == limit.Columns {
				return limit.ManyColumns(w.Name, obj.line)
			}
			value, err := w.json.scalar()
			obj.keys, obj.values.Cells = append(obj.keys, key), append(obj.values.Cells, value)
			return err
		case w.isList(key) && base.doc == "":
			obj.hasList = true
			return w.documents(row{}, func(r row) error {
				obj.listed = append(obj.listed, r)
				return nil
			})
		}
		return w.json.skip()
	})
}

// isList reports whether key is a name for documents or ratings in the plural.
func (w *walker) isList(key string) bool {
	key = record.Key(key)
	return isListName(key) ||
		slices.ContainsFunc(w.spec[roleDoc], func(name string) bool { return record.Key(name) == key })
}

// isWithheld reports whether a judge in Quepid set the pair aside.
func (obj *object) isWithheld() bool {
	for i, key := range obj.keys {
		if (key == "unrateable" || key == "judge_later") && obj.values.Cells[i].Text == "true" {
			return true
		}
	}
	return false
}

// shapeOfObject finds the roles among an object's keys, any of which may be
// absent.
func (w *walker) shapeOfObject(obj *object) (*shape, error) {
	const remembered = 1000
	signature := strings.Join(obj.keys, "\x00")
	if obj.hasList {
		signature += "\x00[]"
	}
	if sh := w.shapes[signature]; sh != nil && len(obj.keys) > max(sh.query, sh.doc, sh.value) {
		return sh, nil
	}
	spec := w.spec
	if obj.hasList {
		spec = spec.withIDAsQuery(obj.keys)
	}
	f := &finder{spec: spec, header: obj.keys}
	sh := newShape(f.optional(roleQuery), f.optional(roleDoc))
	if w.want == aRun {
		sh = f.order(sh)
	} else if sh.judge = f.optional(roleJudge); !spec.omits(roleGrade) {
		// A grade named by --columns is not to be swapped for another.
		if spec[roleGrade] == nil || spec.named(obj.keys, roleGrade) != nil {
			sh = sh.with(roleGrade, f.optional(roleGrade))
		}
	}
	if len(w.shapes) == 0 || len(w.shapes) == remembered {
		w.shapes = map[string]*shape{}
	}
	w.shapes[signature] = &sh
	return &sh, f.err
}
