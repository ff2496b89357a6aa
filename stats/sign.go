package stats

import (
	"cmp"
	"math"
)

// SignTest is the exact binomial test of whether differences above zero are as
// likely as those below. The statistic is the count above, and N is the sum of
// the two counts: ties take no part.
//
// Given the counts of queries that went from wrong to right and from right to
// wrong, it is also the exact form of McNemar's test.
func SignTest(above, below int, alt Alternative) Result {
	n := above + below
	return Result{
		N:         n,
		Statistic: float64(above),
		P:         alt.pick(coinAtMost(below, n), coinAtMost(above, n)),
		Direction: cmp.Compare(above, below),
	}
}

// McNemarChiSquared is the large-sample form of [SignTest], with the continuity
// correction: the statistic is max(0, |above − below| − 1)² / (above + below).
func McNemarChiSquared(above, below int, alt Alternative) Result {
	n := above + below
	if n == 0 {
		return Result{P: 1}
	}
	lead, spread := float64(above-below), math.Sqrt(float64(n))
	corrected := max(0, math.Abs(lead)-1)
	return Result{
		N:         n,
		Statistic: corrected * corrected / float64(n),
		P:         alt.pick(normalAbove((lead-1)/spread), normalAbove((-lead-1)/spread)),
		Direction: cmp.Compare(above, below),
	}
}
