package arm64

import (
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
)

// The features that change code.
const (
	featFP backend.Features = 1 << iota
	featNEON
	featFP16
	featLSE
	featCRC
	featAES
	featSHA2
	featSHA3
	featDotProd
	featRDM
	featRCPC
	featBF16
	featI8MM
	featPAuth
	featOutlineAtomics
	featStrictAlign
	featErratum835769 // a Cortex-A53 may get a 64-bit multiply-add wrong right after an access
	featUnsupported   // changes the ABI or hardens the code, so it cannot be ignored

	// reserve-xN is bit firstReserved + N.
	firstReserved = 32

	v8a  = featNEON
	v81a = v8a | featCRC | featLSE | featRDM
	v83a = v81a | featRCPC | featPAuth
	v84a = v83a | featDotProd
	v86a = v84a | featBF16 | featI8MM

	crypto = featAES | featSHA2
)

// extensions are the assemblers' names for the features that the base architecture lacks.
var extensions = [...]struct {
	feature backend.Features
	name    string
}{
	{featFP16, "fp16"}, {featLSE, "lse"}, {featCRC, "crc"}, {featAES, "aes"}, {featSHA2, "sha2"},
	{featSHA3, "sha3"}, {featDotProd, "dotprod"}, {featRDM, "rdma"}, {featRCPC, "rcpc"},
	{featBF16, "bf16"}, {featI8MM, "i8mm"}, {featPAuth, "pauth"},
}

// Features returns the features and processors of AArch64.
func Features() *backend.FeatureTable {
	table := &backend.FeatureTable{Ignored: ignoredFeatures, CPUs: processors[:]}
	add := func(name string, bit, implies backend.Features) {
		table.Features = append(table.Features, backend.Feature{Name: name, Bit: bit, Implies: implies})
	}
	add("fp-armv8", featFP, 0)
	add("neon", featNEON, featFP)
	add("fullfp16", featFP16, featFP)
	add("lse", featLSE, 0)
	add("crc", featCRC, 0)
	add("aes", featAES, featNEON)
	add("sha2", featSHA2, featNEON)
	add("sha3", featSHA3, featSHA2)
	add("dotprod", featDotProd, featNEON)
	add("rdm", featRDM, featNEON)
	add("rcpc", featRCPC, 0)
	add("bf16", featBF16, featNEON)
	add("i8mm", featI8MM, featNEON)
	add("pauth", featPAuth, 0)
	add("outline-atomics", featOutlineAtomics, 0)
	add("strict-align", featStrictAlign, 0)
	add("fix-cortex-a53-835769", featErratum835769, 0)
	for name := range strings.FieldsSeq(unsupportedFeatures) {
		add(name, featUnsupported, 0)
	}
	add("crypto", 0, crypto)
	add("fp16fml", 0, featFP16)
	add("sve", 0, featFP16)
	add("sve2", 0, featFP16)
	for minor, implies := range [...]backend.Features{v8a, v81a, v81a, v83a, v84a, v84a, v86a, v86a, v86a, v86a} {
		add(either(minor == 0, "v8a", "v8."+strconv.Itoa(minor)+"a"), 0, implies)
		add(either(minor == 0, "v9a", "v9."+strconv.Itoa(minor)+"a"), 0, either(minor == 0, v84a, v86a))
	}
	for r := range (generalRegs &^ mir.SetOf(x0, resultPlace, scratch, scratch2, basePointer, fp, lr)).All() {
		add("reserve-x"+strconv.Itoa(int(r)), 1<<(firstReserved+r), 0)
	}
	return table
}

var processors = [...]backend.CPU{
	{Names: "generic", Features: v8a},
	{Names: "apple-a7 apple-a8 apple-a9 cyclone", Features: v8a | crypto},
	{Names: "cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 exynos-m3 kryo thunderx thunderxt81 " +
		"thunderxt83 thunderxt88", Features: v8a | crypto | featCRC},
	{Names: "apple-a10 falkor", Features: v8a | crypto | featCRC | featRDM},
	{Names: "thunderx2t99", Features: v81a | crypto},
	{Names: "a64fx apple-a11 carmel", Features: v81a | crypto | featFP16},
	{Names: "exynos-m4 exynos-m5 tsv110", Features: v81a | crypto | featFP16 | featDotProd},
	{Names: "cortex-a55 cortex-a65 cortex-a65ae cortex-a75 cortex-a76 cortex-a76ae cortex-a77 cortex-a78 cortex-a78ae " +
		"cortex-a78c cortex-x1 cortex-x1c neoverse-e1 neoverse-n1", Features: v81a | crypto | featFP16 | featDotProd | featRCPC},
	{Names: "saphira thunderx3t110", Features: v83a | crypto},
	{Names: "apple-a12 apple-s4 apple-s5", Features: v83a | crypto | featFP16},
	{Names: "cortex-a320 cortex-r82 cortex-r82ae", Features: v84a | featFP16},
	{Names: "apple-a13 apple-a14 apple-m1 apple-s6 apple-s7 apple-s8", Features: v84a | crypto | featSHA3 | featFP16},
	{Names: "c1-nano c1-premium c1-pro c1-ultra cobalt-100 cortex-a510 cortex-a520 cortex-a520ae cortex-a710 cortex-a715 " +
		"cortex-a720 cortex-a720ae cortex-a725 cortex-x2 cortex-x3 cortex-x4 cortex-x925 neoverse-n2 neoverse-n3 " +
		"neoverse-v2 neoverse-v3 neoverse-v3ae", Features: v86a | featFP16},
	{Names: "ampere1 ampere1a ampere1b ampere1c apple-a15 apple-a16 apple-a17 apple-a18 apple-a19 apple-m2 apple-m3 " +
		"apple-m4 apple-m5 apple-s9 apple-s10 fujitsu-monaka gb10 grace neoverse-512tvb neoverse-v1 olympus oryon-1",
		Features: v86a | crypto | featSHA3 | featFP16},
}

const unsupportedFeatures = `
	call-saved-x8 call-saved-x9 call-saved-x10 call-saved-x11 call-saved-x12 call-saved-x13 call-saved-x14 call-saved-x15
	call-saved-x18 execute-only harden-sls-blr harden-sls-retbr tagged-globals tpidr-el1 tpidr-el2 tpidr-el3 tpidrro-el0`

// ignoredFeatures are instructions that selection has no use for, system features and tuning.
const ignoredFeatures = `
	addr-lsl-slow-14 aggressive-fma altnzcv alu-lsl-fast am amvs arith-bcc-fusion arith-cbz-fusion balance-fp-ops brbe bti
	ccdp ccidx ccpp chk clrbhb cmp-bcc-fusion cmpbr complxnum cpa cssc d128 disable-latency-sched-heuristic dit ecv el2vmsa
	el3 enable-select-opt ete f32mm f64mm f8f16mm f8f32mm faminmax fgt flagm fmv force-32bit-jump-tables
	fp8 fp8dot2 fp8dot4 fp8fma fpac fprcvt fptoint fuse-address fuse-adrp-add fuse-aes fuse-arith-logic fuse-crypto-eor
	fuse-csel fuse-cset fuse-literals gcs hbc hcx ite jsconv lor ls64 lse128 lse2 lsfe lsui lut mec mops mpam mte nmi nv occmo
	pan pan-rwv pauth-lr pcdphint perfmon pops predictable-select-expensive predres prfm-slc-target rand ras rasv2 rcpc-immo
	rcpc3 rme sb sel2 slow-misaligned-128store slow-paired-128 sm4 sme sme-b16b16 sme-f16f16 sme-f64f64 sme-f8f16 sme-f8f32
	sme-fa64 sme-i16i64 sme-lutv2 sme2 sme2p1 sme2p2 spe spe-eef specres2 specrestrict ssbs store-pair-suppress sve-aes
	sve-b16b16 sve-bitperm sve-sha3 sve-sm4 sve2-aes sve2-bitperm sve2-sha3 sve2-sm4 sve2p1 sve2p2 the tlb-rmi tlbiw tme
	tracev8.4 trbe uaops use-postra-scheduler v8r vh wfxt xs zcm zcm-fpr128 zcm-fpr32 zcm-fpr64 zcm-gpr32 zcm-gpr64 zcz
	zcz-fpr128 zcz-gp zcz-gpr32 zcz-gpr64`

// uses reports whether the function may use a feature, and if so has the assembler told of it.
func (g *generator) uses(feature backend.Features) bool {
	if !g.features.Has(feature) {
		return false
	}
	g.used |= feature
	return true
}
