package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gollc/gollc/internal/driver"
)

func TestColour(t *testing.T) {
	out, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	fault := &driver.Diagnostic{File: "a.ll", Line: 1, Column: 2, Severity: driver.Error, Message: "bad", Text: "xyz"}
	log := newReporter("gollc", out)
	log.failure(fault)
	log.colour = true
	log.failure(fault)
	if err := out.Close(); err != nil {
		t.Fatal(err)
	}
	want := "a.ll:1:2: error: bad\nxyz\n ^\n" + "\x1b[1ma.ll:1:2:\x1b[0m \x1b[1;31merror:\x1b[0m bad\nxyz\n\x1b[1;32m ^\x1b[0m\n"
	if got, _ := os.ReadFile(out.Name()); string(got) != want {
		t.Errorf("got %q", got)
	}
}

func TestEveryFlagIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../docs/command-line.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range []*cobra.Command{newCompileCommand(nil), newOptCommand(nil)} {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden && !strings.Contains(string(manual), "`-"+flag.Name) {
				t.Errorf("the manual lacks -%s", flag.Name)
			}
		})
	}
}
