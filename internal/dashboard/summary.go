package dashboard

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/compare"
	"github.com/assay-eval/assay/internal/prose"
	"github.com/assay-eval/assay/internal/report"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/measure"
	"github.com/assay-eval/assay/stats"
)

// A summary is the first screen.
type summary struct {
	Headline    string
	Tone        string
	Sentences   []sentence
	More        int // sentences left to the comparison
	GateSummary string

	Measures []term
	Rows     []scoreRow
	Live     bool // a run has a latency
	Level    string
	Interval term
	Latency  term
	Against  string // what the marks are against
}

type sentence struct{ Text, Outlook, Tone string }

type scoreRow struct {
	*results.Run
	Method term
	Cells  []scoreCell
}

type scoreCell struct {
	Text, Interval string
	Best           bool
	Tone           string // of a significant difference from the baseline
}

// tones are the classes that the style sheet has for verdicts.
var tones = map[compare.Verdict]string{compare.Better: "good", compare.Worse: "bad"}

func newSummary(r *results.Results, cited *sources) *summary {
	s := &summary{GateSummary: report.GateSummary(r)}
	s.Headline, s.Tone = headline(r)

	const mostSentences = 4
	news := leading(r)
	for i := range r.Comparisons {
		if c := &r.Comparisons[i]; c.Verdict == compare.Worse && c.Measure != r.Comparisons[0].Measure {
			news = append(news, c)
		}
	}
	if len(news) > mostSentences {
		slices.SortStableFunc(news, func(a, b *results.Comparison) int { return cmp.Compare(urgency(a), urgency(b)) })
		news, s.More = news[:mostSentences], len(news)-mostSentences
	}
	for _, c := range news {
		s.Sentences = append(s.Sentences, sentence{report.Sentence(c), report.Outlook(c), tones[c.Verdict]})
	}
	if len(r.Runs) > 0 {
		s.addScores(r, cited)
	}
	return s
}

// urgency puts bad news first, and no news last.
func urgency(c *results.Comparison) int {
	return slices.Index([]compare.Verdict{compare.Worse, compare.Better, compare.NoWorse, compare.Undecided}, c.Verdict)
}

// leading returns the comparisons on the first measure.
func leading(r *results.Results) []*results.Comparison {
	var first []*results.Comparison
	for i := range r.Comparisons {
		if c := &r.Comparisons[i]; c.Measure == r.Comparisons[0].Measure {
			first = append(first, c)
		}
	}
	return first
}

// headline answers the question in a sentence.
func headline(r *results.Results) (text, tone string) {
	first := leading(r)
	switch {
	case len(first) == 1:
		return report.Claim(first[0]) + " on " + first[0].Measure, tones[first[0].Verdict]
	case len(first) > 1:
		return manyVerdicts(first)
	case len(r.Runs) > 0 && len(r.Measures) > 0:
		name := r.Measures[0]
		best := byScore(r.Runs, name)[0]
		if len(r.Runs) > 1 {
			return fmt.Sprintf("%s has the best %s of %s: %s", best.Name, name, prose.Count(len(r.Runs), "run"), prose.Figure(best.Mean[name])), ""
		}
		return fmt.Sprintf("%s scores %s on %s", best.Name, prose.Figure(best.Mean[name]), name), ""
	case len(r.Vectors) > 0:
		v := r.Vectors[0]
		return fmt.Sprintf("%s of the synthetic rows are realistic, and they reach %s of the real ones", percent(v.Precision), percent(v.Recall)), ""
	}
	return "There are no judgments yet: " + prose.Count(r.ToJudge, "pair") + " to judge with assay judge", ""
}

func manyVerdicts(all []*results.Comparison) (text, tone string) {
	baseline := all[0].Baseline
	if all[0].Earlier {
		baseline = "before"
	} else if slices.ContainsFunc(all, func(c *results.Comparison) bool { return c.Baseline != baseline }) {
		decided := slices.DeleteFunc(slices.Clone(all), func(c *results.Comparison) bool { return tones[c.Verdict] == "" })
		return fmt.Sprintf("%s of %s differ significantly on %s", prose.Int(len(decided)), prose.Count(len(all), "pair"), all[0].Measure), ""
	}
	var parts []string
	for _, verdict := range []compare.Verdict{compare.Better, compare.Worse, compare.NoWorse} {
		var names []string
		for _, c := range all {
			if c.Verdict == verdict {
				names = append(names, c.Run)
			}
		}
		if len(names) > 0 {
			parts = append(parts, subject(names)+" "+strings.ReplaceAll(string(verdict), "_", " "))
			tone = cmp.Or(tones[verdict], tone)
		}
	}
	if len(parts) == 0 {
		return fmt.Sprintf("No system differs significantly from %s on %s", baseline, all[0].Measure), ""
	}
	return fmt.Sprintf("%s than %s on %s", prose.Join(parts, "and"), baseline, all[0].Measure), tone
}

// subject returns "a is", "a and b are" or "7 systems are".
func subject(names []string) string {
	switch {
	case len(names) == 1:
		return names[0] + " is"
	case len(names) > 3:
		return prose.Count(len(names), "system") + " are"
	}
	return prose.Join(names, "and") + " are"
}

func (s *summary) addScores(r *results.Results, cited *sources) {
	alpha := compare.DefaultAlpha
	if len(r.Comparisons) > 0 {
		alpha, s.Against = r.Comparisons[0].Alpha, r.Comparisons[0].Baseline
		if r.Comparisons[0].Earlier {
			s.Against = "before"
		}
	}
	s.Level, s.Interval = prose.Level(alpha), cited.method(intervalMethod)
	means := make([]map[string]float64, len(r.Runs))
	for i := range r.Runs {
		run := &r.Runs[i]
		means[i] = run.Mean
		s.Rows = append(s.Rows, scoreRow{Run: run, Method: cited.method(run.Method)})
		if run.Latency != nil {
			s.Live, s.Latency = true, cited.method(latencyMethod)
		}
	}
	for _, name := range r.Measures {
		s.Measures = append(s.Measures, cited.measure(name))
		column := report.ColumnOf(name)
		best := column.Best(means)
		for i, row := range s.Rows {
			mean := column.Value(row.Mean)
			cell := scoreCell{Text: strconv.FormatFloat(mean, 'f', column.Decimals, 64), Best: len(means) > 1 && mean == best}
			if low, high := meanInterval(row.Run, name, alpha); !math.IsNaN(low + high) {
				cell.Interval = fmt.Sprintf("±%.3f", (high-low)/2)
			}
			if c := report.AgainstBaseline(r, row.Name, name); c != nil {
				cell.Tone = tones[c.Verdict]
			}
			s.Rows[i].Cells = append(row.Cells, cell)
		}
	}
}

// meanInterval is NaN for a measure whose figure is not an arithmetic mean.
func meanInterval(run *results.Run, name string, alpha float64) (low, high float64) {
	if m, err := measure.Parse(name); err == nil && m.Aggregation() != measure.Arithmetic {
		return math.NaN(), math.NaN()
	}
	values := make([]float64, 0, len(run.PerQuery))
	for _, query := range slices.Sorted(maps.Keys(run.PerQuery)) {
		values = append(values, run.PerQuery[query][name])
	}
	return stats.TInterval(values, alpha)
}

// byScore returns the runs, best first.
func byScore(runs []results.Run, name string) []results.Run {
	sign := -1.0
	if report.ColumnOf(name).LowerIsBetter {
		sign = 1
	}
	return slices.SortedStableFunc(slices.Values(runs), func(a, b results.Run) int {
		return cmp.Compare(sign*a.Mean[name], sign*b.Mean[name])
	})
}

// byInterest returns the runs as they are when a chart can tell all of them apart,
// and otherwise the first and then the rest best first.
func byInterest(r *results.Results) []results.Run {
	if len(r.Runs) <= paletteSize || len(r.Measures) == 0 {
		return r.Runs
	}
	return slices.Concat(r.Runs[:1], byScore(r.Runs[1:], r.Measures[0]))
}

func runPalette(r *results.Results) palette {
	var names []string
	for _, run := range byInterest(r) {
		names = append(names, run.Name)
	}
	return newPalette(names)
}
