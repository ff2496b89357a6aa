package measure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-eval/assay"
)

// A nearMiss is two ids that do not match but were probably meant to: they
// differ only in the ways that spreadsheets and number types change an id.
type nearMiss struct{ ranked, judged string }

// looseID returns id without what a near miss ignores.
func looseID(id string) string {
	id = strings.TrimSuffix(strings.TrimSpace(id), ".0")
	for len(id) > 1 && id[0] == '0' {
		id = id[1:]
	}
	return id
}

func (n nearMiss) String() string {
	a, b := strings.TrimSpace(n.ranked), strings.TrimSpace(n.judged)
	cause := "leading zeros"
	switch {
	case a == b:
		cause = "spaces"
	case strings.EqualFold(a, b):
		cause = "letter case"
	case strings.HasSuffix(a, ".0") != strings.HasSuffix(b, ".0"):
		cause = `a spreadsheet's ".0"`
	}
	return fmt.Sprintf("%q in the run and %q in the judgments differ only by %s; ids are compared as text, so write them the same way in both",
		n.ranked, n.judged, cause)
}

// findNearMiss looks for an unjudged hit that is nearly the id of a judged
// document which r lacks. It reads only the top of r, where a fault in the ids
// shows first and matters most.
func findNearMiss(r assay.Ranking, grades assay.Grades) nearMiss {
	var top [10]string
	hits := r.Top(len(top))
	for i, h := range hits {
		top[i] = looseID(h.Doc)
	}
	var found nearMiss
	for doc := range grades {
		loose := looseID(doc)
		for i, h := range hits {
			if len(top[i]) != len(loose) || !strings.EqualFold(top[i], loose) {
				continue
			}
			_, judged := grades[h.Doc]
			if judged || slices.ContainsFunc(r, func(h assay.Hit) bool { return h.Doc == doc }) {
				continue
			}
			if found.judged == "" || doc < found.judged { // the same pair whatever the map's order
				found = nearMiss{strings.Clone(h.Doc), doc}
			}
		}
	}
	return found
}

// findNearQuery returns the first of ranked that is nearly one of judged.
func findNearQuery(ranked, judged []string) (nearMiss, bool) {
	if len(ranked) == 0 {
		return nearMiss{}, false
	}
	byLooseID := make(map[string]string, len(judged))
	for _, id := range judged {
		byLooseID[strings.ToLower(looseID(id))] = id
	}
	for _, id := range ranked {
		if twin, ok := byLooseID[strings.ToLower(looseID(id))]; ok {
			return nearMiss{id, twin}, true
		}
	}
	return nearMiss{}, false
}
