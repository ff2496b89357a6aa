package stats

import "math"

// A Confusion counts the items that two judges both labelled. It is square:
// c[i][j] items got position i on the scale from the first judge and position j
// from the second.
type Confusion [][]int

// NewConfusion returns an empty matrix for a scale with that many positions.
func NewConfusion(positions int) Confusion {
	c := make(Confusion, positions)
	for i := range c {
		c[i] = make([]int, positions)
	}
	return c
}

// Count returns the number of items, and of those on which the judges agree.
func (c Confusion) Count() (items, agreed int) {
	for i, row := range c {
		agreed += row[i]
		for _, n := range row {
			items += n
		}
	}
	return items, agreed
}

// Binary merges the positions below cut into one, and the others into another.
func (c Confusion) Binary(cut int) Confusion {
	side := func(position int) int {
		if position < cut {
			return 0
		}
		return 1
	}
	merged := NewConfusion(2)
	for i, row := range c {
		for j, n := range row {
			merged[side(i)][side(j)] += n
		}
	}
	return merged
}

// A Weighting says how much a disagreement counts.
type Weighting int

// The weightings.
const (
	Unweighted Weighting = iota // all alike
	Linear                      // by the distance between the positions
	Quadratic                   // by its square
)

func (w Weighting) cost(i, j int) float64 {
	distance := math.Abs(float64(i - j))
	switch w {
	case Linear:
		return distance
	case Quadratic:
		return distance * distance
	}
	return min(1, distance)
}

// A Kappa is agreement beyond chance: 1 is perfect, and 0 what judges would
// reach by giving their labels at random in their usual shares.
type Kappa struct {
	Value  float64
	StdErr float64 // for large samples (Fleiss, Cohen and Everitt 1969)
}

// Interval returns the normal confidence interval at level 1 − alpha, kept
// within −1 and 1.
func (k Kappa) Interval(alpha float64) (low, high float64) {
	if !isChance(alpha) {
		return math.NaN(), math.NaN()
	}
	reach := normalCritical(alpha/2) * k.StdErr
	return max(-1, k.Value-reach), min(1, k.Value+reach)
}

// Kappa returns Cohen's kappa. It is undefined when chance alone would give full
// agreement, as when both judges used one and the same label throughout.
func (c Confusion) Kappa(w Weighting) Kappa {
	items, _ := c.Count()
	n := float64(items)
	first, second := make([]float64, len(c)), make([]float64, len(c)) // each judge's shares
	for i, row := range c {
		for j, count := range row {
			first[i] += float64(count) / n
			second[j] += float64(count) / n
		}
	}
	// The cost that each label of one judge has against the other's shares.
	firstCost, secondCost := make([]float64, len(c)), make([]float64, len(c))
	var observed, chance float64
	for i, row := range c {
		for j, count := range row {
			cost := w.cost(i, j)
			firstCost[i] += cost * second[j]
			secondCost[j] += cost * first[i]
			observed += cost * float64(count) / n
			chance += cost * first[i] * second[j]
		}
	}
	if items == 0 || chance == 0 {
		return Kappa{math.NaN(), math.NaN()}
	}

	// By the delta method: the variance of each item's pull on observed/chance.
	ratio, variance := observed/chance, 0.0
	for i, row := range c {
		for j, count := range row {
			pull := w.cost(i, j) - ratio*(firstCost[i]+secondCost[j]) + observed
			variance += pull * pull * float64(count) / n
		}
	}
	return Kappa{Value: 1 - ratio, StdErr: math.Sqrt(variance/n) / chance}
}
