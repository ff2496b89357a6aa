package stats

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// FleissKappa returns the agreement beyond chance of any number of judges, all
// disagreements counting alike. Each item lists the grades that it was given.
//
// Items with fewer than two grades are left out. The others weigh the same
// however many judges they had, so with equal numbers this is Fleiss' own
// formula. It is undefined when all the grades are one.
func FleissKappa(items [][]float64) float64 {
	var n, observed float64
	shares := map[float64]float64{}
	for _, grades := range items {
		if len(grades) < 2 {
			continue
		}
		n++
		observed += pairCost(grades, differ) / float64(len(grades)*(len(grades)-1))
		for _, g := range grades {
			shares[g] += 1 / float64(len(grades))
		}
	}
	if len(shares) < 2 {
		return math.NaN()
	}
	chance := 0.0
	for _, g := range slices.Sorted(maps.Keys(shares)) {
		chance += shares[g] / n * (1 - shares[g]/n)
	}
	return 1 - observed/n/chance
}

// A Level says what kind of scale grades are on.
type Level int

// The levels.
const (
	Ordinal  Level = iota // only the order of grades has meaning
	Nominal               // only whether they are equal
	Interval              // the distances between them
)

// KrippendorffAlpha returns the agreement beyond chance of any number of judges.
// It takes what [FleissKappa] takes, and is undefined in the same case.
func KrippendorffAlpha(items [][]float64, level Level) float64 {
	n, counts := 0.0, map[float64]float64{}
	for _, grades := range items {
		if len(grades) >= 2 {
			for _, g := range grades {
				counts[g]++
				n++
			}
		}
	}
	if len(counts) < 2 {
		return math.NaN()
	}
	scale := slices.Sorted(maps.Keys(counts))
	cost := level.cost(scale, counts)

	var observed, chance float64
	for _, grades := range items {
		if len(grades) >= 2 {
			observed += pairCost(grades, cost) / float64(len(grades)-1)
		}
	}
	for _, a := range scale {
		for _, b := range scale {
			chance += counts[a] * counts[b] * cost(a, b)
		}
	}
	return 1 - (n-1)*observed/chance
}

// cost returns the measure of disagreement between two grades of the scale,
// which were given as often as counts says.
func (l Level) cost(scale []float64, counts map[float64]float64) func(a, b float64) float64 {
	switch l {
	case Nominal:
		return differ
	case Interval:
		return func(a, b float64) float64 { return (a - b) * (a - b) }
	}
	midRanks, below := map[float64]float64{}, 0.0
	for _, g := range scale {
		midRanks[g] = below + counts[g]/2
		below += counts[g]
	}
	return func(a, b float64) float64 {
		distance := midRanks[a] - midRanks[b]
		return distance * distance
	}
}

func differ(a, b float64) float64 {
	if a == b {
		return 0
	}
	return 1
}

// pairCost sums cost over the ordered pairs of grades.
func pairCost(grades []float64, cost func(a, b float64) float64) float64 {
	total := 0.0
	for i, a := range grades {
		for _, b := range grades[:i] {
			total += 2 * cost(a, b)
		}
	}
	return total
}

// KendallTau returns Kendall's tau-b between the orders that x and y give to the
// same things: 1 when they agree on every pair, and −1 when on none. Values that
// are equal to 12 decimals tie. It is undefined when either ties everything, and
// panics if the lengths differ.
func KendallTau(x, y []float64) float64 {
	if len(x) != len(y) {
		panic("stats: x and y differ in length")
	}
	var lead, orderedByX, orderedByY int
	for i := range x {
		for j := range i {
			a, b := cmp.Compare(round(x[i]-x[j]), 0), cmp.Compare(round(y[i]-y[j]), 0)
			lead += a * b
			orderedByX += a * a
			orderedByY += b * b
		}
	}
	return float64(lead) / math.Sqrt(float64(orderedByX)*float64(orderedByY))
}
