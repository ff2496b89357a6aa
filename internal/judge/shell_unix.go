//go:build unix

package judge

import (
	"context"
	"os/exec"
	"syscall"
)

// notRunnable holds the shell's exit statuses for a program that it cannot run.
var notRunnable = []int{126, 127}

// shell returns the command that runs line. It gets a process group of its own,
// so that ending it also ends whatever it has started.
func shell(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}
