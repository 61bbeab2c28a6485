package text

import (
	"math"
	"math/bits"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
	"github.com/gollc/gollc/internal/ir/build"
)

// opcode returns the opcode of the instruction that a word starts, or OpInvalid.
func opcode(word string) ir.Op {
	switch word {
	case "add":
		return ir.OpAdd
	case "sub":
		return ir.OpSub
	case "mul":
		return ir.OpMul
	case "udiv":
		return ir.OpUDiv
	case "sdiv":
		return ir.OpSDiv
	case "urem":
		return ir.OpURem
	case "srem":
		return ir.OpSRem
	case "shl":
		return ir.OpShl
	case "lshr":
		return ir.OpLShr
	case "ashr":
		return ir.OpAShr
	case "and":
		return ir.OpAnd
	case "or":
		return ir.OpOr
	case "xor":
		return ir.OpXor
	case "fadd":
		return ir.OpFAdd
	case "fsub":
		return ir.OpFSub
	case "fmul":
		return ir.OpFMul
	case "fdiv":
		return ir.OpFDiv
	case "frem":
		return ir.OpFRem
	case "fneg":
		return ir.OpFNeg
	case "icmp":
		return ir.OpICmp
	case "fcmp":
		return ir.OpFCmp
	case "trunc":
		return ir.OpTrunc
	case "zext":
		return ir.OpZExt
	case "sext":
		return ir.OpSExt
	case "fptrunc":
		return ir.OpFPTrunc
	case "fpext":
		return ir.OpFPExt
	case "fptoui":
		return ir.OpFPToUI
	case "fptosi":
		return ir.OpFPToSI
	case "uitofp":
		return ir.OpUIToFP
	case "sitofp":
		return ir.OpSIToFP
	case "ptrtoint":
		return ir.OpPtrToInt
	case "ptrtoaddr":
		return ir.OpPtrToAddr
	case "inttoptr":
		return ir.OpIntToPtr
	case "bitcast":
		return ir.OpBitcast
	case "addrspacecast":
		return ir.OpAddrSpaceCast
	case "phi":
		return ir.OpPhi
	case "select":
		return ir.OpSelect
	case "freeze":
		return ir.OpFreeze
	case "getelementptr":
		return ir.OpGEP
	case "extractelement":
		return ir.OpExtractElement
	case "insertelement":
		return ir.OpInsertElement
	case "shufflevector":
		return ir.OpShuffle
	case "extractvalue":
		return ir.OpExtractValue
	case "insertvalue":
		return ir.OpInsertValue
	case "alloca":
		return ir.OpAlloca
	case "load":
		return ir.OpLoad
	case "store":
		return ir.OpStore
	case "atomicrmw":
		return ir.OpAtomicRMW
	case "cmpxchg":
		return ir.OpCmpXchg
	case "fence":
		return ir.OpFence
	case "va_arg":
		return ir.OpVAArg
	case "call", "tail", "musttail", "notail":
		return ir.OpCall
	case "landingpad":
		return ir.OpLandingPad
	case "catchpad":
		return ir.OpCatchPad
	case "cleanuppad":
		return ir.OpCleanupPad
	case "ret":
		return ir.OpRet
	case "br":
		return ir.OpBr
	case "switch":
		return ir.OpSwitch
	case "indirectbr":
		return ir.OpIndirectBr
	case "invoke":
		return ir.OpInvoke
	case "callbr":
		return ir.OpCallBr
	case "resume":
		return ir.OpResume
	case "unreachable":
		return ir.OpUnreachable
	case "catchswitch":
		return ir.OpCatchSwitch
	case "catchret":
		return ir.OpCatchRet
	case "cleanupret":
		return ir.OpCleanupRet
	}
	return ir.OpInvalid
}

func flagNamed(word string) ir.Flags {
	switch word {
	case "nuw":
		return ir.NUW
	case "nsw", "nusw":
		return ir.NSW
	case "inbounds":
		return ir.InBounds | ir.NSW
	case "exact":
		return ir.Exact
	case "disjoint":
		return ir.Disjoint
	case "nneg":
		return ir.NNeg
	case "samesign":
		return ir.SameSign
	case "fast":
		return ir.FastMath
	case "nnan":
		return ir.NNaN
	case "ninf":
		return ir.NInf
	case "nsz":
		return ir.NSZ
	case "arcp":
		return ir.ARcp
	case "contract":
		return ir.Contract
	case "afn":
		return ir.AFn
	case "reassoc":
		return ir.Reassoc
	}
	return 0
}

// flags reads the flags that may follow an opcode.
func (p *parser) flags(op ir.Op) (flags ir.Flags) {
	for p.kind == tokWord {
		flag := flagNamed(p.text)
		if flag == 0 {
			break
		}
		if !build.AllowedFlags(op).Has(flag) || flag == ir.NSW && (op == ir.OpGEP) != (p.text == "nusw") {
			p.fail("%s cannot have the flag %s", op, p.text)
		}
		flags |= flag
		p.next()
	}
	return flags
}

func (p *parser) predicate(op ir.Op) ir.Pred {
	first, last := ir.FFalse, ir.FTrue
	if op == ir.OpICmp {
		first, last = ir.EQ, ir.SLE
	}
	for pred := first; pred <= last; pred++ {
		if p.acceptWord(pred.String()) { // the gaps have no name, and match no word
			return pred
		}
	}
	p.expected("a predicate of " + op.String())
	return 0
}

// enumerator reads the name of one of the values from first to last, if that is what comes next.
func enumerator[T interface {
	~uint8
	String() string
}](p *parser, first, last T) (value T, ok bool) {
	for candidate := first; candidate <= last; candidate++ {
		if p.acceptWord(candidate.String()) {
			return candidate, true
		}
	}
	return value, false
}

// pathStep reads an index of extractvalue or insertvalue.
func (p *parser) pathStep() {
	p.path = append(p.path, int32(p.unsigned("an index", math.MaxInt32)))
}

// alignment reads a number of bytes.
func (p *parser) alignment() ir.Align {
	pos := p.here()
	return build.Alignment(p.unsigned("an alignment", math.MaxUint64), pos)
}

// callConv reads a calling convention, if there is one.
func (p *parser) callConv() ir.CallConv {
	const webKitJS, firstVectorLength, defaultVectorLength = 12, 112, 128
	word := p.word()
	if len(word) < len("spir_func") && !strings.HasSuffix(word, "cc") && !strings.HasPrefix(word, "cc") || p.unit.index.Named(word) != nil {
		return ir.ConvC // as for most calls
	}
	conv, ok := attr.ConventionNamed(word)
	switch number, end := digits(word, len("cc")); {
	case ok:
	case word == "webkit_jscc":
		conv = attr.ConventionNumbered(webKitJS)
	case word == "cc":
		p.next()
		return attr.ConventionNumbered(p.unsigned("a calling convention", attr.MaxConvention))
	case word == "riscv_vls_cc":
		length := uint64(defaultVectorLength)
		p.next()
		if p.accept('(') {
			length = p.unsigned("a vector length", 1<<16)
			p.expect(')')
		}
		return attr.ConventionNumbered(firstVectorLength + uint64(bits.Len64(length/64)))
	case !strings.HasPrefix(word, "cc"):
		return ir.ConvC
	case end != len(word) || number > attr.MaxConvention:
		p.expected("a calling convention")
	default:
		conv = attr.ConventionNumbered(number)
	}
	p.next()
	return conv
}
