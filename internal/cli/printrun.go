package cli

import (
	"io"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/format"
	"github.com/assay-eval/assay/internal/table"
)

// printRun writes a run to the file at path, or to stdout. By default it is in
// TREC format, or in JSON Lines when that cannot hold its ids.
func (c *console) printRun(path, as, name string, run assay.Run) error {
	return c.writeFile(path, func(w io.Writer) error {
		switch table.Format(as) {
		case table.Plain:
			return format.ForRun(run).WriteRun(w, name, run)
		case table.CSV:
			return format.CSV.WriteRun(w, name, run)
		}
		type hit struct {
			Query string  `json:"query"`
			Rank  int     `json:"rank"`
			Doc   string  `json:"doc"`
			Score float64 `json:"score"`
		}
		hits := []hit{}
		t := &table.Table{Header: []string{"query", "rank", "doc", "score"}}
		for _, query := range run.Queries() {
			for i, h := range run[query] {
				if as == formatJSON {
					hits = append(hits, hit{query, i + 1, h.Doc, h.Score})
				} else {
					t.Add(table.Text(query), table.Int(i+1), table.Text(h.Doc), table.Number(h.Score, -1))
				}
			}
		}
		return render(w, as, struct {
			header
			Name string `json:"name"`
			Hits []hit  `json:"hits"`
		}{c.header(), name, hits}, t)
	})
}
