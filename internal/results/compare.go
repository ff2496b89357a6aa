package results

import "github.com/assay-eval/assay/compare"

// A Comparison is one run held against another on one measure.
type Comparison struct {
	compare.Comparison
}

// A Preference is how often a run ranks the preferred document of a pair first.
type Preference struct {
	Run string `json:"run"`
}

// A Gate is the outcome of one condition that results must meet.
type Gate struct {
	Description string         `json:"description"`
	Measure     string         `json:"measure"`
	Value       compare.Number `json:"value"`
	Status      string         `json:"status"`
}
