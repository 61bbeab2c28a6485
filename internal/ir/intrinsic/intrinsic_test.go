package intrinsic

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
)

func TestEveryRowIsFound(t *testing.T) {
	for i := range table {
		if row := &table[i]; Lookup(Prefix+string(row.ID)) != row {
			t.Errorf("%s is not found; is the table sorted?", row.ID)
		}
	}
	for op := range ir.FirstTargetOp {
		if op.IsIntrinsic() && Lookup(Prefix+op.String()+".i32").Op != op {
			t.Errorf("llvm.%s does not become its opcode", op)
		}
	}
}

func TestLookup(t *testing.T) {
	for name, want := range map[string]ir.IntrinsicID{
		"llvm.memcpy.p0i8.p0i8.i64":                         "memcpy",
		"llvm.memcpy.inline.p0.p0.i64":                      "memcpy.inline",
		"llvm.experimental.vector.reduce.v2.fadd.f32.v4f32": "vector.reduce.fadd",
		"llvm.flt.rounds":                                   "get.rounding",
		"llvm.trap.i32":                                     "",
	} {
		if got := Lookup(name).ID; got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if Lookup("memcpy") != nil || Lookup("llvm.x86.sse2.pause").IsUnknown() || !Lookup("llvm.").IsUnknown() {
		t.Error("a name is in the wrong class")
	}
}

// example returns a function type that fits a signature.
func example(m *ir.Module, s signature) ir.Type {
	samples := map[pattern]ir.Type{
		anyInt: ir.I64, anyFloat: ir.Vector(4, ir.Float), anyPtr: ir.Ptr, anyType: ir.Ptr,
		anyVector: ir.Vector(4, ir.I32), anyPtrVector: ir.Vector(4, ir.Ptr),
	}
	var overloads, list []ir.Type
	for _, p := range s {
		if p.isOverloaded() {
			overloads = append(overloads, samples[p&^imm])
		}
	}
	for _, p := range s {
		if p == pair || p == variadic {
			continue
		}
		candidates := slices.Concat([]ir.Type{samples[p&^imm]}, fixedTypes[:], overloads, []ir.Type{ir.Vector(4, ir.I1)})
		list = append(list, candidates[slices.IndexFunc(candidates, func(t ir.Type) bool { return (p &^ imm).matches(t, overloads) })])
	}
	if s[0] == pair {
		list = append([]ir.Type{m.Types.Struct(list[:2]...)}, list[2:]...)
	}
	return m.Types.Func(list[0], list[1:], slices.Contains(s, variadic))
}

// LLVM gives its own attributes to a declaration whose name and type it knows.
func TestRowsAgreeWithLLVM(t *testing.T) {
	var m ir.Module
	var src strings.Builder
	rows := map[string]*Info{}
	for i := range table {
		row := &table[i]
		if !row.HasSignature() || row.ID == "vector.splice" { // which LLVM 22 rewrites as it reads
			continue
		}
		function := example(&m, row.signature)
		overloads, _ := row.Match(&m.Types, m.Types.Get(function), nil)
		name := printer.IntrinsicName(&m, row.ID, overloads...)
		rows[name] = row
		src.WriteString("declare " + strings.Replace(string(printer.AppendType(nil, &m, function)), " (", " @"+name+"(", 1) + "\n")
	}
	opt := exec.Command(testenv.Tool(t, "opt"), "-S")
	opt.Stdin = strings.NewReader(src.String())
	out, err := opt.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for declaration := range strings.SplitSeq(string(out), "\n\n") {
		attrs, rest, _ := strings.Cut(declaration, " @")
		name, params, _ := strings.Cut(rest, "(")
		row := rows[name]
		if row == nil {
			continue
		}
		delete(rows, name)
		for attr, claim := range map[ir.Attr]string{
			ir.AttrNoUnwind: "nounwind", ir.AttrNoReturn: "noreturn", ir.AttrReadNone: "memory(none)", ir.AttrReadOnly: "read)",
		} {
			if row.Attr.Has(attr) && !strings.Contains(attrs, claim) {
				t.Errorf("the table claims %s for:\n%s", claim, declaration)
			}
		}
		for i, param := range strings.Split(params, ",") {
			if row.IsImmediate(i) != strings.Contains(param, "immarg") {
				t.Errorf("the table is wrong about whether argument %d is immediate in:\n%s", i+1, declaration)
			}
		}
	}
	for name := range rows {
		t.Errorf("LLVM gives %s another name", name)
	}
}
