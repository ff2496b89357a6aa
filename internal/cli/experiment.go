package cli

import (
	"context"

	"github.com/assay-eval/assay/internal/experiment"
)

// load loads the experiment that the first of args names, or that of the current
// folder. Override may be nil.
func (c *console) load(ctx context.Context, args []string, override func(*experiment.Settings)) (*experiment.Experiment, error) {
	path := "."
	if len(args) > 0 {
		path = args[0]
	}
	return experiment.Load(ctx, path, experiment.Options{
		Override:  override,
		Warn:      c.warn,
		WarnInput: c.warnInput,
		Progress:  c.progress,
	})
}
