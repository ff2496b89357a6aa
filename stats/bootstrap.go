package stats

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// A Bootstrap holds the mean differences of samples drawn with replacement, from
// which come a test and an interval. Both are too bold below about 50 pairs.
type Bootstrap struct {
	d          []float64
	resampling Resampling
	means      []float64 // in order; nil when d does not vary
}

// NewBootstrap resamples d.
func NewBootstrap(d []float64, r Resampling) *Bootstrap {
	b := &Bootstrap{d: slices.Clone(d), resampling: r}
	if isConstant(d) {
		return b
	}
	b.means = make([]float64, r.count())
	r.batches(func(start int, batch []float64, rng *rand.PCG) {
		for i := range batch {
			b.means[start+i] = resampledSum(d, rng) / float64(len(d))
		}
	})
	slices.Sort(b.means)
	return b
}

// resampledSum takes two draws from each random word.
func resampledSum(d []float64, rng *rand.PCG) float64 {
	var first, second float64
	for range len(d) / 2 {
		i, rest := draw(rng.Uint64(), len(d))
		j, _ := draw(rest, len(d))
		first += d[i]
		second += d[j]
	}
	if len(d)%2 == 1 {
		i, _ := draw(rng.Uint64(), len(d))
		first += d[i]
	}
	return first + second
}

// Test is the shifted bootstrap test: it moves the resampled means to centre on
// zero, and asks how often they are as extreme as the mean difference, which is
// the statistic. It is undefined where [TTest] is.
func (b *Bootstrap) Test(alt Alternative) Result {
	if b.means == nil {
		return withoutSpread(b.d)
	}
	mean := MeanDifference(b.d)
	shifted := make([]float64, len(b.means))
	for i, m := range b.means {
		shifted[i] = m - mean
	}
	hits := alt.extremes(shifted, mean, 2*slack(b.d)/float64(len(b.d)))
	return Result{N: len(b.d), Statistic: mean, P: b.resampling.estimate(hits), Direction: cmp.Compare(mean, 0)}
}

// Interval returns the percentile interval of the mean difference at level
// 1 − alpha. It needs two differences.
func (b *Bootstrap) Interval(alpha float64) (low, high float64) {
	switch {
	case len(b.d) < 2 || !isChance(alpha):
		return math.NaN(), math.NaN()
	case b.means == nil:
		return b.d[0], b.d[0]
	}
	return quantile(b.means, alpha/2), quantile(b.means, 1-alpha/2)
}

// quantile interpolates between the two nearest of the sorted values.
func quantile(sorted []float64, q float64) float64 {
	whole, fraction := math.Modf(q * float64(len(sorted)-1))
	i := int(whole)
	return sorted[i] + fraction*(sorted[min(i+1, len(sorted)-1)]-sorted[i])
}
