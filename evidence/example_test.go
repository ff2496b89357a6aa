package evidence_test

import (
	"fmt"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/evidence"
)

func Example() {
	list := evidence.List{assay.AdjacentWrong, assay.Decisive, assay.Supporting}
	fmt.Printf("net evidence %.4f, nDCG %.4f, MRR %v\n", list.NetEvidence(10), list.NDCG(10), list.MRR())
	// Output: net evidence 0.8928, nDCG 0.2737, MRR 0.5
}
