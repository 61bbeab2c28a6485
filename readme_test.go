package gollc_test

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gollc/gollc"
	"github.com/gollc/gollc/internal/check/testenv"
)

// readmeBlocks returns the README's code blocks in a language.
func readmeBlocks(t *testing.T, language string) (blocks []string) {
	t.Helper()
	text, err := os.ReadFile("README.md")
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
	testenv.Need(t, "bash")
	blocks, bin, work := readmeBlocks(t, "sh"), t.TempDir(), t.TempDir()
	compile, _, _ := strings.Cut(blocks[0], "\n") // the other line runs this test
	if assembly := shell(t, ".", bin, compile); !strings.Contains(assembly, "main:") {
		t.Errorf("%s printed:\n%s", compile, assembly)
	}

	testenv.Need(t, "gcc", "ptxas")
	clang := filepath.Dir(testenv.Tool(t, "clang"))
	shell(t, ".", bin, blocks[1]+"cp examples/hello.ll "+work+"/file.ll")
	for _, name := range []string{"gollc", "filecheck", "lit"} {
		if libraries := sharedLibraries(t, filepath.Join(bin, name)); len(libraries) > 0 {
			t.Errorf("%s needs %v", name, libraries)
		}
	}
	shell(t, work, bin, "echo 'define ptx_kernel void @kernel() { ret void }' > kernel.ll; PATH=$PATH:"+clang+"\n"+blocks[2])
	if out := shell(t, work, bin, "test -s file.o; test -s elf.o; ./a.out"); !strings.Contains(out, "5050") {
		t.Errorf("the example printed %q", out)
	}
}

func TestReadmeExample(t *testing.T) {
	var out bytes.Buffer
	if err := gollc.Compile(t.Context(), &out, readmeBlocks(t, "llvm")[0], gollc.Options{Triple: "x86_64-linux-gnu"}); err != nil {
		t.Fatal(err)
	}
	if _, code, _ := strings.Cut(readmeBlocks(t, "asm")[0], "\n"); !strings.Contains(out.String(), code) {
		t.Errorf("the README shows other code than this:\n%s", &out)
	}
}

func TestLinksInDocs(t *testing.T) {
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)[#)]`).FindAllStringSubmatch(string(text), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
