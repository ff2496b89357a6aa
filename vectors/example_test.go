package vectors_test

import (
	"context"
	"fmt"
	"log"

	"github.com/assay-eval/assay/vectors"
)

func Example() {
	// The real rows lie in two places. The synthetic ones miss the second, and
	// one of them is like nothing real.
	realSet := vectors.Set{Rows: 4, Cols: 2, Data: []float32{0, 0, 0, 2, 10, 0, 10, 2}}
	synthetic := vectors.Set{Rows: 4, Cols: 2, Data: []float32{1, 0, 0, 1, 1, 2, -5, 2}}

	r, err := vectors.Compare(context.Background(), realSet, synthetic, vectors.Options{K: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("precision %.2f, recall %.2f\n", r.Precision, r.Recall)
	for row, p := range r.Synthetic {
		if !p.Inside {
			fmt.Printf("synthetic row %d is %g from real row %d, whose radius is %g\n", row, p.Distance, p.Nearest, p.NearestRadius)
		}
	}
	// Output:
	// precision 0.75, recall 0.50
	// synthetic row 3 is 25 from real row 1, whose radius is 4
}
