package cli

import (
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay-eval/assay/internal/dashboard"
	"github.com/assay-eval/assay/internal/experiment"
	"github.com/assay-eval/assay/internal/input"
	"github.com/assay-eval/assay/internal/results"
)

func init() { register(reportCommand) }

func reportCommand(c *console) *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:     "report RESULTS.json",
		GroupID: groupExperiment,
		Short:   "Draw the dashboard for saved results",
		Long: `Draw the results that assay run saved as one HTML file, which opens from disk
and fetches nothing.`,
		Example: "  assay report assay-out/results.json -o report.html",
		Args:    arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			r, err := c.readResults(args[0])
			if err != nil {
				return err
			}
			if out == "" {
				out = filepath.Join(filepath.Dir(args[0]), experiment.ReportFile)
			}
			return c.writeReport(out, r)
		},
	}
	outFlag(cmd, &out, "the `FILE` to write, or - (default report.html beside the results)")
	return cmd
}

func (c *console) readResults(path string) (*results.Results, error) {
	f, err := input.Open(path, input.Options{Stdin: c.stdin, Warn: c.warnInput})
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return results.Read(f.Name, f)
}

func (c *console) writeReport(path string, r *results.Results) error {
	if err := c.writeFile(path, func(w io.Writer) error { return dashboard.Write(w, r) }); err != nil {
		return err
	}
	if path != "-" {
		c.note("report: %s", path)
	}
	return nil
}

// commandLine returns the words that make the same results again. It leaves out
// the flags that only say where and how to show them.
func commandLine(cmd *cobra.Command, args []string) []string {
	words := append([]string{"assay", cmd.Name()}, args...)
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if slices.Contains([]string{"out", "format", "junit", "report", "strict"}, f.Name) {
			return
		}
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			words = append(words, "--"+f.Name+"="+value)
		}
	})
	return words
}
