package nvptx

import (
	"fmt"
	"strconv"
	"strings"
)

// The matrix instructions take each matrix as a list of registers, whose length follows from the
// shape and the element type. So their rows are computed.

const (
	pointerSpace = ".{p0=,p1=.global,p3=.shared}*"
	layout       = "{row,col}"
)

// matrixFamily returns the row for one ldmatrix, stmatrix, mma or wmma intrinsic.
func matrixFamily(name string) (family, bool) {
	if c, ok := match("{ld,st}matrix.sync.aligned.m8n8.x{1,2,4}{,.trans}.b16.{p0=,p3=.shared}*", untypedPointer(name), nil); ok {
		count, _ := strconv.Atoi(c[1])
		mnemonic, values := c[0]+"matrix.sync.aligned.m8n8.x"+c[1]+c[2]+c[3]+".b16 ", fragment{"r32", count}
		if c[0] == "ld" {
			return family{"", values.String() + " = [" + c[3] + "]", mnemonic + values.list() + ", [#]", 75, 65}, true
		}
		return family{"", "= [" + c[3] + "] " + values.String(), mnemonic + "[#], " + values.list(), 90, 78}, true
	}
	if rest, ok := strings.CutPrefix(name, "wmma."); ok {
		return warpMatrixFamily(untypedPointer(rest))
	}
	return multiplyFamily(name)
}

// untypedPointer drops the element type from a last suffix such as p3i8.
func untypedPointer(name string) string {
	if i := strings.LastIndex(name, ".p"); i >= 0 && len(name) > i+3 && isDigit(name[i+2]) && !isDigit(name[i+3]) {
		return name[:i+3]
	}
	return name
}

// fragment is one thread's share of a matrix.
type fragment struct {
	register string
	count    int
}

func (f fragment) String() string { return f.register + "*" + strconv.Itoa(f.count) }

func (f fragment) list() string { return "{#" + strings.Repeat(", #", f.count-1) + "}" }

// fragmentOf divides a matrix among the 32 threads of a warp.
func fragmentOf(rows, columns int, element string) fragment {
	bits, _ := strconv.Atoi(strings.TrimLeft(element, "bfstu"))
	switch element {
	case "f64":
		return fragment{"r64", rows * columns / 32}
	case "e4m3", "e5m2":
		bits = 8
	}
	return fragment{"r32", max(rows*columns*bits/(32*32), 1)}
}

type shape struct{ m, n, k int }

func parseShape(text string) (s shape) {
	_, _ = fmt.Sscanf(text, "m%dn%dk%d", &s.m, &s.n, &s.k) // the patterns admit only well-formed shapes
	return s
}

func multiplyRow(mnemonic string, d, a, b, c fragment, sm, ptx version) family {
	return family{
		signature: fmt.Sprint(d, " = ", a, " ", b, " ", c),
		code:      mnemonic + " " + strings.Join([]string{d.list(), a.list(), b.list(), c.list()}, ", "),
		sm:        sm, ptx: ptx,
	}
}

// multiplies lists the forms of mma. The captures are the shape, both layouts, a modifier and types;
// types gives those of d, a, b and c from them.
var multiplies = [...]struct {
	name, types string
	sm, ptx     version
}{
	{"mma.{m8n8k4}." + layout + "." + layout + "{}.{f16.f16=f16.f16.f16.f16,f32.f16=f32.f16.f16.f16,f32.f32=f32.f16.f16.f32}", "$5", 70, 64},
	{"mma.{m16n8k8}.{row}.{col}{}.{f16.f16=f16,f32.f32=f32}", "$5.f16.f16.$5", 75, 65},
	{"mma.{m16n8k16}.{row}.{col}{}.{f16.f16=f16,f32.f32=f32}", "$5.f16.f16.$5", 80, 70},
	{"mma.{m16n8k8,m16n8k16}.{row}.{col}{}.bf16", "f32.bf16.bf16.f32", 80, 70},
	{"mma.{m16n8k4,m16n8k8}.{row}.{col}{}.tf32", "f32.tf32.tf32.f32", 80, 70},
	{"mma.{m8n8k4}.{row}.{col}{}.f64", "f64.f64.f64.f64", 80, 70},
	{"mma.{m16n8k4,m16n8k8,m16n8k16}.{row}.{col}{}.f64", "f64.f64.f64.f64", 90, 78},
	{"mma.{m8n8k16}.{row}.{col}{,.satfinite}.{s8=s8.s8,u8=u8.u8,s8.u8,u8.s8}", "s32.$5.s32", 75, 65},
	{"mma.{m8n8k32}.{row}.{col}{,.satfinite}.{s4=s4.s4,u4=u4.u4,s4.u4,u4.s4}", "s32.$5.s32", 75, 65},
	{"mma.{m16n8k16,m16n8k32}.{row}.{col}{,.satfinite}.{s8=s8.s8,u8=u8.u8,s8.u8,u8.s8}", "s32.$5.s32", 80, 70},
	{"mma.{m16n8k32,m16n8k64}.{row}.{col}{,.satfinite}.{s4=s4.s4,u4=u4.u4,s4.u4,u4.s4}", "s32.$5.s32", 80, 70},
	{"mma.{m16n8k32}.{row}.{col}{}.f32.{e4m3,e5m2}.{e4m3,e5m2}.f32", "f32.$5.$6.f32", 89, 84},
}

func multiplyFamily(name string) (family, bool) {
	for _, row := range multiplies {
		captures, ok := match(row.name, name, nil)
		if !ok {
			continue
		}
		s, types := parseShape(captures[0]), substitute(row.types, captures)
		t := strings.Split(types, ".")
		copies := 1
		if captures[0] == "m8n8k4" && t[1] == "f16" { // a warp does four such products at once
			copies = 4
		}
		return multiplyRow(substitute("mma.sync.aligned.$1.$2.$3$4.", captures)+types,
			fragmentOf(copies*s.m, s.n, t[0]), fragmentOf(copies*s.m, s.k, t[1]),
			fragmentOf(copies*s.k, s.n, t[2]), fragmentOf(copies*s.m, s.n, t[3]), row.sm, row.ptx), true
	}
	return family{}, false
}

// warpFragment is fragmentOf for wmma, where operands of half always fill eight registers.
func warpFragment(s shape, matrix, element string) fragment {
	switch {
	case matrix == "c" || matrix == "d":
		return fragmentOf(s.m, s.n, element)
	case element == "f16":
		return fragment{"r32", 8}
	case matrix == "a":
		return fragmentOf(s.m, s.k, element)
	}
	return fragmentOf(s.k, s.n, element)
}

// warpLevel returns the first processor and release of PTX that have wmma on an element type.
func warpLevel(element string) (sm, ptx version) {
	switch element {
	case "f16", "f32":
		return 70, 63
	case "s8", "u8", "s32":
		return 72, 63
	}
	return 80, 70
}

func warpMatrixFamily(name string) (family, bool) {
	const shapes = "{m16n16k16,m32n8k16,m8n32k16,m16n16k8,m8n8k4}"
	if c, ok := match(shapes+".{load.a,load.b,load.c,store.d}."+layout+"{=0,.stride=1}.{f16,f32,f64,bf16,tf32,s8,u8,s32}"+pointerSpace, name, nil); ok {
		values := warpFragment(parseShape(c[0]), c[1][len(c[1])-1:], c[4])
		f, mnemonic := family{}, substitute("wmma.$2.sync.aligned.$3.$1$6.$5 ", c)
		f.sm, f.ptx = warpLevel(c[4])
		if f.signature, f.code = values.String()+" = ["+c[5]+"]", mnemonic+values.list()+", [#]"; c[1] == "store.d" {
			f.signature, f.code = "= ["+c[5]+"] "+values.String(), mnemonic+"[#], "+values.list()
		}
		if c[3] == "1" {
			f.signature, f.code = f.signature+" u32", f.code+", #"
		}
		return f, true
	}
	c, ok := match(shapes+".mma."+layout+"."+layout+".{f16.f16=f16.f16.f16,f16.f32=f16.f16.f32,f32.f16=f32.f16.f16,f32.f32=f32.f16.f32,"+
		"bf16=f32.bf16.f32,tf32=f32.tf32.f32,f64=f64.f64.f64,s8=s32.s8.s32,u8=s32.u8.s32}{,.satfinite}", name, nil)
	if !ok {
		return family{}, false
	}
	s, t := parseShape(c[0]), strings.Split(c[3], ".") // of d, of a and b, and of c
	types := []string{t[0], t[1], t[1], t[2]}
	if t[1] == "f16" {
		types = []string{t[0], t[2]}
	}
	sm, ptx := warpLevel(t[1])
	return multiplyRow(substitute("wmma.mma.sync.aligned.$2.$3.$1.", c)+strings.Join(types, ".")+c[4],
		warpFragment(s, "d", t[0]), warpFragment(s, "a", t[1]), warpFragment(s, "b", t[1]), warpFragment(s, "c", t[2]), sm, ptx), true
}
