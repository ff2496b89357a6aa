package format_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/assay-eval/assay/format"
)

func ExampleReadQueries() {
	const file = `Query ID;Query;Class
007;red shoes;product
;returns policy;help
`
	queries, summary, err := format.ReadQueries(strings.NewReader(file), format.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Format)
	for _, q := range queries {
		fmt.Printf("%q %q %s\n", q.ID, q.Text, q.Class)
	}
	// Output:
	// CSV with semicolons
	// "007" "red shoes" product
	// "returns policy" "returns policy" help
}
