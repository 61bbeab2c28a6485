// Gollc optimises LLVM IR, text or bitcode, and compiles it for x86-64, AArch64 or NVIDIA's PTX. It takes
// llc's flags; `gollc opt`, or gollc under the name opt, takes opt's. See docs/command-line.md.
package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

func main() {
	name := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	log := newReporter(name, os.Stderr)
	if err := execute(name, os.Args[1:], log); err != nil {
		log.failure(err)
		os.Exit(1)
	}
}

func execute(name string, args []string, log *reporter) error {
	root := newCompileCommand(log)
	if name == "opt" || strings.HasPrefix(name, "opt-") {
		root = newOptCommand(log)
	} else {
		root.AddCommand(newOptCommand(log))
	}
	root.SilenceErrors, root.SilenceUsage = true, true
	cobra.MousetrapHelpText = ""
	args, err := expandResponseFiles(args, 0)
	if err == nil {
		args, err = respell(root, args)
	}
	if err != nil {
		return err
	}
	root.SetArgs(args)
	return root.Execute()
}
