package cli

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-eval/assay/internal/browsertest"
	"github.com/assay-eval/assay/internal/results"
	"github.com/assay-eval/assay/internal/testenv"
)

// mustRun runs a command in process and returns its standard output.
func mustRun(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := Main(t.Context(), args, strings.NewReader(""), &stdout, &stderr); status != exitDone {
		t.Fatalf("assay %s: exit status %d\n%s", strings.Join(args, " "), status, &stderr)
	}
	return stdout.String()
}

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

const hostile = `</script><img src=x onerror="console.error(1)">&amp; {{.}} #a=b%`

func hostileExperiment(t *testing.T) string {
	quoted := func(s string) string { text, _ := json.Marshal(s); return string(text) }
	id, name := quoted(hostile), quoted("a'&amp; {{.}} #1%")
	return writeFiles(t, map[string]string{
		"assay.yaml": fmt.Sprintf("name: %s\ncorpus: c.jsonl\nqueries: q.jsonl\njudgments: j.jsonl\nhistory: h.jsonl\n"+
			"systems: [{name: plain, bm25: {}}, {name: %s, bm25: {weights: {title: 9}}}]", id, name),
		"c.jsonl": fmt.Sprintf(`{"id": %s, "title": %[1]s, "text": %[1]s}`+"\n"+`{"id": "b", "title": "b", "text": "img img"}`, id),
		"q.jsonl": fmt.Sprintf(`{"id": %s, "text": %[1]s, "class": %[1]s}`+"\n"+`{"id": "2", "text": "b"}`, id),
		"j.jsonl": fmt.Sprintf(`{"query": %s, "doc": %[1]s, "grade": 1, "judge": %[1]s}`+"\n"+
			`{"query": %[1]s, "doc": %[1]s, "grade": 1, "judge": "b"}`+"\n"+`{"query": "2", "doc": "b", "grade": 1, "judge": "b"}`, id),
	})
}

func dl19Experiment(t *testing.T) string {
	dir := testenv.RefData(t, "dl19")
	runs, _ := filepath.Glob(filepath.Join(dir, "runs", "*"))
	config := fmt.Sprintf("queries: %q\njudgments: %q\nsystems:\n", filepath.Join(dir, "topics.tsv"), filepath.Join(dir, "qrels.txt"))
	for _, run := range runs {
		config += fmt.Sprintf("  - {name: %s, run: %q}\n", strings.TrimSuffix(filepath.Base(run), ".gz"), run)
	}
	return writeFiles(t, map[string]string{"assay.yaml": config})
}

func TestDashboardInABrowser(t *testing.T) {
	page := browsertest.New(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for name, experiment := range map[string]func(*testing.T) string{
		"godoc":   func(*testing.T) string { return "../../examples/godoc" },
		"scifact": func(t *testing.T) string { return testenv.RefData(t, "scifact") },
		"dl19":    dl19Experiment,
		"hostile": hostileExperiment,
	} {
		var report string
		var r results.Results
		t.Run(name, func(sub *testing.T) {
			path, out := experiment(sub), t.TempDir()
			if err := json.Unmarshal([]byte(mustRun(sub, "run", path, "-o", out, "--format", "json")), &r); err != nil {
				sub.Fatal(err)
			}
			report = (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(out, "report.html"))}).String()
		})
		if report != "" {
			t.Log("opening the report of", name)
			before := len(page.Requests())
			page.Open(report)
			checkFigures(t, page, &r)
			page.Screenshot("dashboard-" + name)
			checkExplorer(t, page, &r)
			for _, request := range page.Requests()[before:] {
				if !strings.HasPrefix(request, report) && request != "data:," {
					t.Errorf("the page asked for %s", request)
				}
			}
		}
	}
}

func texts(page *browsertest.Page, selector string) []string {
	return browsertest.Eval[[]string](page, fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent)", selector))
}

func checkFigures(t *testing.T, page *browsertest.Page, r *results.Results) {
	var want []string
	for _, run := range r.Runs {
		for _, m := range r.Measures {
			want = append(want, fmt.Sprintf("%.4f", run.Mean[m]))
		}
	}
	if diff := cmp.Diff(want, texts(page, "#scores .value")); diff != "" {
		t.Errorf("means (-results.json +page):\n%s", diff)
	}
	if got := texts(page, ".brand .name")[0]; got != r.Title {
		t.Errorf("title = %q, want %q", got, r.Title)
	}
	const dangling = `[...document.querySelectorAll("a.term, nav a")].filter(a => !document.querySelector(a.hash)).map(a => a.text)`
	if links := browsertest.Eval[[]string](page, dangling); len(links) > 0 {
		t.Errorf("these lead nowhere: %q", links)
	}
	page.Resize(360, 740)
	if !browsertest.Eval[bool](page, "document.documentElement.scrollWidth <= document.documentElement.clientWidth") {
		t.Error("the page is wider than a phone")
	}
	page.Resize(1280, 800)
}

// checkExplorer finds one query by typing, opens it by keyboard, and again by its link.
func checkExplorer(t *testing.T, page *browsertest.Page, r *results.Results) {
	c := r.Comparisons[0]
	if len(c.Regressions) > 0 {
		if got, want := texts(page, "#query-list a")[0], c.Regressions[0].Text; got != want {
			t.Errorf("the first query is %q, want the worst regression, %q", got, want)
		}
	}
	id := r.QueriesByChange()[0]
	if _, ok := r.Queries[hostile]; ok {
		id = hostile
	}
	text := r.Queries[id].Text
	page.Click("[name=search]")
	page.Press(id + " " + strings.Fields(text)[0])
	page.WaitText("#shown", "that match")
	browsertest.Eval[bool](page, fmt.Sprintf(`[...document.querySelectorAll("#query-list a")].find(a => a.text === %q).focus() ?? true`, text))
	page.Press("\r")

	want := append(r.Run(c.Baseline).Top[id], r.Run(c.Run).Top[id]...)
	for range 2 {
		page.Wait(`document.querySelector("dialog").open`)
		got := browsertest.Eval[[]string](page, `[...document.querySelectorAll("dialog ol li")].map(li => li.dataset.doc)`)
		if diff := cmp.Diff(want, got); diff != "" || texts(page, "#query-title")[0] != text {
			t.Errorf("query %q, shown as %q (-results.json +page):\n%s", text, page.Text("#query-title"), diff)
		}
		link := browsertest.Eval[string](page, "location.href")
		page.Open("about:blank")
		page.Open(link)
	}
}
