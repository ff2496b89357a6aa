package dashboard

import (
	"slices"
	"strings"

	"github.com/assay-eval/assay/internal/prose"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
)

// The most comparisons that are plotted for one measure, and that get a panel.
const (
	mostPlotted = 120
	mostPanels  = 40
)

// A comparison is the section on how the systems differ.
type comparison struct {
	Method           string
	Test, Correction term
	Forests          []forest
	Panels           []panel
	WithoutPanel     int
	Preference       term
}

// A forest plots differences with their intervals on one axis.
type forest struct {
	Measure       term
	Heading       string // of the first column
	Level         string
	Ticks         []tick
	Rows          []forestRow
	LeftOut       int
	Better, Worse int
}

type forestRow struct {
	*results.Comparison
	Name, Against  string
	Span           span
	P, Words, Tone string
}

func newComparison(r *results.Results, cited *sources) *comparison {
	if len(r.Comparisons) == 0 && len(r.Preferences) == 0 {
		return nil
	}
	section := &comparison{}
	if len(r.Preferences) > 0 {
		section.Preference = cited.method(preferenceMethod)
	}
	if len(r.Comparisons) == 0 {
		return section
	}
	first := leading(r)
	section.Method = report.Method(r)
	section.Test, section.Correction = cited.test(first[0].Test), cited.correction(first[0].Correction)
	for rest := r.Comparisons; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(c results.Comparison) bool { return c.Measure != rest[0].Measure })
		if n < 0 {
			n = len(rest)
		}
		f := newForest(rest[:min(n, mostPlotted)], cited.measure(rest[0].Measure))
		f.LeftOut = n - len(f.Rows)
		section.Forests, rest = append(section.Forests, f), rest[n:]
	}
	shown := first[:min(len(first), mostPanels)]
	section.Panels, section.WithoutPanel = newPanels(r, shown, cited), len(first)-len(shown)
	return section
}

// newForest takes comparisons on one measure: of several runs, or of one run's classes.
func newForest(all []results.Comparison, measure term) forest {
	f := forest{Measure: measure, Heading: "System", Level: prose.Level(all[0].Alpha)}
	values := []float64{0}
	for _, c := range all {
		values = append(values, c.Delta, c.Interval.Low, c.Interval.High)
	}
	a := fit(values...)
	f.Ticks = a.ticks(a.x)
	oneBaseline := !slices.ContainsFunc(all, func(c results.Comparison) bool { return c.Baseline != all[0].Baseline })
	for i := range all {
		c := &all[i]
		row := forestRow{
			Comparison: c,
			Name:       c.Run,
			Span:       a.span(c.Interval.Low, c.Delta, c.Interval.High),
			P:          pValue(float64(c.PAdjusted), c.Alpha),
			Words:      strings.ReplaceAll(string(c.Verdict), "_", " "),
			Tone:       tones[c.Verdict],
		}
		row.Span.Mark = new(a.x(0))
		switch {
		case c.Class != "":
			f.Heading, row.Name = "Class", c.Class
		case oneBaseline:
			f.Heading = "Against " + c.Baseline
		default:
			row.Against = c.Baseline
		}
		switch row.Tone {
		case "good":
			f.Better++
		case "bad":
			f.Worse++
		}
		f.Rows = append(f.Rows, row)
	}
	return f
}

// pValue is prose.PValue for a column that is headed "p".
func pValue(p, alpha float64) string {
	return strings.TrimPrefix(strings.TrimPrefix(prose.PValue(p, alpha), "p "), "= ")
}
