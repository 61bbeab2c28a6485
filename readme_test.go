package gollc_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gollc/gollc"
	"github.com/gollc/gollc/internal/check/testenv"
)

// codeBlocks returns a page's code blocks in a language.
func codeBlocks(t *testing.T, page, language string) (blocks []string) {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func shell(t *testing.T, folder, bin, script string) string {
	t.Helper()
	command := exec.Command("bash", "-eo", "pipefail", "-c", script)
	command.Dir, command.Env = folder, append(os.Environ(), "GOBIN="+bin, "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func sharedLibraries(t *testing.T, executable string) []string {
	t.Helper()
	image, err := os.ReadFile(executable)
	if err != nil {
		t.Fatal(err)
	}
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		t.Fatal(err)
	}
	libraries, err := file.ImportedLibraries()
	if err != nil {
		t.Fatal(err)
	}
	return libraries
}

func TestReadmeCommands(t *testing.T) {
	testenv.Need(t, "bash", "cc", "ptxas")
	blocks, bin, work := codeBlocks(t, "README.md", "sh"), t.TempDir(), t.TempDir()
	shell(t, ".", bin, blocks[0]+"cp -r examples "+work)
	for _, name := range []string{"gollc", "gollcc", "filecheck", "lit"} {
		if libraries := sharedLibraries(t, filepath.Join(bin, name)); len(libraries) > 0 {
			t.Errorf("%s needs %v", name, libraries)
		}
	}
	if out := shell(t, work, bin, blocks[1]+"./hello"); strings.Count(out, "is 5050.") != 2 || !strings.Contains(out, "_main:") {
		t.Errorf("the commands printed:\n%s", out)
	}
}

func TestLibrarySetUpNeedsNoNetwork(t *testing.T) {
	testenv.Need(t, "bash")
	root, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("examples/tiny")); err != nil {
		t.Fatal(err)
	}
	setUp := strings.ReplaceAll(codeBlocks(t, "docs/library.md", "sh")[0], "../gollc", strconv.Quote(root))
	if out := shell(t, folder, folder, "export GOPROXY=off\n"+setUp+"echo '6 * 7' | go run ."); out != "42\n" {
		t.Errorf("the example printed:\n%s", out)
	}
}

func TestReadmeExample(t *testing.T) {
	var out bytes.Buffer
	if err := gollc.Compile(t.Context(), &out, codeBlocks(t, "README.md", "llvm")[0], gollc.Options{Triple: "x86_64-linux-gnu"}); err != nil {
		t.Fatal(err)
	}
	if _, code, _ := strings.Cut(codeBlocks(t, "README.md", "asm")[0], "\n"); !strings.Contains(out.String(), code) {
		t.Errorf("the README shows other code than this:\n%s", &out)
	}
}

// hasHeading reports whether a page has a heading with an anchor, as GitHub spells them.
func hasHeading(page []byte, anchor string) bool {
	punctuation := regexp.MustCompile(`[^\w -]`)
	return slices.ContainsFunc(regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(string(page), -1), func(heading []string) bool {
		return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-") == anchor
	})
}

// The links, and the paths that are written as code, must lead somewhere.
func TestReferencesInDocs(t *testing.T) {
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "README.md", "CHANGELOG.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(string(text), -1) {
			target, err := text, error(nil)
			if link[1] != "" {
				target, err = os.ReadFile(filepath.Join(filepath.Dir(page), link[1]))
			}
			if err != nil && !errors.Is(err, syscall.EISDIR) || link[2] != "" && !hasHeading(target, link[2]) {
				t.Errorf("%s: nothing is at %s", page, link[0])
			}
		}
		for _, path := range regexp.MustCompile("`((?:internal|tools|test|cmd|jit)/[\\w./*-]+)`").FindAllStringSubmatch(string(text), -1) {
			if found, _ := filepath.Glob(strings.TrimSuffix(path[1], "/")); len(found) == 0 {
				t.Errorf("%s: there is no %s", page, path[1])
			}
		}
	}
}
