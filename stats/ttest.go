package stats

import (
	"cmp"
	"math"
)

// TTest is the paired t-test. The statistic is the mean difference over its
// standard error.
//
// Differences that are all zero give p = 1. Otherwise the test is undefined
// unless they vary, for it has no spread to measure the mean against.
func TTest(d []float64, alt Alternative) Result {
	n := len(d)
	if isConstant(d) {
		return withoutSpread(d)
	}
	t := MeanDifference(d) / standardError(d)
	df := float64(n - 1)
	return Result{N: n, Statistic: t, P: alt.pick(studentAbove(t, df), studentAbove(-t, df)), Direction: cmp.Compare(t, 0)}
}

// withoutSpread is the result, for differences that are all the same, of a test
// that estimates their spread.
func withoutSpread(d []float64) Result {
	if len(d) > 0 && d[0] == 0 {
		return Result{N: len(d), P: 1}
	}
	return undefined(len(d))
}

func standardError(d []float64) float64 { return StdDev(d) / math.Sqrt(float64(len(d))) }

// TInterval returns the two-sided confidence interval of the mean difference at
// level 1 − alpha. It needs two differences.
func TInterval(d []float64, alpha float64) (low, high float64) {
	if len(d) < 2 || !isChance(alpha) {
		return math.NaN(), math.NaN()
	}
	mean, reach := MeanDifference(d), studentCritical(alpha/2, float64(len(d)-1))*standardError(d)
	return mean - reach, mean + reach
}
