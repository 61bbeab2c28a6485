package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gollc/gollc/internal/check/difftest"
	"github.com/gollc/gollc/internal/check/testenv"
)

func TestFailureIsKeptInNewFolders(t *testing.T) {
	testenv.Need(t, append(difftest.Targets[0].Tools(), "csmith", "false")...)
	root := t.TempDir()
	c := campaign{
		target: "x86-64", seed: 1, count: 20, maxFailures: 1, csmith: true,
		keep: filepath.Join(root, "new", "keep"), cache: filepath.Join(root, "new", "cache"),
	}
	if err := c.run([]string{"false"}); err == nil || err.Error() != "1 of 1 programs failed" {
		t.Errorf("a compiler that always fails gave %v", err)
	}
	for _, folder := range []string{c.keep, c.cache} {
		if files, err := os.ReadDir(folder); len(files) == 0 {
			t.Errorf("nothing is in %s: %v", folder, err)
		}
	}
}
