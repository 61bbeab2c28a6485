package arm64

import (
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
)

// The features that change code but are no instructions.
const (
	outlineAtomics = isa.EndOfFeatures << iota
	strictAlign
	erratum835769 // a Cortex-A53 may get a 64-bit multiply-add wrong right after an access
	unsupported   // changes the ABI or hardens the code, so it cannot be ignored
)

// reserve-xN is bit firstReserved + N of a [backend.Features].
const firstReserved = 32

// What each version of the architecture is sure to have.
const (
	v8a  = isa.FP | isa.NEON
	v81a = v8a | isa.CRC | isa.LSE | isa.RDM | isa.LOR
	v83a = v81a | isa.RCPC | isa.PAuth | isa.JSCVT | isa.FCMA
	v84a = v83a | isa.DotProd | isa.FlagM | isa.RCPC2
	v85a = v84a | isa.FlagM2 | isa.FRINTTS | isa.Speculation
	v86a = v85a | isa.BF16 | isa.I8MM
	v89a = v86a | isa.CSSC

	crypto = isa.AES | isa.SHA2
)

// versions is indexed by the N of Armv8.N. Armv9.N holds Armv8.(N+5).
var versions = [...]isa.Features{v8a, v81a, v81a, v83a, v84a, v85a, v86a, v86a, v86a, v89a}

// extensions names each feature as LLVM's IR does, and as an assembler's .arch_extension does.
// GNU as has some only from a certain version on, and has no name for others, which come with that version.
var extensions = [...]struct {
	feature, implies isa.Features
	name, assembly   string
	version          int
}{
	{isa.FP, 0, "fp-armv8", "fp", 0},
	{isa.NEON, isa.FP, "neon", "simd", 0},
	{isa.FP16, isa.FP, "fullfp16", "fp16", 0},
	{isa.FP16FML, isa.FP16 | isa.NEON, "fp16fml", "fp16fml", 2},
	{isa.LSE, 0, "lse", "lse", 0},
	{isa.CRC, 0, "crc", "crc", 0},
	{isa.AES, isa.NEON, "aes", "aes", 0},
	{isa.SHA2, isa.NEON, "sha2", "sha2", 0},
	{isa.SHA3, isa.SHA2, "sha3", "sha3", 2},
	{isa.SM4, isa.NEON, "sm4", "sm4", 2},
	{isa.DotProd, isa.NEON, "dotprod", "dotprod", 2},
	{isa.RDM, isa.NEON, "rdm", "rdma", 0},
	{isa.RCPC, 0, "rcpc", "rcpc", 0},
	{isa.RCPC2, isa.RCPC, "rcpc-immo", "", 4},
	{isa.BF16, isa.NEON, "bf16", "bf16", 2},
	{isa.I8MM, isa.NEON, "i8mm", "i8mm", 2},
	{isa.PAuth, 0, "pauth", "pauth", 0},
	{isa.JSCVT, isa.FP, "jsconv", "", 3},
	{isa.FCMA, isa.NEON, "complxnum", "", 3},
	{isa.FRINTTS, isa.FP, "fptoint", "", 5},
	{isa.FlagM, 0, "flagm", "flagm", 0},
	{isa.FlagM2, isa.FlagM, "altnzcv", "", 5},
	{isa.LOR, 0, "lor", "lor", 0},
	{isa.Speculation, 0, "sb", "sb", 0},
	{isa.MTE, 0, "mte", "memtag", 5},
	{isa.CSSC, 0, "cssc", "cssc", 0},
}

// Features returns the features and processors of AArch64.
func Features() *backend.FeatureTable {
	table := &backend.FeatureTable{Ignored: ignoredFeatures}
	for _, p := range processors {
		table.CPUs = append(table.CPUs, backend.CPU{Names: p.names, Features: backend.Features(p.features)})
	}
	add := func(name string, bit, implies isa.Features) {
		table.Features = append(table.Features, backend.Feature{Name: name, Bit: backend.Features(bit), Implies: backend.Features(implies)})
	}
	for _, e := range extensions {
		add(e.name, e.feature, e.implies)
	}
	add("outline-atomics", outlineAtomics, 0)
	add("strict-align", strictAlign, 0)
	add("fix-cortex-a53-835769", erratum835769, 0)
	for name := range strings.FieldsSeq(unsupportedFeatures) {
		add(name, unsupported, 0)
	}
	add("crypto", 0, crypto)
	add("sve", 0, isa.FP16)
	add("sve2", 0, isa.FP16)
	for minor, implies := range versions {
		add(either(minor == 0, "v8a", "v8."+strconv.Itoa(minor)+"a"), 0, implies)
		add(either(minor == 0, "v9a", "v9."+strconv.Itoa(minor)+"a"), 0, versions[min(minor+5, len(versions)-1)])
	}
	for r := range (generalRegs &^ mir.SetOf(x0, resultPlace, scratch, scratch2, basePointer, fp, lr)).All() {
		table.Features = append(table.Features, backend.Feature{Name: "reserve-x" + strconv.Itoa(int(r)), Bit: 1 << (firstReserved + r)})
	}
	return table
}

var processors = [...]struct {
	names    string
	features isa.Features
}{
	{"generic", v8a},
	{"apple-a7 apple-a8 apple-a9 cyclone", v8a | crypto},
	{`cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 exynos-m3 kryo thunderx thunderxt81 thunderxt83
		thunderxt88`,
		v8a | crypto | isa.CRC},
	{"falkor", v8a | crypto | isa.CRC | isa.RDM},
	{"apple-a10", v8a | crypto | isa.CRC | isa.RDM | isa.LOR},
	{"cortex-r82 cortex-r82ae", v84a&^isa.LOR | isa.FP16FML | isa.Speculation},
	{"thunderx2t99", v81a | crypto},
	{"apple-a11 carmel", v81a | crypto | isa.FP16},
	{"a64fx", v81a | crypto | isa.FP16 | isa.FCMA},
	{"exynos-m4 exynos-m5", v81a | crypto | isa.FP16 | isa.DotProd},
	{`cortex-a55 cortex-a65 cortex-a65ae cortex-a75 cortex-a76 cortex-a76ae cortex-a77 cortex-a78 cortex-a78ae cortex-x1
		neoverse-e1 neoverse-n1`,
		v81a | crypto | isa.FP16 | isa.DotProd | isa.RCPC},
	{"tsv110", v81a | crypto | isa.FP16FML | isa.DotProd | isa.JSCVT | isa.FCMA},
	{"cortex-a78c", v81a | crypto | isa.FP16 | isa.DotProd | isa.RCPC | isa.PAuth | isa.FlagM},
	{"cortex-x1c", v81a | crypto | isa.FP16 | isa.DotProd | isa.RCPC | isa.RCPC2 | isa.PAuth | isa.FlagM},
	{"thunderx3t110", v83a | crypto},
	{"apple-a12 apple-s4 apple-s5", v83a | crypto | isa.FP16},
	{"saphira", v84a | crypto},
	{"apple-a13 apple-s6 apple-s7 apple-s8", v84a | crypto | isa.FP16FML | isa.SHA3},
	{"neoverse-512tvb neoverse-v1", v84a | crypto | isa.FP16FML | isa.SHA3 | isa.SM4 | isa.BF16 | isa.I8MM},
	{"apple-a14 apple-m1", v85a | crypto | isa.FP16FML | isa.SHA3},
	{`c1-nano c1-premium c1-pro c1-ultra cobalt-100 cortex-a320 cortex-a510 cortex-a520 cortex-a520ae cortex-a710
		cortex-a715 cortex-a720 cortex-a720ae cortex-a725 cortex-x2 cortex-x3 cortex-x4 cortex-x925 neoverse-n2 neoverse-n3
		neoverse-v2 neoverse-v3 neoverse-v3ae`,
		v86a | isa.FP16FML | isa.MTE},
	{`ampere1 apple-a15 apple-a16 apple-a17 apple-a18 apple-m2 apple-m3 apple-m4 apple-s10 apple-s9`,
		v86a | crypto | isa.FP16FML | isa.SHA3},
	{"fujitsu-monaka oryon-1", v86a | crypto | isa.FP16FML | isa.SHA3 | isa.SM4},
	{"ampere1a gb10 grace olympus", v86a | crypto | isa.FP16FML | isa.SHA3 | isa.SM4 | isa.MTE},
	{"apple-a19 apple-m5", v86a | crypto | isa.FP16FML | isa.SHA3 | isa.MTE | isa.CSSC},
	{"ampere1b ampere1c", v86a | crypto | isa.FP16FML | isa.SHA3 | isa.SM4 | isa.MTE | isa.CSSC},
}

const unsupportedFeatures = `
	call-saved-x8 call-saved-x9 call-saved-x10 call-saved-x11 call-saved-x12 call-saved-x13 call-saved-x14 call-saved-x15
	call-saved-x18 execute-only harden-sls-blr harden-sls-retbr tagged-globals tpidr-el1 tpidr-el2 tpidr-el3 tpidrro-el0`

// ignoredFeatures are instructions that selection has no use for, system features and tuning.
const ignoredFeatures = `
	addr-lsl-slow-14 aggressive-fma alu-lsl-fast am amvs arith-bcc-fusion arith-cbz-fusion balance-fp-ops brbe bti ccdp
	ccidx ccpp chk clrbhb cmp-bcc-fusion cmpbr cpa d128 disable-latency-sched-heuristic dit ecv el2vmsa el3
	enable-select-opt ete f32mm f64mm f8f16mm f8f32mm faminmax fgt fmv force-32bit-jump-tables fp8 fp8dot2 fp8dot4 fp8fma
	fpac fprcvt fuse-address fuse-adrp-add fuse-aes fuse-arith-logic fuse-crypto-eor fuse-csel fuse-cset fuse-literals gcs
	hbc hcx ite ls64 lse128 lse2 lsfe lsui lut mec mops mpam nmi nv occmo pan pan-rwv pauth-lr pcdphint perfmon pops
	predictable-select-expensive predres prfm-slc-target rand ras rasv2 rcpc3 rme sel2 slow-misaligned-128store
	slow-paired-128 sme sme-b16b16 sme-f16f16 sme-f64f64 sme-f8f16 sme-f8f32 sme-fa64 sme-i16i64 sme-lutv2 sme2 sme2p1
	sme2p2 spe spe-eef specres2 specrestrict ssbs store-pair-suppress sve-aes sve-b16b16 sve-bitperm sve-sha3 sve-sm4
	sve2-aes sve2-bitperm sve2-sha3 sve2-sm4 sve2p1 sve2p2 the tlb-rmi tlbiw tme tracev8.4 trbe uaops use-postra-scheduler
	v8r vh wfxt xs zcm zcm-fpr128 zcm-fpr32 zcm-fpr64 zcm-gpr32 zcm-gpr64 zcz zcz-fpr128 zcz-gp zcz-gpr32 zcz-gpr64`

func (g *generator) has(features isa.Features) bool { return g.features&features == features }

// uses reports whether the function may use some features, and if so has the assembler told of them.
func (g *generator) uses(features isa.Features) bool {
	if !g.has(features) {
		return false
	}
	g.used |= features
	return true
}
