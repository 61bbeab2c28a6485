// Rulegen turns the *.rules files of the package in the current directory into rules.gen.go.
// Run it with go generate; docs/rewrites.md describes the language.
package main

import (
	"fmt"
	"os"

	"github.com/gollc/gollc/internal/rewrite/rules"
)

func main() {
	code, err := rules.Generate(".")
	if err == nil {
		err = os.WriteFile(rules.GeneratedFile, code, 0o666)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "rulegen:", err)
		os.Exit(1)
	}
}
