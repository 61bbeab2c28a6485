package verify

import (
	"math/bits"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

func (c *checker) call(x ir.Value) {
	f := c.f
	n, call, args := f.Node(x), f.Call(x), f.CallArgs(x)
	function := c.module.Types.Get(call.Type)
	c.require(n.Type == function.Elem && len(args) >= len(function.Fields) && (function.Variadic || len(args) == len(function.Fields)),
		"this call does not fit its function type")
	for i, arg := range args {
		t := f.Type(arg)
		c.require(i >= len(function.Fields) || t == function.Fields[i], "an argument does not fit the call's function type")
		c.require(t != ir.Metadata || n.Op == ir.OpIntrinsic, "only an intrinsic can take metadata")
		if i < len(call.Args) && call.Args[i].Attr != 0 {
			c.paramAttrs(&call.Args[i], t)
		}
	}
	c.paramAttrs(&call.Result, n.Type)
	if n.Flags&ir.FastMath != 0 && !c.holdsFloats(n.Type) {
		c.fail("fast-math flags need a floating-point result, not %s", c.show(n.Type))
	}
	if call.Tail == ir.MustTail {
		c.mustTail(x)
	}
	if n.Op == ir.OpIntrinsic {
		c.intrinsic(call.Intrinsic, n.Type, args)
	} else if callee := f.Arg(x, 0); f.Op(callee) == ir.OpInlineAsm {
		c.inlineAsm(f.Asm(callee).Constraints, function)
	}
}

// intrinsic checks what an intrinsic's signature leaves open.
func (c *checker) intrinsic(id ir.IntrinsicID, t ir.Type, args []ir.Value) {
	f := c.f
	pointers := func(addresses, data ir.Type) bool { return addresses.IsPtr() && sameShape(addresses, data) }
	switch {
	case id == "va_start":
		c.require(c.module.Types.Get(f.Global.Type).Variadic, "llvm.va_start can be used only in a variadic function")
	case id == "gcroot", id == "gcread", id == "gcwrite":
		c.require(f.Global.GC != "", `this intrinsic can be used only in a function that names its collector, as in gc "shadow-stack"`)
	case id == "masked.gather":
		c.require(pointers(f.Type(args[0]), t), "llvm.masked.gather needs a pointer for each lane")
	case id == "masked.scatter":
		c.require(pointers(f.Type(args[1]), f.Type(args[0])), "llvm.masked.scatter needs a pointer for each lane")
	case id == "ptrmask":
		c.require(pointers(t, f.Type(args[1])), "llvm.ptrmask takes a pointer and an integer, or vectors of them")
	case id == "threadlocal.address":
		c.require(f.Op(args[0]) == ir.OpGlobal, "llvm.threadlocal.address takes the name of a variable")
	case id == "prefetch":
		c.require(f.Word(args[1], 0) < 2 && f.Word(args[2], 0) < 4 && f.Word(args[3], 0) < 2, "an argument of llvm.prefetch is out of range")
	case id == "lround", id == "llround", id == "lrint", id == "llrint":
		c.require(sameShape(t, f.Type(args[0])), "rounding needs an integer for each lane of its operand")
	case strings.HasPrefix(string(id), "memcpy"), strings.HasPrefix(string(id), "memmove"), strings.HasPrefix(string(id), "memset"):
		c.require(!f.Type(args[2]).IsVector(), "a length must be a single integer")
	case strings.HasPrefix(string(id), "vector.reduce."):
		if isFloat := id[len("vector.reduce.")] == 'f'; isFloat && !t.IsFloat() || !isFloat && !t.IsInt() {
			c.fail("llvm.%s cannot reduce lanes of type %s", id, c.show(t))
		}
	}
}

func (c *checker) mustTail(x ir.Value) {
	f := c.f
	call, next := f.Call(x), f.Next(x)
	if f.Op(next) == ir.OpBitcast && f.Arg(next, 0) == x {
		x, next = next, f.Next(next)
	}
	c.require(f.Op(next) == ir.OpRet && (len(f.Args(next)) == 0 || f.Arg(next, 0) == x || f.IsUndefined(f.Arg(next, 0))),
		"a musttail call must be followed by a ret of its result")
	c.require(call.Conv == f.Global.Conv, "a musttail call must have the calling convention of its caller")
	if call.Conv != ir.ConvTail && call.Conv != "swifttailcc" && f.Op(x) != ir.OpIntrinsic {
		c.require(call.Type == f.Global.Type, "a musttail call must have the type of its caller")
	}
}

// inlineAsm checks that there is a constraint for each result and argument.
func (c *checker) inlineAsm(constraints string, function *ir.Composite) {
	results, args, pastOutputs := 0, 0, false
	for constraint := range strings.SplitSeq(constraints, ",") {
		if constraints == "" { // which splits into one empty constraint
			break
		}
		body, isOutput := strings.CutPrefix(constraint, "=")
		c.require(body != "", "this inline assembly has an empty constraint")
		switch {
		case isOutput && body[0] != '*':
			c.require(!pastOutputs, "the outputs of inline assembly must come before its inputs and clobbers")
			results++
		case body[0] == '~' || body[0] == '!':
			pastOutputs = true
		default:
			if args < len(function.Fields) && body[0] == '*' {
				c.require(function.Fields[args].IsPtr(), "an indirect constraint needs a pointer")
			}
			pastOutputs = pastOutputs || !isOutput
			args++
		}
	}
	got := 1
	if t := function.Elem; t == ir.Void {
		got = 0
	} else if t.IsComposite() && c.module.Types.Get(t).Form == ir.FormStruct {
		got = len(c.module.Types.Get(t).Fields)
	}
	if got != results || args != len(function.Fields) {
		c.fail("the constraints describe %d results and %d arguments, but the call has %d and %d", results, args, got, len(function.Fields))
	}
}

// paramAttrs checks the attributes of a parameter, argument or result of type t.
func (c *checker) paramAttrs(a *ir.ParamAttrs, t ir.Type) {
	const (
		extensions = ir.AttrZeroExt | ir.AttrSignExt
		inMemory   = ir.AttrByVal | ir.AttrByRef | ir.AttrSRet | ir.AttrInAlloca | ir.AttrPreallocated
		ofPointers = inMemory | ir.AttrElementType | ir.AttrNest | ir.AttrNoAlias | ir.AttrNoCapture | ir.AttrNonNull |
			ir.AttrSwiftError | ir.AttrAlign | ir.AttrReadNone | ir.AttrReadOnly
	)
	if a.Has(extensions) && !t.IsInt() || a.Has(ofPointers) && !t.IsPtr() || a.Has(inMemory) && t.IsVector() || a.Attr != 0 && t == ir.Void {
		c.fail("an attribute here does not apply to a value of type %s", c.show(t))
	}
	c.require(a.Attr&extensions != extensions, "a value cannot be both zeroext and signext")
	if a.Has(inMemory) {
		c.require(bits.OnesCount64(uint64(a.Attr&(inMemory|ir.AttrNest))) == 1,
			"byval, byref, sret, inalloca, preallocated and nest exclude one another")
		if !a.Has(ir.AttrSRet) {
			c.sized(a.Type)
		}
	}
}
