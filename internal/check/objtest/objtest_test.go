package objtest_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/check/objtest"
	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/driver"
)

var (
	files   = flag.String("files", "", "a folder of .ll or .s files, or a pattern for some, to compare in place of testdata")
	triples = flag.String("triples", "x86_64-linux-gnu,x86_64-apple-macos13,aarch64-linux-gnu,arm64-apple-macos13,x86_64-pc-windows-gnu,x86_64-pc-windows-msvc", "the targets")
	level   = flag.Int("O", 2, "how hard to optimise")
	keep    = flag.String("keep", "", "a folder for the assembly and objects that differ")
)

// A file's first line may list words, of which its triple must have one each: "; only: x86_64 linux".
var only = regexp.MustCompile(`^\W*only: (.*)`)

// elfOnly matches what a module for Linux must lose to suit Darwin.
var elfOnly = regexp.MustCompile(`,? section "[^",]*"`)

// keyedStructor matches a constructor that goes with a comdat. For MinGW, only an object can say so.
var keyedStructor = regexp.MustCompile(`(\{ i32, ptr, ptr \} \{ i32 \d+, ptr @\S+, ptr) @\S+ \}`)

// emission matches what a compile unit asks for. An object has a line table for each unit, which assembly cannot
// say, so a module that has several is compared without its debug information.
var emission = regexp.MustCompile(`emissionKind: \w+`)

func TestObjectsAgreeWithLLVM(t *testing.T) {
	llvmMC := testenv.Tool(t, "llvm-mc")
	pattern := *files
	if info, err := os.Stat(pattern); err == nil && info.IsDir() {
		pattern = filepath.Join(pattern, "*.ll")
	} else if pattern == "" {
		pattern = "testdata/*"
	}
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for triple := range strings.SplitSeq(*triples, ",") {
			if source, suits := moduleFor(triple, path, string(text)); suits {
				t.Run(filepath.Base(path)+"/"+triple, func(t *testing.T) { compare(t, llvmMC, triple, source) })
			}
		}
	}
}

// moduleFor returns a file as IR for a target. Assembly becomes the module's own.
func moduleFor(triple, path, text string) (driver.Source, bool) {
	spelt := strings.Replace(triple, "arm64", "aarch64", 1)
	if words := only.FindStringSubmatch(text); words != nil && slices.ContainsFunc(strings.Fields(words[1]), func(word string) bool { return !strings.Contains(spelt, word) }) {
		return driver.Source{}, false
	}
	if filepath.Ext(path) == ".s" {
		var module strings.Builder
		for line := range strings.SplitSeq(text, "\n") {
			fmt.Fprintf(&module, "module asm \"%s\"\n", strings.NewReplacer(`\`, `\5C`, `"`, `\22`).Replace(line))
		}
		text = module.String()
	} else if strings.Contains(triple, "apple") {
		text = elfOnly.ReplaceAllString(text, "")
	} else if strings.HasSuffix(triple, "windows-gnu") {
		text = keyedStructor.ReplaceAllString(text, "$1 null }")
	}
	if strings.Count(text, "!DICompileUnit(") > 1 {
		text = emission.ReplaceAllString(text, "emissionKind: NoDebug")
	}
	return driver.Source{Name: path, Text: text}, true
}

func compare(t *testing.T, llvmMC, triple string, source driver.Source) {
	config := driver.Config{Triple: triple, Options: backend.Options{OptLevel: *level}}
	text, err := objtest.Compile(t.Context(), source, config, false)
	if err != nil {
		t.Fatal(err)
	}
	ours, err := objtest.Compile(t.Context(), source, config, true)
	if err != nil {
		t.Fatal(err)
	}
	theirs, err := objtest.Assemble(t.Context(), llvmMC, text, "-triple="+triple)
	if err != nil {
		t.Fatal(err)
	}
	differences, err := objtest.Compare(ours, theirs)
	if err == nil && len(differences) == 0 {
		return
	}
	t.Errorf("%d differences (%v):\n%s", len(differences), err, strings.Join(differences[:min(len(differences), 8)], "\n"))
	for suffix, bytes := range map[string][]byte{".s": text, ".gollc.o": ours, ".llvm.o": theirs} {
		if *keep != "" {
			if err := os.WriteFile(filepath.Join(*keep, filepath.Base(source.Name)+"."+triple+suffix), bytes, 0o666); err != nil {
				t.Error(err)
			}
		}
	}
}
