package fuse

import (
	"math"

	"github.com/assay-eval/assay"
)

// fit returns the function that normalises the scores of r, which is not empty.
func (n Norm) fit(r assay.Ranking) func(score float64) float64 {
	best, worst := r[0].Score, r[len(r)-1].Score
	switch {
	case n == None:
		return func(s float64) float64 { return s }
	case best == worst && n == ZScore:
		return func(float64) float64 { return 0 }
	case best == worst:
		return func(float64) float64 { return 1 }
	}
	minMax := func(s float64) float64 { return (s - worst) / (best - worst) }
	if n != ZScore {
		return minMax
	}

	// Z-scores are the same on any scale, and on this one no square can overflow
	// or vanish.
	var mean, variance float64
	for _, hit := range r {
		mean += minMax(hit.Score)
	}
	mean /= float64(len(r))
	for _, hit := range r {
		d := minMax(hit.Score) - mean
		variance += float64(d * d) // the conversion forbids a fused multiply-add, which rounds otherwise
	}
	deviation := math.Sqrt(variance / float64(len(r)))
	return func(s float64) float64 { return (minMax(s) - mean) / deviation }
}
