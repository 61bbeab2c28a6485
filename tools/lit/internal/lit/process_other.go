//go:build !unix

package lit

import "os/exec"

// cancelWithChildren needs process groups; without them a time-out ends only cmd.
func cancelWithChildren(*exec.Cmd) {}
