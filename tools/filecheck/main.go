// Filecheck checks its input against the CHECK lines of a file, as LLVM's
// FileCheck does. See docs/lit.md.
package main

import (
	"os"
	"strings"

	"github.com/gollc/gollc/tools/internal/filecheck"
	"golang.org/x/term"
)

func main() {
	os.Exit(int(filecheck.Command{
		Args:   append(strings.Fields(os.Getenv("FILECHECK_OPTS")), os.Args[1:]...),
		Stdin:  os.Stdin,
		Stderr: os.Stderr,
		Color:  term.IsTerminal(int(os.Stderr.Fd())),
	}.Run()))
}
