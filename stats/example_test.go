package stats_test

import (
	"fmt"

	"github.com/assay-eval/assay/stats"
)

func Example() {
	baseline := []float64{0.2, 0.5, 0.1, 0.7, 0.4, 0.3, 0.6}
	run := []float64{0.3, 0.8, 0.2, 0.9, 0.5, 0.7, 0.8}
	d := stats.Differences(baseline, run)

	low, high := stats.TInterval(d, 0.05)
	fmt.Printf("%+.2f, between %.2f and %.2f\n", stats.MeanDifference(d), low, high)
	fmt.Println("p =", stats.Permutation(d, stats.TwoSided, stats.Resampling{}).P)
	// Output:
	// +0.20, between 0.09 and 0.31
	// p = 0.015625
}

func ExampleConfusion_Kappa() {
	// Two judges agree on 35 of 50 pairs, where chance would give 25.
	c := stats.Confusion{{20, 5}, {10, 15}}
	fmt.Printf("%.1f\n", c.Kappa(stats.Unweighted).Value)
	// Output: 0.4
}
