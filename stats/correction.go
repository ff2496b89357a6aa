package stats

import (
	"cmp"
	"math"
	"slices"
)

// Bonferroni returns each p-value times the number of tests, at most 1. That
// bounds the chance of any false alarm. Here and in the other corrections an
// undefined p-value stays undefined and is not counted as a test.
func Bonferroni(p []float64) []float64 {
	adjusted, order := slices.Clone(p), ascending(p)
	for _, i := range order {
		adjusted[i] = min(1, p[i]*float64(len(order)))
	}
	return adjusted
}

// Holm returns p-values adjusted by Holm's step-down method, which gives the
// guarantee of [Bonferroni] and never a larger p-value.
func Holm(p []float64) []float64 {
	adjusted, order := slices.Clone(p), ascending(p)
	floor := 0.0
	for rank, i := range order {
		floor = max(floor, min(1, p[i]*float64(len(order)-rank)))
		adjusted[i] = floor
	}
	return adjusted
}

// BenjaminiHochberg returns p-values adjusted to bound the expected share of
// false alarms among the findings.
func BenjaminiHochberg(p []float64) []float64 {
	adjusted, order := slices.Clone(p), ascending(p)
	ceiling := 1.0
	for rank, i := range slices.Backward(order) {
		ceiling = min(ceiling, p[i]*(float64(len(order))/float64(rank+1)))
		adjusted[i] = ceiling
	}
	return adjusted
}

// ascending returns the indexes of the defined p-values, smallest value first.
func ascending(p []float64) []int {
	var order []int
	for i, v := range p {
		if !math.IsNaN(v) {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(p[i], p[j]) })
	return order
}
