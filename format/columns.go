package format

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/prose"
	"github.com/assay-eval/assay/internal/record"
)

// A role is what a column holds.
type role string

const (
	roleQuery    role = "query"
	roleDoc      role = "doc"
	roleGrade    role = "grade"
	roleJudge    role = "judge"
	roleScore    role = "score"
	roleDistance role = "distance"
	roleRank     role = "rank"
)

// usualNames holds the names that each role goes by, as [record.Key] gives them.
// An earlier group wins over a later one. Two names of one group are ambiguous.
var usualNames = map[role][]string{
	roleQuery: {
		"queryid qid topicid questionid queryno querynum topicno qryid",
		"query querytext",
		"topic question searchterm searchquery searchterms querystring keyword keywords",
	},
	roleDoc: {
		"docid documentid docno corpusid did",
		"pid passageid productid itemid sectionid articleid pageid resultid chunkid sku asin",
		listNames,
		"id",
		"doc document",
		"url uri",
		"passage product item result",
	},
	roleGrade: {
		"grade rating relevance rel label judgment judgement relevancy escilabel relevancelabel relevancegrade relevancescore " +
			"relevant isrelevant grades labels",
		"gain qrel",
		"score scores",
	},
	roleJudge: {
		"judge judgeid assessor assessorid annotator annotatorid rater raterid useremail",
		"labeler labeller reviewer worker workerid judgedby ratedby",
		"user userid username",
	},
	roleScore:    {"score scores", "similarity sim rsv relevancescore"},
	roleDistance: {"distance distances"},
	roleRank:     {"rank", "position pos"},
}

// listNames are names for all the documents or ratings of a query.
const listNames = "docids documentids corpusids ids docs documents hits results ranking retrieved retrievedids retrieveddocs " +
	"ratings judgments judgements relevantdocs relevantids relevantdocids relevantdocuments expectedids positives"

func isListName(name string) bool {
	return slices.Contains(strings.Fields(listNames), record.Key(name))
}

// none is the column that --columns gives for a role that no column has.
const none = "none"

// absent is the index of a column that is not there.
const absent = -1

// A columnSpec is [Options.Columns]: the names or positions given for each role.
type columnSpec map[role][]string

func parseColumns(text string) (columnSpec, error) {
	// The last four are roles in files of queries, which share the flag.
	roles := []string{"query", "doc", "grade", "judge", "score", "distance", "rank", "query_id", "query_text", "class", "answer"}
	spec := columnSpec{}
	for part := range strings.SplitSeq(text, ",") {
		name, column, _ := strings.Cut(part, "=")
		name, column = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(column)
		switch {
		case name == "" && column == "":
			continue
		case column == "":
			return nil, fmt.Errorf("cannot read %q in --columns; write ROLE=COLUMN, as in query=topic,doc=url,grade=3", strings.TrimSpace(part))
		case !slices.Contains(roles, name):
			return nil, fmt.Errorf("%q in --columns is not a role; %s", name, prose.Suggest(name, roles[:7]))
		}
		spec[role(name)] = append(spec[role(name)], column)
	}
	return spec, nil
}

// position returns the index of the column that spec gives for r by number.
func (spec columnSpec) position(r role) int {
	for _, column := range spec[r] {
		if n, err := strconv.Atoi(column); err == nil && n > 0 {
			return n - 1
		}
	}
	return absent
}

func (spec columnSpec) omits(r role) bool { return slices.Contains(spec[r], none) }

// knownNames lists every name that tells a header from other rows.
func (spec columnSpec) knownNames() (names []string) {
	for r, groups := range usualNames {
		for _, group := range groups {
			names = append(names, strings.Fields(group)...)
		}
		for _, column := range spec[r] {
			if _, err := strconv.Atoi(column); err != nil && column != none {
				names = append(names, column)
			}
		}
	}
	return names
}

// named returns the columns of header that spec gives for r. A name counts
// before a position, since a header may be "0,1,2".
func (spec columnSpec) named(header []string, r role) (found []int) {
	for _, column := range spec[r] {
		i := record.Find(header, column)
		if n, err := strconv.Atoi(column); i == absent && err == nil && 0 < n && n <= len(header) {
			i = n - 1
		}
		if i != absent && !slices.Contains(found, i) {
			found = append(found, i)
		}
	}
	return found
}

// find returns the columns of header that could hold r: those that spec gives,
// or else those with the best of its usual names.
func (spec columnSpec) find(header []string, r role) []int {
	if found := spec.named(header, r); found != nil || spec.omits(r) {
		return found
	}
	keys := make([]string, len(header))
	for i, name := range header {
		keys[i] = record.Key(name)
	}
	for other, columns := range spec {
		for _, column := range columns {
			if i := record.Find(header, column); i != absent && usualNames[other] != nil && !sharesColumns(r, other) {
				keys[i] = "" // it has another role
			}
		}
	}
	for _, group := range usualNames[r] {
		var found []int
		for name := range strings.FieldsSeq(group) {
			for i, key := range keys {
				if key == name {
					found = append(found, i)
				}
			}
		}
		if found != nil {
			slices.Sort(found)
			return found
		}
	}
	return nil
}

// withIDAsQuery returns the spec for a record that lists a query's documents,
// where a bare "id" is the query's.
func (spec columnSpec) withIDAsQuery(header []string) columnSpec {
	if spec.named(header, roleQuery) != nil || record.Find(header, "id") == absent ||
		record.Find(header, strings.Fields(usualNames[roleQuery][0])...) != absent {
		return spec
	}
	spec = maps.Clone(spec)
	spec[roleQuery] = []string{"id"}
	return spec
}

// sharesColumns is true of a role in judgments and a role in runs, which may have
// one name, such as "score", in the two files that a command reads.
func sharesColumns(a, b role) bool { return (a == roleGrade) != (b == roleGrade) }

// A kind is what the caller wants a file to be.
type kind string

const (
	aRun      kind = "a run"
	judgments kind = "judgments"
)

// A shape says which column of a table holds what.
type shape struct {
	name       string // of the format, when the shape alone tells it
	query, doc int
	value      int  // the grade, or what orders the hits
	valueRole  role // empty when value is absent
	judge      int
	rank       int   // beside a score, which it does not override
	tag        int   // the name of the run
	judges     []int // when each judge has a column of grades, in place of value
	docLists   bool  // the column of documents has a name in the plural
	warning    string
}

func newShape(query, doc int) shape {
	return shape{query: query, doc: doc, value: absent, judge: absent, rank: absent, tag: absent}
}

func (s shape) with(r role, column int) shape {
	s.valueRole, s.value = r, column
	return s
}

// ungraded is the warning for judgments that have only queries and documents.
const ungraded = "there are no grades, so every listed document is taken as relevant, with grade 1; confirm that with --columns grade=none"

// A finder looks for roles in a header, and keeps its first error.
type finder struct {
	spec   columnSpec
	header []string
	err    error
}

func (f *finder) failf(format string, args ...any) {
	if f.err == nil {
		f.err = fmt.Errorf(format, args...)
	}
}

func (f *finder) optional(r role) int {
	found := f.spec.find(f.header, r)
	if len(found) == 0 {
		return absent
	}
	// Several given for one role are its names in different files.
	if len(found) > 1 && f.spec.named(f.header, r) == nil {
		a, b := f.header[found[0]], f.header[found[1]]
		f.failf("both %s and %s could be the %s; choose one, as in --columns %s=%s", quote(a), quote(b), r, r, a)
	}
	return found[0]
}

func (f *finder) missing(r role) {
	if given := f.spec[r]; given != nil && !f.spec.omits(r) {
		f.failf("there is no column %s, which --columns gives as the %s; %s", quote(given[0]), r, prose.Suggest(given[0], f.header[:min(len(f.header), 20)]))
	}
	f.failf("none of the columns %s is known as the %s; name it with --columns %s=NAME", prose.Some(f.header), r, r)
}

// shapeOfHeader finds the roles among named columns. Its error has no position.
func shapeOfHeader(header []string, want kind, spec columnSpec) (shape, error) {
	f := &finder{spec: spec, header: header}
	s := newShape(f.optional(roleQuery), f.optional(roleDoc))
	if s.query == absent {
		f.missing(roleQuery)
	}
	if s.doc == absent || s.doc == s.query {
		f.missing(roleDoc)
	}
	s.docLists = s.doc != absent && isListName(header[s.doc])
	if want == aRun {
		s = f.order(s)
	} else {
		s = f.grades(s)
	}
	return s, f.err
}

// orderRoles are the roles that can order a run, the strongest first.
var orderRoles = []role{roleScore, roleDistance, roleRank}

func (f *finder) order(s shape) shape {
	for _, r := range orderRoles {
		if f.spec.named(f.header, r) != nil {
			return s.with(r, f.optional(r))
		}
	}
	for _, r := range orderRoles {
		if f.spec[r] != nil && !f.spec.omits(r) {
			s.warning = fmt.Sprintf("there is no column %s, which --columns gives as the %s; check the name", quote(f.spec[r][0]), r)
		}
	}
	for _, r := range orderRoles {
		if column := f.optional(r); column != absent {
			if ranks := f.spec.find(f.header, roleRank); ranks != nil && r != roleRank {
				s.rank = ranks[0]
			}
			return s.with(r, column)
		}
	}
	if grades := f.spec.find(f.header, roleGrade); grades != nil && !f.spec.omits(roleScore) {
		f.failf("this has the column %s and no score or rank, so it looks like judgments, not a run; "+
			"check the order of the arguments, or take the hits as listed with --columns score=none", quote(f.header[grades[0]]))
	}
	return s
}

func (f *finder) grades(s shape) shape {
	s.judge = f.optional(roleJudge)
	given := f.spec.named(f.header, roleGrade)
	if f.spec[roleJudge] != nil && !f.spec.omits(roleJudge) && f.spec.named(f.header, roleJudge) == nil {
		f.missing(roleJudge)
	}
	if f.spec.omits(roleGrade) {
		return s
	}
	for _, name := range f.spec[roleGrade] {
		if one := (columnSpec{roleGrade: {name}}); one.named(f.header, roleGrade) == nil {
			f.spec = one
			f.missing(roleGrade)
		}
	}
	if len(given) > 1 {
		s.judges, s.valueRole = given, roleGrade
		return s
	}
	s = s.with(roleGrade, f.optional(roleGrade))
	isScore := s.value != absent && given == nil && strings.HasPrefix(record.Key(f.header[s.value]), "score")
	if (isScore || s.value == absent) && f.spec.find(f.header, roleRank) != nil {
		f.failf("this has ranks and no grades, so it looks like a run, not judgments; " +
			"check the order of the arguments, or name the grades with --columns grade=NAME")
	}
	if s.value == absent {
		s.valueRole = ""
	}
	return s
}
