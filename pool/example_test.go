package pool_test

import (
	"fmt"
	"log"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/pool"
)

func Example() {
	old := assay.Run{"q1": assay.Listed("a", "b", "c")}
	next := assay.Run{"q1": assay.Listed("b", "d", "a")}
	judged := assay.Judgments{"q1": {"a": 1, "b": 0}}

	p, err := pool.Build([]assay.Run{old, next}, pool.Options{Depth: 2, Judged: judged})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Size, "pooled,", p.Judged, "judged, left:", p.Pairs)
	fmt.Println("only the second run found", p.Runs[1].Unique)
	// Output:
	// 3 pooled, 2 judged, left: [{q1 d}]
	// only the second run found 1
}
