package judge

import (
	"maps"
	"math"
	"net/http"
	"slices"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/store"
	"github.com/assay-eval/assay/stats"
)

// A progressView is the state of the work for all judges together.
type progressView struct {
	Census
	Audit      bool
	Scale      Scale
	Judges     []tally
	Agreements []agreement
}

// filesJudge stands for the model that made the judgment files.
const filesJudge = "judgment files"

// A tally counts one judge's labels.
type tally struct {
	Judge  string
	Model  bool
	Labels int
	Given  []int // for each label of the scale
}

// An agreement is Cohen's kappa between two judges.
type agreement struct {
	A, B             string
	Pairs            int
	Same             int // pairs with equal grades
	Defined          bool
	Kappa, Low, High float64
}

// Rough reports whether there are too few pairs for the interval, which is a
// large-sample one, or for a verdict.
func (a agreement) Rough() bool { return a.Pairs < 30 }

// OnTarget reports whether kappa reaches the usual target.
func (a agreement) OnTarget() bool { return a.Kappa >= 0.8 }

func (s *Server) progressPage(_ *http.Request, v *view) error {
	d := s.desk
	p := progressView{Census: d.census(), Audit: d.cfg.Audit > 0, Scale: d.cfg.Scale}
	byJudge := d.ledger.ByJudge()
	if len(d.cfg.ModelFiles) > 0 {
		byJudge[filesJudge] = d.cfg.ModelFiles
	}
	judges := slices.Sorted(maps.Keys(byJudge))
	for i, judge := range judges {
		t := tally{Judge: judge, Model: d.kinds[judge] == store.Model || judge == filesJudge, Given: make([]int, len(p.Scale))}
		for _, grades := range byJudge[judge] {
			for _, grade := range grades {
				t.Labels++
				if at := slices.IndexFunc(p.Scale, func(c Choice) bool { return c.Grade == grade }); at >= 0 {
					t.Given[at]++
				}
			}
		}
		p.Judges = append(p.Judges, t)
		for _, other := range judges[i+1:] {
			if a := agree(byJudge[judge], byJudge[other]); a.Pairs > 0 {
				a.A, a.B = judge, other
				p.Agreements = append(p.Agreements, a)
			}
		}
	}
	v.Template, v.Tab, v.Title, v.Body = "progress", "progress", "Progress", p
	return nil
}

func agree(a, b assay.Judgments) agreement {
	var both [][2]float64
	var grades []float64
	for query, docs := range a {
		for doc, x := range docs {
			if y, ok := b[query][doc]; ok {
				both = append(both, [2]float64{x, y})
				grades = append(grades, x, y)
			}
		}
	}
	if len(both) == 0 {
		return agreement{}
	}
	slices.Sort(grades)
	grades = slices.Compact(grades)
	confusion := stats.NewConfusion(len(grades))
	for _, g := range both {
		confusion[slices.Index(grades, g[0])][slices.Index(grades, g[1])]++
	}
	n, same := confusion.Count()
	kappa := confusion.Kappa(stats.Unweighted)
	low, high := kappa.Interval(0.05)
	return agreement{Pairs: n, Same: same, Defined: !math.IsNaN(kappa.Value), Kappa: kappa.Value, Low: low, High: high}
}
