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
