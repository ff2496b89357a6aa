package format_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/format"
)

func ExampleScanRun() {
	file := strings.NewReader(`
q1 Q0 a 1 1.5 bm25
q1 Q0 b 2 1.5 bm25
q2 Q0 c 1 0.7 bm25
`)
	summary, err := format.ScanRun(file, format.Options{Name: "bm25.trec"}, func(query string, r assay.Ranking) error {
		fmt.Println(query, r.Docs())
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Format, "with", summary.Ties, "tie")
	// Output:
	// q1 [b a]
	// q2 [c]
	// TREC run with 1 tie
}

func ExampleReadJudgments() {
	file := strings.NewReader(`Query;Product ID;Label
red shoes;007;E
red shoes;008;
red shoes;009;I
`)
	scale, err := format.ParseScale("E=3,S=2,C=1,I=0")
	if err != nil {
		log.Fatal(err)
	}
	qrels, _, err := format.ReadJudgments(file, format.Options{Scale: scale})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(qrels.Grades)
	// Output: map[red shoes:map[007:3 009:0]]
}

func ExampleForRun() {
	run := assay.Run{"red shoes": assay.Listed("007")}
	if err := format.ForRun(run).WriteRun(os.Stdout, "bm25", run); err != nil {
		log.Fatal(err)
	}
	// Output: {"query_id": "red shoes", "doc_id": "007", "rank": 1, "score": 1}
}
