package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Each tail is computed directly, never as 1 less the rest, which would lose
// every digit of a p-value below 1e-16.

// normalAbove returns the chance that a standard normal variable exceeds z.
func normalAbove(z float64) float64 { return math.Erfc(z/math.Sqrt2) / 2 }

// normalCritical is the inverse of normalAbove.
func normalCritical(p float64) float64 {
	if !isChance(p) {
		return math.NaN()
	}
	return -mathext.NormalQuantile(p)
}

// isChance reports whether p lies strictly between 0 and 1.
func isChance(p float64) bool { return 0 < p && p < 1 }

// studentAbove returns the chance that Student's t exceeds t.
func studentAbove(t, df float64) float64 {
	switch {
	case t < 0:
		return 1 - studentAbove(-t, df)
	case t < 1: // df/(df+t²) is too near 1 to carry t's digits
		return (1 - mathext.RegIncBeta(0.5, df/2, t*t/(df+t*t))) / 2
	}
	return mathext.RegIncBeta(df/2, 0.5, df/(df+t*t)) / 2
}

// studentCritical is the inverse of studentAbove, by bisection.
func studentCritical(p, df float64) float64 {
	switch {
	case !isChance(p):
		return math.NaN()
	case p > 0.5:
		return -studentCritical(1-p, df)
	}
	low, high := 0.0, 1.0
	for studentAbove(high, df) > p {
		low, high = high, 2*high
	}
	for range 53 {
		if middle := (low + high) / 2; studentAbove(middle, df) > p {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

// coinAtMost returns the chance of at most k heads in n tosses of a fair coin.
// It sums the binomial coefficients, so small cases are exact.
func coinAtMost(k, n int) float64 {
	if k >= 0 && 2*k >= n {
		return 1 - coinAtMost(n-k-1, n)
	}
	const step = 512 // the power of two taken out whenever the sum grows large
	total, coefficient, exponent := 0.0, 1.0, -n
	for i := 0; i <= k; i++ {
		total += coefficient
		coefficient = coefficient * float64(n-i) / float64(i+1)
		if total > 1<<(step-1) {
			total, coefficient = math.Ldexp(total, -step), math.Ldexp(coefficient, -step)
			exponent += step
		}
	}
	return math.Ldexp(total, exponent)
}
