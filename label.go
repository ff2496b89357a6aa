package assay

import (
	"fmt"
	"strings"
)

// A Label is a named grade on the five-level scale for retrieval that feeds a
// language model, where a passage that is on topic and false does more harm
// than an unrelated one. Labels order from worst to best. The zero Label is no
// label at all.
type Label int

// The five labels.
const (
	AdjacentWrong Label = iota + 1 // on topic, but false; grade −2
	Irrelevant                     // unrelated; grade 0
	Background                     // context, no evidence; grade 0.5
	Supporting                     // useful evidence; grade 2
	Decisive                       // answers the query; grade 3
)

type labelInfo struct {
	name    string
	grade   float64
	meaning string
}

var labelInfos = [...]labelInfo{
	AdjacentWrong: {"adjacent_wrong", -2, "On topic, but false: a distractor"},
	Irrelevant:    {"irrelevant", 0, "Unrelated"},
	Background:    {"background", 0.5, "Context, no evidence"},
	Supporting:    {"supporting", 2, "Useful evidence"},
	Decisive:      {"decisive", 3, "Answers the query, or makes the answer possible"},
}

// Labels returns the five labels, best first.
func Labels() []Label {
	return []Label{Decisive, Supporting, Background, Irrelevant, AdjacentWrong}
}

var dropSeparators = strings.NewReplacer("_", "", "-", "", " ", "")

// ParseLabel returns the label with the given name. Any letter case will do,
// with "_", "-", a space or nothing between words.
func ParseLabel(name string) (Label, error) {
	word := dropSeparators.Replace(name)
	for _, l := range Labels() {
		if strings.EqualFold(word, dropSeparators.Replace(l.String())) {
			return l, nil
		}
	}
	return 0, fmt.Errorf("%q is not a label: use decisive, supporting, background, irrelevant or adjacent_wrong", name)
}

func (l Label) valid() bool { return AdjacentWrong <= l && l <= Decisive }

func (l Label) info() labelInfo {
	if !l.valid() {
		return labelInfo{name: fmt.Sprintf("Label(%d)", int(l))}
	}
	return labelInfos[l]
}

// String returns the label's name, such as "adjacent_wrong".
func (l Label) String() string { return l.info().name }

// Grade returns the number that the label stands for in [Grades].
func (l Label) Grade() float64 { return l.info().grade }

// Meaning says in a few words when a judge should give the label.
func (l Label) Meaning() string { return l.info().meaning }

// MarshalText returns the label's name.
func (l Label) MarshalText() ([]byte, error) {
	if !l.valid() {
		return nil, fmt.Errorf("%v is not one of the five labels", l)
	}
	return []byte(l.String()), nil
}

// UnmarshalText reads what [ParseLabel] reads.
func (l *Label) UnmarshalText(text []byte) error {
	parsed, err := ParseLabel(string(text))
	if err != nil {
		return err
	}
	*l = parsed
	return nil
}
