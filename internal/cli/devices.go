package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay-eval/assay/internal/knn"
)

// devices holds the flags that say where neighbour search runs. None of them
// changes a result.
type devices struct {
	device    string
	gpus      int // 0 means all
	fp16      bool
	batchSize int // 0 means as many rows as fit
}

// deviceFlags declares --device, --gpus, --fp16 and --batch-size.
func deviceFlags(cmd *cobra.Command) *devices {
	d := new(devices)
	choiceFlag(cmd, &d.device, "device", "where to search for neighbours", "auto", "cpu", "gpu", "opencl")
	cmd.Flags().IntVar(&d.gpus, "gpus", 0, "use exactly `N` devices (default all)")
	cmd.Flags().BoolVar(&d.fp16, "fp16", false, "hold vectors in half precision on a device; the figures stay the same")
	cmd.Flags().IntVar(&d.batchSize, "batch-size", 0, "search `N` rows at a time (default as many as fit)")
	return d
}

// use returns a context under which searches run where the flags say, and a
// function to call when they are done.
func (d *devices) use(ctx context.Context, _ *console) (_ context.Context, release func(), _ error) {
	switch {
	case d.gpus < 0 || d.batchSize < 0:
		return nil, nil, errors.New("--gpus and --batch-size must be positive; leave them out to have them chosen")
	case d.device == "gpu" || d.device == "opencl" || d.gpus > 0:
		return nil, nil, fmt.Errorf("this build has no GPU back end; use --device cpu")
	}
	return knn.WithBackend(ctx, knn.CPU{BatchSize: d.batchSize}), func() {}, nil
}
