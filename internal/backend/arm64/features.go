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
	atomicPairs   // an aligned ldp is atomic, as it always is from Armv8.4
	erratum835769 // a Cortex-A53 may get a 64-bit multiply-add wrong right after an access
	unsupported   // changes the ABI or hardens the code, so it cannot be ignored
)

// reserve-xN is bit firstReserved + N of a [backend.Features].
const firstReserved = 32

// Features returns the features and processors of AArch64.
func Features() *backend.FeatureTable {
	table := &backend.FeatureTable{Ignored: ignoredFeatures}
	for _, p := range isa.Processors {
		table.CPUs = append(table.CPUs, backend.CPU{Names: p.Names, Features: backend.Features(p.Features)})
	}
	add := func(name string, bit, implies isa.Features) {
		table.Features = append(table.Features, backend.Feature{Name: name, Bit: backend.Features(bit), Implies: backend.Features(implies)})
	}
	for _, e := range isa.Extensions {
		add(e.Name, e.Feature, e.Implies)
	}
	add("outline-atomics", outlineAtomics, 0)
	add("lse2", atomicPairs, 0)
	add("strict-align", strictAlign, 0)
	add("fix-cortex-a53-835769", erratum835769, 0)
	for name := range strings.FieldsSeq(unsupportedFeatures) {
		add(name, unsupported, 0)
	}
	add("crypto", 0, isa.Crypto)
	add("sve", 0, isa.FP16)
	add("sve2", 0, isa.FP16)
	for minor := range 10 {
		add(either(minor == 0, "v8a", "v8."+strconv.Itoa(minor)+"a"), 0, isa.Version(minor))
		add(either(minor == 0, "v9a", "v9."+strconv.Itoa(minor)+"a"), 0, isa.Version(isa.Armv9+minor))
	}
	for r := range (generalRegs &^ mir.SetOf(x0, resultPlace, scratch, scratch2, basePointer, fp, lr)).All() {
		table.Features = append(table.Features, backend.Feature{Name: "reserve-x" + strconv.Itoa(int(r)), Bit: 1 << (firstReserved + r)})
	}
	return table
}

const unsupportedFeatures = `
	call-saved-x8 call-saved-x9 call-saved-x10 call-saved-x11 call-saved-x12 call-saved-x13 call-saved-x14 call-saved-x15
	call-saved-x18 execute-only harden-sls-blr harden-sls-retbr reserve-lr-for-ra reserve-x30
	tagged-globals tpidr-el1 tpidr-el2 tpidr-el3 tpidrro-el0`

// ignoredFeatures are instructions that selection has no use for, system features, and tuning, some of
// which is named for a processor.
const ignoredFeatures = `
	a320 a35 a510 a520 a520ae a53 a55 a57 a64fx a65 a710 a715 a72 a720 a720ae a73 a75 a76 a77 a78 a78ae a78c
	addr-lsl-slow-14 aggressive-fma aggressive-interleaving alternate-sextload-cvt-f32-pattern alu-lsl-fast am ampere1
	ampere1a ampere1b ampere1c amvs apple-a10 apple-a11 apple-a12 apple-a13 apple-a14 apple-a15 apple-a16 apple-a17
	apple-a7 apple-a7-sysreg apple-m4 apple-m5 arith-bcc-fusion arith-cbz-fusion ascend-store-address avoid-ldapur
	balance-fp-ops brbe bti btie c1-nano c1-premium c1-pro c1-ultra carmel ccdp ccidx ccpp chk clrbhb cmh cmp-bcc-fusion
	cmpbr contextidrel2 cortex-a725 cortex-r82 cortex-r82ae cortex-x1 cortex-x2 cortex-x3 cortex-x4 cortex-x925 cpa
	custom-cheap-as-move d128 disable-fast-inc-vl disable-latency-sched-heuristic disable-ldp
	disable-maximize-scalable-bandwidth disable-stp disable-unpredicated-ld-st-lower dit ecv el2vmsa el3
	enable-select-opt ete exynos-cheap-as-move exynosm3 exynosm4 f16f32dot f16f32mm f16mm f32mm f64mm f8f16mm f8f32mm
	falkor faminmax fgt fmv force-32bit-jump-tables fp8 fp8dot2 fp8dot4 fp8fma fpac fprcvt fujitsu-monaka fuse-address
	fuse-addsub-2reg-const1 fuse-adrp-add fuse-aes fuse-arith-logic fuse-crypto-eor fuse-csel fuse-cset fuse-literals
	gcie gcs harden-sls-nocomdat hbc hcx ite kryo ldp-aligned-only ls64 lscp lse128 lsfe lsl-fast lsui lut
	max-interleave-factor-4 mec mops mops-go mpam mpamv2 mtetc neoverse512tvb neoversee1 neoversen1 neoversen2
	neoversen3 neoversev1 neoversev2 neoversev3 neoversev3ae nmi no-bti-at-return-twice no-neg-immediates no-sve-fp-ld1r
	no-zcz-fp no-zcz-fpr64 nv occmo olympus oryon-1 pan pan-rwv pauth-lr pcdphint perfmon poe2 pops
	predictable-select-expensive predres prfm-slc-target rand ras rasv2 rcpc3 rme saphira sel2 slow-misaligned-128store
	slow-paired-128 slow-strqro-store sme sme-b16b16 sme-f16f16 sme-f64 sme-f64f64 sme-f8f16 sme-f8f32 sme-fa64
	sme-i16i64 sme-i64 sme-lutv2 sme-mop4 sme-tmop sme2 sme2p1 sme2p2 sme2p3 spe spe-eef specres2 specrestrict ssbs
	ssve-aes ssve-bitperm ssve-fexpa ssve-fp8dot2 ssve-fp8dot4 ssve-fp8fma store-pair-suppress stp-aligned-only
	streaming-sve sve-aes sve-aes2 sve-b16b16 sve-b16mm sve-bfscale sve-bitperm sve-f16f32mm sve-sha3 sve-sm4 sve2-aes
	sve2-bitperm sve2-sha3 sve2-sm4 sve2p1 sve2p2 sve2p3 tev the thunderx thunderx2t99 thunderx3t110 thunderxt81
	thunderxt83 thunderxt88 tlb-rmi tlbid tlbiw tme tracev8.4 trbe tsv110 uaops use-experimental-zeroing-pseudos
	use-fixed-over-scalable-if-equal-cost use-postra-scheduler use-reciprocal-square-root use-scalar-inc-vl
	use-wzr-to-vec-move v8r vh wfxt xs zcm zcm-fpr128 zcm-fpr32 zcm-fpr64 zcm-gpr32 zcm-gpr64 zcz zcz-fp-workaround
	zcz-fpr128 zcz-gp zcz-gpr32 zcz-gpr64`

func (g *generator) has(features isa.Features) bool { return g.features&features == features }

// uses reports whether the function may use some features, and if so has the assembler told of them.
func (g *generator) uses(features isa.Features) bool {
	if !g.has(features) {
		return false
	}
	g.used |= features
	return true
}
