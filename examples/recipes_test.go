package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/gollc/gollc/internal/check/testenv"
)

// recipe matches a script that starts in an example's folder, and what it prints.
var recipe = regexp.MustCompile("(?s)```sh\n(cd examples/(\\w+)\n.*?)```\n```text\n(.*?)```")

// compilers gives the program that each folder needs. They are too large for CI to install.
var compilers = map[string]string{"rust": "cargo", "zig": "zig", "haskell": "ghc", "d": "ldc2"}

func TestRecipes(t *testing.T) {
	page, err := os.ReadFile("../docs/front-ends.md")
	if err != nil {
		t.Fatal(err)
	}
	recipes := recipe.FindAllStringSubmatch(string(page), -1)
	if len(recipes) != len(compilers) {
		t.Fatalf("the page has %d recipes, not %d", len(recipes), len(compilers))
	}
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the recipes are for x86-64 Linux")
	}
	root := t.TempDir()
	if err := os.CopyFS(filepath.Join(root, "examples"), os.DirFS(".")); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("go", "build", "-o", root, "../cmd/gollc").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, match := range recipes {
		script, folder, want := match[1], match[2], match[3]
		t.Run(folder, func(t *testing.T) {
			if _, ok := testenv.Find(compilers[folder]); !ok {
				t.Skipf("%s is not installed", compilers[folder])
			}
			command := exec.Command("bash", "-eo", "pipefail", "-c", script)
			command.Dir, command.Env = root, append(os.Environ(), "PATH="+root+":"+os.Getenv("PATH"))
			if out, err := command.CombinedOutput(); err != nil || string(out) != want { // a warning fails too
				t.Errorf("%s%v; it printed:\n%s", script, err, out)
			}
		})
	}
}
