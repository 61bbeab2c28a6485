package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/tools/lit/internal/lit"
)

// TestLit runs every test under test/ against the current source.
func TestLit(t *testing.T) {
	t.Chdir("../../test")
	dependOnSources(t)
	runner := &lit.Runner{Timeout: 3 * time.Minute}
	if err := runner.Build(t.Context(), ".."); err != nil {
		t.Fatal(err)
	}
	tests, err := lit.Discover(".")
	if err != nil || len(tests) == 0 {
		t.Fatalf("found %d tests: %v", len(tests), err)
	}
	for _, path := range tests {
		t.Run(filepath.ToSlash(path), func(t *testing.T) {
			t.Parallel()
			switch result := runner.Run(t.Context(), path); {
			case len(result.Missing) > 0:
				testenv.Missing(t, strings.Join(result.Missing, ", "))
			case result.Status == lit.Unsupported:
				t.Skip(result.Log)
			case result.Status.Failed():
				t.Errorf("%v\n%s", result.Status, result.Log)
			}
		})
	}
}

// dependOnSources keeps `go test` from reusing a result after the compiler or a
// test's input has changed. It watches only the files that this process touches.
func dependOnSources(t *testing.T) {
	for _, root := range []string{"../go.mod", "../cmd", "../internal", "../examples", "../tools/gollcc", "."} {
		err := filepath.WalkDir(root, func(_ string, _ fs.DirEntry, err error) error { return err })
		if err != nil && !os.IsNotExist(err) {
			t.Fatal(err)
		}
	}
}
