package irparse

import (
	"math"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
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

func allowedFlags(op ir.Op) ir.Flags {
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl, ir.OpTrunc:
		return ir.NUW | ir.NSW
	case ir.OpGEP:
		return ir.NUW | ir.NSW | ir.InBounds
	case ir.OpUDiv, ir.OpSDiv, ir.OpLShr, ir.OpAShr:
		return ir.Exact
	case ir.OpOr:
		return ir.Disjoint
	case ir.OpZExt, ir.OpUIToFP:
		return ir.NNeg
	case ir.OpICmp:
		return ir.SameSign
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFRem, ir.OpFNeg, ir.OpFCmp,
		ir.OpFPTrunc, ir.OpFPExt, ir.OpPhi, ir.OpSelect, ir.OpCall:
		return ir.FastMath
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
		if !allowedFlags(op).Has(flag) || flag == ir.NSW && (op == ir.OpGEP) != (p.text == "nusw") {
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
	const largest = 1 << 32
	pos := p.pos
	bytes := p.unsigned("an alignment", largest)
	if bytes == 0 || bytes&(bytes-1) != 0 {
		p.failAt(pos, "an alignment must be a power of two")
	}
	return ir.AlignOfBytes(bytes)
}

// callConv reads a calling convention, if there is one.
func (p *parser) callConv() ir.CallConv {
	word := p.word()
	switch word {
	case "ccc":
		p.next()
		return ir.ConvC
	case "cc":
		p.next()
		return numberedConv(p.unsigned("a calling convention", maxConv))
	case "riscv_vls_cc":
		if p.next(); p.accept('(') {
			word += "(" + strconv.FormatUint(p.unsigned("a vector length", 1<<16), 10) + ")"
			p.expect(')')
		}
	case "fastcc", "coldcc", "tailcc", "ghccc", "anyregcc", "preserve_mostcc", "preserve_allcc", "preserve_nonecc",
		"swiftcc", "swifttailcc", "cxx_fast_tlscc", "cfguard_checkcc", "graalcc", "hhvmcc", "hhvm_ccc",
		"x86_stdcallcc", "x86_fastcallcc", "x86_thiscallcc", "x86_vectorcallcc", "x86_regcallcc", "x86_intrcc",
		"x86_64_sysvcc", "win64cc", "intel_ocl_bicc", "ptx_kernel", "ptx_device", "spir_kernel", "spir_func",
		"arm_apcscc", "arm_aapcscc", "arm_aapcs_vfpcc", "aarch64_vector_pcs", "aarch64_sve_vector_pcs",
		"aarch64_sme_preservemost_from_x0", "aarch64_sme_preservemost_from_x1", "aarch64_sme_preservemost_from_x2",
		"msp430_intrcc", "avr_intrcc", "avr_signalcc", "m68k_rtdcc", "riscv_vector_cc",
		"amdgpu_vs", "amdgpu_ls", "amdgpu_hs", "amdgpu_es", "amdgpu_gs", "amdgpu_ps", "amdgpu_cs", "amdgpu_kernel",
		"amdgpu_gfx", "amdgpu_gfx_whole_wave", "amdgpu_cs_chain", "amdgpu_cs_chain_preserve",
		"cheriot_compartmentcallcc", "cheriot_compartmentcalleecc", "cheriot_librarycallcc":
		p.next()
	case "webkit_jscc":
		p.next()
		return numberedConv(12)
	default:
		if !strings.HasPrefix(word, "cc") {
			return ir.ConvC
		}
		n, end := digits(word, len("cc"))
		if end != len(word) || n > maxConv {
			p.expected("a calling convention")
		}
		p.next()
		return numberedConv(n)
	}
	return ir.CallConv(word)
}

const maxConv = 1023

var convNames = [...]ir.CallConv{
	8: ir.ConvFast, 9: ir.ConvCold, 10: "ghccc", 13: "anyregcc", 14: ir.ConvPreserveMost, 15: ir.ConvPreserveAll,
	16: "swiftcc", 17: "cxx_fast_tlscc", 18: ir.ConvTail, 20: "swifttailcc", 21: "preserve_nonecc",
	71: ir.ConvPTXKernel, 72: ir.ConvPTXDevice, 78: "x86_64_sysvcc", 79: "win64cc",
}

func numberedConv(n uint64) ir.CallConv {
	if n == 0 || n < uint64(len(convNames)) && convNames[n] != "" {
		return convNames[n]
	}
	return ir.CallConv("cc" + strconv.FormatUint(n, 10))
}
