package results

import "time"

// A Point is one line of a history file: the means of one evaluation.
type Point struct {
	Version   int                           `json:"version"`
	Created   time.Time                     `json:"created"`
	Commit    string                        `json:"commit,omitempty"`
	Inputs    []Input                       `json:"inputs"`
	Judgments string                        `json:"judgments"` // see Judgments.SHA256
	Means     map[string]map[string]float64 `json:"means"`     // by run, then measure
}

// Point returns the line that r adds to a history.
func (r *Results) Point() Point {
	p := Point{Version: Version, Created: r.Created, Commit: r.Commit, Inputs: r.Inputs, Means: map[string]map[string]float64{}}
	if r.Judgments != nil {
		p.Judgments = r.Judgments.SHA256
	}
	for _, run := range r.Runs {
		p.Means[run.Name] = run.Mean
	}
	return p
}
