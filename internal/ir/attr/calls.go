package attr

import (
	"slices"
	"strconv"

	"github.com/gollc/gollc/internal/ir"
)

// MaxConvention is the largest number of a calling convention.
const MaxConvention = 1023

// ConventionNamed returns the convention with a keyword, and reports whether there is one.
func ConventionNamed(word string) (ir.CallConv, bool) {
	if word == "ccc" {
		return ir.ConvC, true
	}
	for i := range conventions {
		if string(conventions[i].Name) == word {
			return conventions[i].Name, true
		}
	}
	return ir.ConvC, false
}

// ConventionNumbered returns the convention with a number.
func ConventionNumbered(n uint64) ir.CallConv {
	for i := range conventions {
		if uint64(conventions[i].Number) == n {
			return conventions[i].Name
		}
	}
	return ir.CallConv("cc" + strconv.FormatUint(n, 10))
}

func conventionVerdict(name ir.CallConv) Verdict {
	if i := slices.IndexFunc(conventions[:], func(c Convention) bool { return c.Name == name }); i >= 0 {
		return conventions[i].Verdict
	}
	return Refused
}

// conventions lists those that have a keyword. The others, which go by number, are refused. PTX has
// one way to call, so there a convention only tells kernels from functions.
var conventions = [...]Convention{
	{ir.ConvC, 0, Honoured},
	{ir.ConvFast, 8, Honoured},
	{ir.ConvCold, 9, Honoured},
	{"ghccc", 10, Honoured},
	{"anyregcc", 13, Refused},
	{ir.ConvPreserveMost, 14, Honoured},
	{ir.ConvPreserveAll, 15, Honoured},
	{"swiftcc", 16, Honoured},
	{"cxx_fast_tlscc", 17, Honoured},
	{ir.ConvTail, 18, Honoured},
	{"cfguard_checkcc", 19, Refused},
	{"swifttailcc", 20, Honoured},
	{"preserve_nonecc", 21, Honoured},
	{"x86_stdcallcc", 64, onlyX86},
	{"x86_fastcallcc", 65, onlyX86},
	{"arm_apcscc", 66, Refused},
	{"arm_aapcscc", 67, Refused},
	{"arm_aapcs_vfpcc", 68, Refused},
	{"msp430_intrcc", 69, Refused},
	{"x86_thiscallcc", 70, onlyX86},
	{ir.ConvPTXKernel, 71, onlyPTX},
	{ir.ConvPTXDevice, 72, onlyPTX},
	{"spir_func", 75, onlyPTX},
	{"spir_kernel", 76, onlyPTX},
	{"intel_ocl_bicc", 77, Refused},
	{"x86_64_sysvcc", 78, onlyX86},
	{"win64cc", 79, onlyX86},
	{"x86_vectorcallcc", 80, Refused},
	{"hhvmcc", 81, Refused},
	{"hhvm_ccc", 82, Refused},
	{"x86_intrcc", 83, Refused},
	{"avr_intrcc", 84, Refused},
	{"avr_signalcc", 85, Refused},
	{"amdgpu_vs", 87, Refused},
	{"amdgpu_gs", 88, Refused},
	{"amdgpu_ps", 89, Refused},
	{"amdgpu_cs", 90, Refused},
	{"amdgpu_kernel", 91, Refused},
	{"x86_regcallcc", 92, Refused},
	{"amdgpu_hs", 93, Refused},
	{"amdgpu_ls", 95, Refused},
	{"amdgpu_es", 96, Refused},
	{"aarch64_vector_pcs", 97, Honoured&Arm | Refused&(X86|PTX)},
	{"aarch64_sve_vector_pcs", 98, Refused},
	{"amdgpu_gfx", 100, Refused},
	{"aarch64_sme_preservemost_from_x0", 102, Refused},
	{"aarch64_sme_preservemost_from_x2", 103, Refused},
	{"amdgpu_cs_chain", 104, Refused},
	{"amdgpu_cs_chain_preserve", 105, Refused},
	{"m68k_rtdcc", 106, Refused},
	{"graalcc", 107, Refused},
	{"riscv_vector_cc", 110, Refused},
	{"aarch64_sme_preservemost_from_x1", 111, Refused},
	{"amdgpu_gfx_whole_wave", 124, Refused},
	{"cheriot_compartmentcallcc", 125, Refused},
	{"cheriot_compartmentcalleecc", 126, Refused},
	{"cheriot_librarycallcc", 127, Refused},
}

const (
	onlyX86 = Honoured&X86 | Refused&(Arm|PTX)
	onlyPTX = Honoured&PTX | Refused&CPUs
)

// bundles lists the operand bundles of calls. One that has no row is refused, as it is by llc; but
// those of llvm.assume, whatever their tags, are promises.
var bundles = [...]Row{
	{"deopt", Refused, ""},
	{"funclet", Refused, ""},
	{"gc-transition", Refused, ""},
	{"cfguardtarget", Refused, ""},
	{"preallocated", Refused, ""},
	{"gc-live", Refused, ""},
	{"clang.arc.attachedcall", Refused, ""},
	{"ptrauth", Refused, ""},
	{"kcfi", Refused, ""},
	{"convergencectrl", Refused, ""},
	{"align", Refused, ""},
	{"deactivation-symbol", Refused, ""},
}
