package input

import (
	"errors"
	"strings"
	"testing"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/evidence"
)

// FuzzReadEvidence checks that a file gives lists that can be scored, or an
// error with its name.
func FuzzReadEvidence(f *testing.F) {
	f.Add(`[{"section_id": "a", "score": 1, "label": "decisive"}]`)
	f.Add(`{"q": [{"label": "decisive"}, {"label": "good"}], "r": []}`)
	f.Add("{\"query\": 1, \"label\": \"background\"}\n{\"query\": 2, \"results\": [\"supporting\"]}")
	f.Add("query,label\nq,irrelevant\n")
	f.Fuzz(func(t *testing.T, text string) {
		lists, err := ReadEvidence("-", Options{Stdin: strings.NewReader(text)})
		if err == nil {
			_, err = evidence.Evaluate(lists, evidence.Options{})
		}
		if _, placed := errors.AsType[*assay.InputError](err); err != nil && !placed {
			t.Error(err)
		}
	})
}
