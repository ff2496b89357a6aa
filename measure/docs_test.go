package measure

import (
	"os"
	"strings"
	"testing"
)

func markdownTable(header string, rows [][]string) string {
	lines := []string{header, strings.Repeat("|---", strings.Count(header, "|")-1) + "|"}
	for _, cells := range rows {
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	return strings.Join(lines, "\n") + "\n"
}

func code(names ...string) string {
	if len(names) == 0 {
		return ""
	}
	return "`" + strings.Join(names, "`, `") + "`"
}

// TestManualListsTheRegistry prints each table that the manual should have and
// has not, ready to paste.
func TestManualListsTheRegistry(t *testing.T) {
	manual, err := os.ReadFile("../docs/measures.md")
	if err != nil {
		t.Fatal(err)
	}
	var families, formulas, params, rules [][]string
	for _, f := range Families() {
		families = append(families, []string{code(f.Usage), f.Description, code(f.Parameters...), code(f.Aliases...)})
		formulas = append(formulas, []string{code(f.Name), f.Formula, f.Source})
	}
	for _, p := range Parameters() {
		params = append(params, []string{code(p.Name), p.Description, code(p.Example)})
	}
	for _, c := range Conventions() {
		rules = append(rules, []string{code(c.String()), c.Description()})
	}
	for _, want := range []string{
		markdownTable("| Measure | Meaning | Parameters | Also called |", families),
		markdownTable("| Measure | Formula | Source |", formulas),
		markdownTable("| Parameter | Meaning | Example |", params),
		markdownTable("| Convention | Rules |", rules),
	} {
		if !strings.Contains(string(manual), "\n\n"+want+"\n") {
			t.Errorf("docs/measures.md lacks this table:\n%s", want)
		}
	}
}
