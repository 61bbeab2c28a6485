package nvptx

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
	"github.com/gollc/gollc/internal/suggest"
)

// family is a row of a table of intrinsics.
//
// In its name, {a,b} offers alternatives, and {a=x} matches a but stands for x; a last * allows any
// type suffix. $1 to $9 in the other fields stand for what the braces matched.
//
// Its signature is "results = arguments", in PTX's types. An argument may also be "imm" for a
// constant or "[space]" for an address; "t*3" repeats t.
//
// Its code is a [form] whose #n is the n-th of the results and arguments together.
type family struct {
	name, signature, code string
	sm, ptx               version
}

// intrinsic is one member of a family.
type intrinsic struct {
	need       level
	operands   []string // the results, then the arguments
	numResults int
	checked    ir.Type // the function type that was last found to suit it
	retired    bool    // it does not name the threads that take part, as sm_70 and PTX 6.4 together demand
	code       string  // a form
	order      []int   // the operand for each # of the code; nil if they come in their own order
}

// match returns what the braces of a family's name stand for, if a name belongs to it.
func match(pattern, name string, captures []string) ([]string, bool) {
	literal, rest, found := strings.Cut(pattern, "{")
	if !found {
		stem, open := strings.CutSuffix(literal, "*")
		return captures, name == stem || open && strings.HasPrefix(name, stem+".")
	}
	name, ok := strings.CutPrefix(name, literal)
	if !ok {
		return nil, false
	}
	choices, rest, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		written, meant, renamed := strings.Cut(choice, "=")
		if !renamed {
			meant = written
		}
		if tail, ok := strings.CutPrefix(name, written); ok {
			if all, ok := match(rest, tail, append(captures, meant)); ok {
				return all, true
			}
		}
	}
	return nil, false
}

func substitute(text string, captures []string) string {
	for i, capture := range captures {
		text = strings.ReplaceAll(text, "$"+strconv.Itoa(i+1), capture)
	}
	return text
}

func expandRepeats(list string) (words []string) {
	for word := range strings.FieldsSeq(list) {
		word, times, repeated := strings.Cut(word, "*")
		count := 1
		if repeated {
			count, _ = strconv.Atoi(times)
		}
		words = append(words, slices.Repeat([]string{word}, count)...)
	}
	return words
}

func (f *family) member(captures []string) *intrinsic {
	results, arguments, _ := strings.Cut(substitute(f.signature, captures), "=")
	in := &intrinsic{need: level{sm: f.sm, ptx: f.ptx}, operands: expandRepeats(results)}
	in.numResults, in.operands = len(in.operands), append(in.operands, expandRepeats(arguments)...)
	if f.sm == sm90a {
		in.need.sm, in.need.suffix = 90, "a"
	}
	in.retired = (strings.HasPrefix(f.code, "shfl.") || strings.HasPrefix(f.code, "vote.")) && !strings.Contains(f.code, ".sync")
	pieces := strings.Split(substitute(f.code, captures), "#")
	for i, piece := range pieces[1:] {
		if piece != "" && isDigit(piece[0]) {
			in.order, pieces[i+1] = append(in.order, int(piece[0]-'0')), piece[1:]
		}
	}
	in.code = strings.Join(pieces, "#")
	if name, operands, found := strings.Cut(in.code, " "); found && name != "{" && !strings.HasSuffix(name, ";") {
		in.code = name + " \t" + operands
	}
	return in
}

// sm90a stands for sm_90a in a table.
const sm90a version = 901

// findIntrinsic returns nil for a name that no table has.
func findIntrinsic(id string) *intrinsic {
	name, isNVVM := strings.CutPrefix(id, "nvvm.")
	tables := [][]family{genericIntrinsics[:]}
	if isNVVM {
		tables = [][]family{arithmeticIntrinsics[:], conversionIntrinsics[:], threadIntrinsics[:], memoryIntrinsics[:]}
	}
	for _, table := range tables {
		for i := range table {
			if captures, ok := match(table[i].name, name, nil); ok {
				return table[i].member(captures)
			}
		}
	}
	if f, ok := matrixFamily(name); ok && isNVVM {
		return f.member(nil)
	}
	return nil
}

// spellings lists the names in a pattern.
func spellings(pattern string) (names []string) {
	literal, rest, found := strings.Cut(pattern, "{")
	if !found {
		return []string{strings.TrimSuffix(literal, "*")}
	}
	choices, rest, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		written, _, _ := strings.Cut(choice, "=")
		for _, tail := range spellings(rest) {
			names = append(names, literal+written+tail)
		}
	}
	return names
}

func (g *generator) refuseIntrinsic(id string) {
	var names []string
	for _, f := range slices.Concat(arithmeticIntrinsics[:], conversionIntrinsics[:], threadIntrinsics[:], memoryIntrinsics[:]) {
		names = append(names, spellings("llvm.nvvm."+f.name)...)
	}
	g.Refuse("llvm.%s is not supported on NVPTX%s", id, suggest.Hint("llvm."+id, names))
}

// widthOf returns the bits of the register that holds a PTX type, or 0 if it is not one.
func widthOf(name string) int {
	switch {
	case name == "pred":
		return 1
	case strings.HasSuffix(name, "8x2"), strings.HasSuffix(name, "16"):
		return 16
	case strings.HasSuffix(name, "16x2"), strings.HasSuffix(name, "32"):
		return 32
	case strings.HasSuffix(name, "64"):
		return 64
	}
	return 0
}

// suits reports whether a part is what a signature asks for.
func suits(wanted string, part sdag.Part) bool {
	switch {
	case part.Count != 1:
		return false
	case wanted == "imm":
		return part.Member.IsInt() && !part.Member.IsVector()
	case wanted[0] == '[':
		suffix, _ := spaceSuffix(part.Member.AddrSpace())
		return part.Member.IsPtr() && wanted == "["+suffix+"]"
	}
	return widthOf(wanted) == part.Type.TotalBits()
}

// checkIntrinsic finds an intrinsic, and refuses a call that does not suit it or the target.
func (g *generator) checkIntrinsic(id ir.IntrinsicID, sig *sdag.Signature) *intrinsic {
	in := findIntrinsic(string(id))
	if in == nil {
		g.refuseIntrinsic(string(id))
	}
	results, arguments := in.operands[:in.numResults], in.operands[in.numResults:]
	if !slices.EqualFunc(results, sig.Results, suits) || !slices.EqualFunc(arguments, sig.Args, suits) {
		g.Refuse("llvm.%s has the wrong type: it takes %v and returns %v", id, arguments, results)
	}
	if why := g.demand(in.need); why != "" {
		g.Refuse("llvm.%s %s", id, why)
	}
	if in.retired && g.has(70, 64) {
		g.Refuse("llvm.%s does not exist from sm_70 and PTX 6.4 on; use its .sync form", id)
	}
	return in
}

func (g *generator) intrinsic(v ir.Value) {
	id, sig := g.Call(v).Intrinsic, g.Signature(v)
	in := g.intrinsics[id]
	if in == nil || in.checked != g.Call(v).Type {
		in = g.checkIntrinsic(id, sig)
		in.checked, g.intrinsics[id] = g.Call(v).Type, in
	}
	arguments := in.operands[in.numResults:]
	operands := g.list[:0]
	for i, r := range g.Results(v, in.numResults) {
		if r == mir.NoVReg {
			r = g.Temp(sig.Results[i].Type)
		}
		operands = append(operands, mir.Def(r))
	}
	for i, arg := range g.Args(v) {
		operands = append(operands, g.intrinsicArgument(arguments[i], arg, sig.Args[i].Member, i))
	}
	own := len(operands)
	for _, i := range in.order {
		operands = append(operands, operands[i])
	}
	if g.list = operands; in.order != nil {
		operands = operands[own:]
	}
	g.emit(g.spell(in.code), operands...)
}

func (g *generator) intrinsicArgument(wanted string, arg ir.Value, t ir.Type, i int) mir.Operand {
	switch {
	case wanted == "imm":
		if g.Op(arg) != ir.OpConst {
			g.Refuse("argument %d of llvm.%s must be a constant", i+1, g.Call(g.Current()).Intrinsic)
		}
		return mir.Imm(int64(g.Node(arg).Aux & t.Mask()))
	case wanted[0] == '[':
		return g.address(arg, t.AddrSpace())
	case wanted[0] == 'b' && t.IsInt() && !strings.HasPrefix(wanted, "bf"), wanted[0] == 'u' && t.IsInt(), wanted[0] == 's' && t.IsInt(),
		wanted == "f32" && t == ir.Float, wanted == "f64" && t == ir.Double:
		return g.source(arg)
	}
	return g.Use(arg)
}
