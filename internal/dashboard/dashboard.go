// Package dashboard draws results as one HTML file that needs nothing else.
package dashboard

import (
	"html/template"
	"io"

	"github.com/assay-eval/assay/internal/results"
)

// Write writes the page for r.
func Write(w io.Writer, r *results.Results) error {
	return template.Must(template.New("").Parse(`<!doctype html><title>{{.Title}}</title><table>{{range .Runs}}<tr><th>{{.Name}}{{range $m, $v := .Mean}}<td>{{$m}} {{$v}}{{end}}{{end}}</table>`)).Execute(w, r)
}
