package symbols

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/assay-eval/assay/internal/prose"
)

// ExtractModule has the Swift toolchain on PATH write the symbol graphs of a
// module into dir, for this machine's target. The SDK is the one that SDKROOT
// names, or on macOS the default one.
func ExtractModule(ctx context.Context, module, dir string) error {
	if module == "" || strings.ContainsFunc(module, func(r rune) bool { return !isWordRune(r) }) {
		return fmt.Errorf("%q is not the name of a Swift module; give one such as Foundation", module)
	}
	if _, err := exec.LookPath("swift"); err != nil {
		return fmt.Errorf("reading the module %s needs a Swift toolchain, and there is no swift on PATH; install one from swift.org, or name *.symbols.json files made on a machine that has one", module)
	}
	out, err := run(ctx, "swift", "-print-target-info")
	if err != nil {
		return err
	}
	var info struct{ Target struct{ Triple string } }
	if json.Unmarshal(out, &info) != nil || info.Target.Triple == "" {
		return errors.New("swift -print-target-info gave no target; check that the swift on PATH is the compiler, version 5.5 or later")
	}
	args := []string{"symbolgraph-extract", "-module-name", module, "-target", info.Target.Triple, "-output-dir", dir}
	sdk := os.Getenv("SDKROOT")
	if sdk == "" && runtime.GOOS == "darwin" {
		out, _ = run(ctx, "xcrun", "--show-sdk-path") // without one, the extractor says what it cannot find
		sdk = strings.TrimSpace(string(out))
	}
	if sdk != "" {
		args = append(args, "-sdk", sdk)
	}
	_, err = run(ctx, "swift", args...)
	return err
}

// run returns a program's output, or an error that quotes its complaint.
func run(ctx context.Context, program string, args ...string) ([]byte, error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s failed (%w): %s", program, args[0], err, prose.Clip(strings.TrimSpace(complaint.String()), 500))
	}
	return out, nil
}
