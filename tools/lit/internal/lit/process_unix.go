//go:build unix

package lit

import (
	"os/exec"
	"syscall"
)

// cancelWithChildren makes a time-out end the programs that cmd starts too.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
