package attr

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/ir"
)

var namedTables = map[string][]Row{
	"string attribute": stringAttrs[:], "flag": flags[:], "named metadata": namedMetadata[:], "kind": kinds[:], "bundle": bundles[:],
}

func TestRowsAreComplete(t *testing.T) {
	check := func(name string, v Verdict, reason Reason) {
		if isHarmless := v.Is(Harmless, X86) || v.Is(Harmless, Arm) || v.Is(Harmless, PTX); isHarmless != (reason != "") {
			t.Errorf("%s needs a reason if and only if it is harmless somewhere", name)
		}
	}
	for i, a := range &attributes {
		check(a.Name, a.Verdict, a.Reason)
		if a.Verdict&Refused != 0 && a.Attr == 0 {
			t.Errorf("%s needs a bit of ir.Attr, or the checker cannot see it", a.Name)
		}
		if Lookup().Named(a.Name) != &attributes[i] || Lookup().Numbered(uint64(a.Code)) != &attributes[i] {
			t.Errorf("the name or the code of %s is there twice", a.Name)
		}
	}
	for _, table := range namedTables {
		for i, row := range table {
			check(row.Name, row.Verdict, row.Reason)
			if rowNamed(table, row.Name) != i {
				t.Errorf("%s is there twice", row.Name)
			}
		}
	}
}

// matches returns the groups of each match of a pattern.
func matches(pattern, text string) (groups [][]string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1:])
	}
	return groups
}

// needRows checks that a table has each name that a pattern finds in a text.
func needRows(t *testing.T, table, pattern, text string) (count int) {
	t.Helper()
	for _, match := range matches(pattern, text) {
		name := match[0]
		count++
		if rowNamed(namedTables[table], name) < 0 && !strings.HasPrefix(name, "no-builtin-") {
			t.Errorf("the %s %q has no row", table, name)
		}
	}
	return count
}

func header(t *testing.T, name string) string {
	text, err := os.ReadFile("/usr/lib/llvm-" + testenv.LLVMVersion + "/include/llvm/" + name)
	if err != nil {
		testenv.Missing(t, "llvm-"+testenv.LLVMVersion+"-dev")
	}
	return string(text)
}

func run(t *testing.T, input, tool string, args ...string) string {
	command := exec.Command(testenv.Tool(t, tool), args...)
	command.Stdin = strings.NewReader(input)
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s %q: %v", tool, args, err)
	}
	return string(out)
}

func TestTablesHoldLLVMsHeaders(t *testing.T) {
	definitions := header(t, "IR/Attributes.td")
	keywords := matches(`(?:Enum|Int|Type|Range|List)Attr<"(\w+)"`, definitions)
	for _, match := range keywords {
		if Lookup().Named(match[0]) == nil {
			t.Errorf("the attribute %s has no row", match[0])
		}
	}
	for _, match := range matches(`ATTR_KIND_(\w+) = (\d+)`, header(t, "Bitcode/LLVMBitCodes.h")) {
		if code, _ := strconv.ParseUint(match[1], 10, 64); Lookup().Numbered(code) == nil {
			t.Errorf("no attribute has the number of %s", match[0])
		}
	}
	counts := []int{
		len(keywords),
		needRows(t, "string attribute", `Str(?:Bool)?Attr<"([^"]+)"[>,]`, strings.Split(definitions, "class CompatRule")[0]),
		needRows(t, "kind", `MD_KIND\(\w+,\s+"([^"]+)"`, header(t, "IR/FixedMetadataKinds.def")),
		needRows(t, "bundle", `OB_\w+ = \d+, +// "([^"]+)"`, header(t, "IR/LLVMContext.h")),
	}
	if slices.Min(counts) < 10 {
		t.Errorf("the headers gave only %d names", counts)
	}
}

func TestConventionsHaveLLVMsNames(t *testing.T) {
	var module strings.Builder
	for _, match := range matches(`(?m)^ +\w+ = (\d+),`, header(t, "IR/CallingConv.h")) {
		if !strings.Contains(module.String(), "@c"+match[0]+"(") {
			fmt.Fprintf(&module, "declare cc%s void @c%[1]s()\n", match[0])
		}
	}
	printed := matches(`declare (\S*) *void @c(\d+)`, run(t, module.String(), "opt", "-S", "-disable-verify"))
	for _, match := range printed {
		number, _ := strconv.ParseUint(match[1], 10, 64)
		if got := ConventionNumbered(number); got != ir.CallConv(match[0]) && !strings.HasPrefix(match[0], "riscv_vls_cc") {
			t.Errorf("convention %d is %s, want %s", number, got, match[0])
		}
	}
	if len(printed) < len(conventions) {
		t.Errorf("LLVM printed only %d conventions", len(printed))
	}
}

const cSample = `
__attribute__((error("no"))) void bad(void);
__attribute__((nomerge)) int g(int *, ...);
_Thread_local int local;
float f(float *p, int n) { int a[100]; if (n < 0) bad(); for (int i = 0; i < n; i++) p[i] /= g(a, local); return *p; }`

func TestTablesHoldWhatClangWrites(t *testing.T) {
	for _, options := range []string{
		"--target=x86_64-linux-gnu -O2 -g -fPIC -fno-plt -ffast-math -fstack-protector-strong -fstack-clash-protection -fcf-protection " +
			"-mstackrealign -fno-builtin -fno-jump-tables -Wframe-larger-than=9999 -frecord-command-line -mcmodel=medium -fno-optimize-sibling-calls",
		"--target=x86_64-linux-gnu -O1 -fsanitize=address,undefined -fsanitize-coverage=trace-pc-guard -fno-sanitize-ignorelist -pg -mfentry " +
			"-fzero-call-used-regs=all -fpatchable-function-entry=2 -mfunction-return=thunk-extern -mno-tls-direct-seg-refs -mskip-rax-setup",
		"--target=aarch64-linux-gnu -O2 -flto=thin -mbranch-protection=standard -finstrument-functions -Xclang -disable-llvm-passes -fxray-instrument",
		"--target=arm64-apple-macos14 -Os -g -x objective-c",
		"--target=nvptx64-nvidia-cuda -O2 -D_Thread_local=",
	} {
		text := run(t, cSample, "clang", append(strings.Fields("-x c -S -emit-llvm -o - "+options), "-")...)
		groups := strings.Join(slices.Concat(matches(`(?m)^attributes (.*)`, text)...), " ")
		needRows(t, "string attribute", `[ {]"([^"]+)"`, groups)
		needRows(t, "flag", `= !\{i32 [1-8], !"([^"]+)", `, text)
		needRows(t, "named metadata", `(?m)^!([a-z][\w.-]*) =`, text)
		needRows(t, "kind", `[ ,]!([a-zA-Z][\w.]*) !\d`, text)
	}
}

// TestTablesAgreeWithTheCode checks that the compiler names each request that it is said to honour,
// and that each that it looks for has a row.
func TestTablesAgreeWithTheCode(t *testing.T) {
	var code strings.Builder
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") && !strings.Contains(filepath.ToSlash(path), "ir/attr/") {
			text, err := os.ReadFile(path)
			code.Write(text)
			return err
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range namedTables {
		for _, row := range table {
			isHonoured := row.Verdict.Is(Honoured, X86) || row.Verdict.Is(Honoured, Arm) || row.Verdict.Is(Honoured, PTX)
			if name := strings.TrimPrefix(row.Name, "nvvm."); isHonoured && !strings.Contains(code.String(), name+`"`) {
				t.Errorf("%q is said to be honoured, but no code names it", row.Name)
			}
		}
	}
	needRows(t, "string attribute", `Strings\["([^"]+)"\]`, code.String())
	needRows(t, "flag", `\.Flag\("([^"]+)"\)`, code.String())
	needRows(t, "named metadata", `\.Named\("([^"]+)"\)`, code.String())
	needRows(t, "kind", `\.Attached\("([^"]+)"\)`, code.String())
}
