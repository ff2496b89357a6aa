package stats

import (
	"cmp"
	"math"
	"slices"
)

// wilcoxonExactLimit is the most pairs that get the exact distribution. Its 2⁵⁰
// outcomes are still counted exactly in a float64.
const wilcoxonExactLimit = 50

// Wilcoxon is the signed-rank test. Zeros are dropped, and differences of equal
// size share the mean of their ranks. The statistic is W+, the sum of the ranks
// of the positive differences.
//
// Up to 50 pairs the p-value is exact for the ranks at hand, ties included.
// Above that it is the normal approximation, with the variance corrected for
// ties and no continuity correction.
func Wilcoxon(d []float64, alt Alternative) Result {
	if len(d) == 0 {
		return undefined(0)
	}
	d = nonZero(d)
	slices.SortFunc(d, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	ranks := doubledRanks(d)
	var positive, total, squares float64
	for i, rank := range ranks {
		r := float64(rank)
		total += r
		squares += r * r
		if d[i] > 0 {
			positive += r
		}
	}

	var above, below float64
	if len(d) <= wilcoxonExactLimit {
		chances := subsetSumChances(ranks)
		above, below = sum(chances[int(positive):]), sum(chances[:int(positive)+1])
	} else {
		z := (2*positive - total) / math.Sqrt(squares)
		above, below = normalAbove(z), normalAbove(-z)
	}
	return Result{N: len(d), Statistic: positive / 2, P: alt.pick(above, below), Direction: cmp.Compare(2*positive, total)}
}

// doubledRanks returns twice the mid-rank of each of d, which is in order of
// size. Doubling makes every mid-rank whole.
func doubledRanks(d []float64) []int {
	ranks := make([]int, 0, len(d))
	for start, end := 0, 0; start < len(d); start = end {
		for end < len(d) && math.Abs(d[end]) == math.Abs(d[start]) {
			end++
		}
		for range end - start {
			ranks = append(ranks, start+1+end)
		}
	}
	return ranks
}

// subsetSumChances returns, for each sum, the chance that a subset of ranks
// picked by coin tosses has it.
func subsetSumChances(ranks []int) []float64 {
	chances := []float64{1}
	for _, rank := range ranks {
		next := make([]float64, len(chances)+rank)
		for s, chance := range chances {
			next[s] += chance / 2
			next[s+rank] += chance / 2
		}
		chances = next
	}
	return chances
}
