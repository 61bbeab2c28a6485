package nvptx_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/gollc/gollc/internal/check/testenv"
)

// declaration is an intrinsic as LLVM's own library declares it.
type declaration struct {
	name, result string
	params       []parameter
	attributes   string
}

type parameter struct {
	t         string
	immediate bool
	bounds    []int64 // the least and the greatest value, if LLVM states them
}

var (
	declarationLine = regexp.MustCompile(`(?m)^declare (?:noundef |range\(.*?\) )*(.*?) @(llvm\.nvvm\.[\w.]+)\((.*)\) (#\d+)$`)
	parameterText   = regexp.MustCompile(`(<.*?>|ptr addrspace\(\d+\)|\w+)((?:[^,(]|\(.*?\))*)`)
	rangeText       = regexp.MustCompile(`range\(i\d+ (\d+), (\d+)\)`)
	vectorType      = regexp.MustCompile(`^<(\d+) x (i32|float)>$`)

	declarationsOnce sync.Once
	declarationsText []byte
	errDeclarations  error
)

func declarations(t *testing.T) (all []declaration) {
	python := testenv.Tool(t, "python3")
	libraries, _ := filepath.Glob("/usr/lib/*/libLLVM.so." + testenv.LLVMVersion + ".*")
	if len(libraries) == 0 {
		testenv.Missing(t, "libLLVM")
	}
	declarationsOnce.Do(func() {
		declarationsText, errDeclarations = exec.Command(python, "testdata/declarations.py", libraries[0]).Output()
	})
	if errDeclarations != nil {
		t.Fatal(errDeclarations)
	}
	text, groups, _ := strings.Cut(string(declarationsText), "\nattributes")
	for _, line := range declarationLine.FindAllStringSubmatch(text, -1) {
		d := declaration{name: line[2], result: line[1]}
		_, d.attributes, _ = strings.Cut(groups, line[4]+" = ")
		d.attributes, _, _ = strings.Cut(d.attributes, "\n")
		for _, p := range parameterText.FindAllStringSubmatch(line[3], -1) {
			param := parameter{t: p[1], immediate: strings.Contains(p[2], "immarg")}
			if ends := rangeText.FindStringSubmatch(p[2]); ends != nil {
				low, _ := strconv.ParseInt(ends[1], 10, 64)
				high, _ := strconv.ParseInt(ends[2], 10, 64)
				param.bounds = []int64{low, high - 1}
			}
			d.params = append(d.params, param)
		}
		all = append(all, d)
	}
	if len(all) < 2500 {
		t.Fatalf("LLVM declares only %d intrinsics", len(all))
	}
	return all
}

// caller writes a function round one call. Inline assembly makes each argument and takes each result, so
// that all compilers give the same text round the instruction, and it shows which register is which.
type caller struct {
	strings.Builder
	values int
	// constant, if set, stands for each number, and addresses then have offsets.
	constant string
}

func (c *caller) define(format string, args ...any) string {
	c.values++
	fmt.Fprintf(c, "  %%v%d = "+format+"\n", append([]any{c.values}, args...)...)
	return "%v" + strconv.Itoa(c.values)
}

// carrier returns the integer that holds a type in a register, and its constraint.
func carrier(t string) (integer, constraint string) {
	switch {
	case t == "i1":
		return t, "b"
	case t == "i16" || t == "half" || t == "bfloat":
		return "i16", "h"
	case t == "i64" || t == "double" || strings.HasPrefix(t, "ptr") && t != "ptr addrspace(6)":
		return "i64", "l"
	}
	return "i32", "r"
}

func (c *caller) argument(t string) string {
	if lanes := vectorType.FindStringSubmatch(t); lanes != nil {
		vector := "poison"
		count, _ := strconv.Atoi(lanes[1])
		for i := range count {
			vector = c.define("insertelement %s %s, %s %s, i32 %d", t, vector, lanes[2], c.argument(lanes[2]), i)
		}
		return vector
	}
	if t == "i128" {
		low, high := c.define("zext i64 %s to i128", c.argument("i64")), c.define("zext i64 %s to i128", c.argument("i64"))
		return c.define("or i128 %s, %s", low, c.define("shl i128 %s, 64", high))
	}
	integer, constraint := carrier(t)
	x := c.constant
	if x == "" || strings.HasPrefix(t, "ptr") || t == "i1" {
		x = c.define(`call %s asm sideeffect "in $0;", "=%s"()`, integer, constraint)
	}
	if !strings.HasPrefix(t, "ptr") {
		return c.define("bitcast %s %s to %s", integer, x, t)
	}
	x = c.define("inttoptr %s %s to %s", integer, x, t)
	if c.constant != "" {
		return c.define("getelementptr i8, %s %s, i32 128", t, x)
	}
	return x
}

func (c *caller) consume(t, x string) {
	lanes := vectorType.FindStringSubmatch(t)
	switch integer, constraint := carrier(t); {
	case t[0] == '{':
		for i, member := range strings.Split(strings.Trim(t, "{ }"), ", ") {
			c.consume(member, c.define("extractvalue %s %s, %d", t, x, i))
		}
	case lanes != nil:
		count, _ := strconv.Atoi(lanes[1])
		for i := range count {
			c.consume(lanes[2], c.define("extractelement %s %s, i32 %d", t, x, i))
		}
	default:
		cast := "bitcast"
		if strings.HasPrefix(t, "ptr") {
			cast = "ptrtoint"
		}
		x = c.define("%s %s %s to %s", cast, t, x, integer)
		fmt.Fprintf(c, "  call void asm sideeffect \"out $0;\", %q(%s %s)\n", constraint, integer, x)
	}
}

// call adds a function that calls an intrinsic with the given immediate arguments.
func (c *caller) call(d *declaration, immediates []int64) {
	c.values++
	fmt.Fprintf(c, "define void @f%d() local_unnamed_addr {\n", c.values)
	var args []string
	for _, p := range d.params {
		if p.immediate {
			args, immediates = append(args, fmt.Sprint(p.t, " ", immediates[0])), immediates[1:]
		} else {
			args = append(args, p.t+" "+c.argument(p.t))
		}
	}
	if call := fmt.Sprintf("call %s @%s(%s)", d.result, d.name, strings.Join(args, ", ")); d.result == "void" {
		c.WriteString("  " + call + "\n")
	} else {
		c.consume(d.result, c.define("%s", call))
	}
	c.WriteString("  ret void\n}\n")
}
