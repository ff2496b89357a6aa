package compare_test

import (
	"fmt"
	"log"

	"github.com/assay-eval/assay/compare"
)

func Example() {
	plain := compare.System{Name: "plain", Scores: map[string]float64{"q1": 0.2, "q2": 0.5, "q3": 0.1, "q4": 0.7}}
	titles := compare.System{Name: "titles", Scores: map[string]float64{"q1": 0.4, "q2": 0.8, "q3": 0.3, "q4": 0.8}}

	comparisons, err := compare.Systems(compare.Measure{Name: "AP"}, []compare.System{plain, titles}, compare.Options{})
	if err != nil {
		log.Fatal(err)
	}
	c := comparisons[0]
	fmt.Printf("%s is %s: %+.2f, p = %.3f\n", c.Run, c.Verdict, c.Delta, c.PAdjusted)
	// Output: titles is better: +0.20, p = 0.016
}
