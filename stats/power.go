package stats

import "math"

// A Design describes a paired t-test before it is run, to ask what it can find.
type Design struct {
	StdDev      float64 // of the per-query differences
	Alpha       float64 // the chance of a false alarm, such as 0.05
	Power       float64 // the wanted chance of finding a real difference, such as 0.8
	Alternative Alternative
}

func (s Design) tail() float64 {
	switch {
	case !isChance(s.Alpha):
		return math.NaN()
	case s.Alternative == Greater || s.Alternative == Less:
		return s.Alpha
	}
	return s.Alpha / 2
}

// Detectable returns the smallest true difference that n queries would find
// with the design's power. It takes the noncentral t distribution for a shifted
// central one, which is within 1% from ten queries on.
func (s Design) Detectable(n int) float64 {
	if n < 2 || s.StdDev == 0 {
		return math.NaN()
	}
	df := float64(n - 1)
	return (studentCritical(s.tail(), df) + studentCritical(1-s.Power, df)) * s.StdDev / math.Sqrt(float64(n))
}

// QueriesNeeded returns about how many queries it takes to find a true
// difference of delta with the design's power: the normal approximation, plus
// z²/2 for having to estimate the spread. It is undefined for a delta of 0.
func (s Design) QueriesNeeded(delta float64) float64 {
	if delta == 0 || s.StdDev == 0 {
		return math.NaN()
	}
	z := normalCritical(s.tail())
	root := (z + normalCritical(1-s.Power)) * s.StdDev / delta
	return max(2, math.Ceil(root*root+z*z/2))
}
