package driver

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/gollc/gollc/internal/triple"
)

// Version returns the start of a command's answer to -version. The go command records the module's
// version, from its tag or its commit, unless it builds a folder that is not under version control.
func Version(command string) string {
	var version string
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	// GHC takes the first number of the second line for the release, and most of its own know 13.
	// Other tools look for "LLVM version".
	return fmt.Sprintf("%s %s\n  Reads the IR of LLVM after 13, up to 22.\n  Stands in for LLVM version 22.1.0\n  Default target: %s\n",
		command, cmp.Or(version, "(devel)"), triple.Host())
}
