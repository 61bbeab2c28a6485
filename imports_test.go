package gollc_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers orders the compiler's packages, from the top. A package may import only those on later
// lines. A folder that is not listed belongs with the nearest one above it that is.
var layers = [][]string{
	{"cmd", "tools", "examples"},
	{"jit"},
	{"."},
	{"internal/check"},
	{"internal/driver"},
	{"internal/backend/x86", "internal/backend/arm64", "internal/backend/nvptx"},
	{"internal/backend"},
	{"internal/sdag", "internal/opt", "internal/view"},
	{"internal/backend/regalloc", "internal/backend/layout", "internal/backend/schedule", "internal/backend/emit"},
	{"internal/backend/debuginfo"},
	{"internal/backend/mir", "internal/backend/inlineasm"},
	{"internal/mc/assemble", "internal/mc/elf", "internal/mc/macho", "internal/mc/coff"},
	{"internal/mc/object", "internal/mc/text"},
	{"internal/mc/unwind", "internal/mc/dwarf"},
	{"internal/mc"},
	{"internal/instcombine"},
	{"internal/libcall"},
	{"internal/rewrite"},
	{"internal/irparse"},
	{"internal/ir/verify"},
	{"internal/analysis"},
	{"internal/ir", "internal/triple"},
	{"internal/apfloat"},
	{"internal/apint", "internal/suggest"},
}

const modulePath = "github.com/gollc/gollc"

// layerOf returns the line of layers that a package belongs to, and its entry there.
func layerOf(t *testing.T, importPath string) (int, string) {
	folder := strings.TrimPrefix("."+strings.TrimPrefix(importPath, modulePath), "./")
	for {
		if i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, folder) }); i >= 0 {
			return i, folder
		}
		slash := strings.LastIndexByte(folder, '/')
		if slash < 0 {
			t.Fatalf("%s needs a place in layers", importPath)
		}
		folder = folder[:slash]
	}
}

func TestImportsPointDown(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		layer, entry := layerOf(t, paths[0])
		for _, imported := range paths[1:] {
			if !strings.HasPrefix(imported, modulePath) {
				continue
			}
			if other, otherEntry := layerOf(t, imported); other <= layer && otherEntry != entry {
				t.Errorf("%s imports %s, which is not below it", paths[0], imported)
			}
		}
	}
}

// purego ties a program to the system's C library, so gollc and the tools must do without it.
func TestOnlyTheJITNeedsPurego(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	allowed := []string{"/jit", "/cmd/golli", "/examples/tiny"}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		if slices.Contains(paths, "github.com/ebitengine/purego") && !slices.Contains(allowed, strings.TrimPrefix(paths[0], modulePath)) {
			t.Errorf("%s depends on purego", paths[0])
		}
	}
}
