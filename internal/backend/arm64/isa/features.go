package isa

import (
	"math/bits"
	"slices"
)

// Features is a set of extensions of the architecture.
type Features uint32

// The extensions that have instructions in the table.
const (
	FP Features = 1 << iota
	NEON
	FP16
	FP16FML
	LSE
	CRC
	AES
	SHA2
	SHA3
	SM4
	DotProd
	RDM
	RCPC
	RCPC2
	BF16
	I8MM
	PAuth
	JSCVT
	FCMA
	FRINTTS
	FlagM
	FlagM2
	LOR
	Speculation
	MTE
	CSSC

	// EndOfFeatures is the first bit that is free.
	EndOfFeatures
)

// What each version of the architecture is sure to have.
const (
	Base = FP | NEON
	v81a = Base | CRC | LSE | RDM | LOR
	v83a = v81a | RCPC | PAuth | JSCVT | FCMA
	v84a = v83a | DotProd | FlagM | RCPC2
	v85a = v84a | FlagM2 | FRINTTS | Speculation
	v86a = v85a | BF16 | I8MM
	v89a = v86a | CSSC
)

// Crypto is what "crypto" stands for.
const Crypto = AES | SHA2

// Armv9 is the minor version of Armv8 that Armv9.0 holds.
const Armv9 = 5

// Version returns the features of a minor version of Armv8.
func Version(minor int) Features {
	return [...]Features{Base, v81a, v81a, v83a, v84a, v85a, v86a, v86a, v86a, v89a}[min(minor, 9)]
}

// Extension describes a feature.
type Extension struct {
	Feature, Implies Features
	Name             string // in LLVM's IR
	InAssembly       string // for .arch_extension; "" if GNU as has it only through a version
	Version          int    // the least minor version with which GNU as takes it
}

// Extensions lists the features in order.
var Extensions = [...]Extension{
	{FP, 0, "fp-armv8", "fp", 0},
	{NEON, FP, "neon", "simd", 0},
	{FP16, FP, "fullfp16", "fp16", 0},
	{FP16FML, FP16 | NEON, "fp16fml", "fp16fml", 2},
	{LSE, 0, "lse", "lse", 0},
	{CRC, 0, "crc", "crc", 0},
	{AES, NEON, "aes", "aes", 0},
	{SHA2, NEON, "sha2", "sha2", 0},
	{SHA3, SHA2, "sha3", "sha3", 2},
	{SM4, NEON, "sm4", "sm4", 2},
	{DotProd, NEON, "dotprod", "dotprod", 2},
	{RDM, NEON, "rdm", "rdma", 0},
	{RCPC, 0, "rcpc", "rcpc", 0},
	{RCPC2, RCPC, "rcpc-immo", "", 4},
	{BF16, NEON, "bf16", "bf16", 2},
	{I8MM, NEON, "i8mm", "i8mm", 2},
	{PAuth, 0, "pauth", "pauth", 0},
	{JSCVT, FP, "jsconv", "", 3},
	{FCMA, NEON, "complxnum", "", 3},
	{FRINTTS, FP, "fptoint", "", 5},
	{FlagM, 0, "flagm", "flagm", 0},
	{FlagM2, FlagM, "altnzcv", "", 5},
	{LOR, 0, "lor", "lor", 0},
	{Speculation, 0, "sb", "sb", 0},
	{MTE, 0, "mte", "memtag", 5},
	{CSSC, 0, "cssc", "cssc", 0},
}

func (f Features) first() *Extension { return &Extensions[bits.TrailingZeros32(uint32(f))] }

func (f Features) withImplied() Features {
	for _, e := range slices.Backward(Extensions[:]) { // each builds on earlier ones
		if f&e.Feature != 0 {
			f |= e.Implies
		}
	}
	return f
}

// Processor is a group of processors that have the same features.
type Processor struct {
	Names    string // separated by spaces
	Features Features
}

// Processors lists what -mcpu and .cpu may name.
var Processors = [...]Processor{
	{"generic", Base},
	{"apple-a7 apple-a8 apple-a9 cyclone", Base | Crypto},
	{`cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 exynos-m3 kryo thunderx thunderxt81 thunderxt83
		thunderxt88`,
		Base | Crypto | CRC},
	{"falkor", Base | Crypto | CRC | RDM},
	{"apple-a10", Base | Crypto | CRC | RDM | LOR},
	{"cortex-r82 cortex-r82ae", v84a&^LOR | FP16FML | Speculation},
	{"thunderx2t99", v81a | Crypto},
	{"apple-a11 carmel", v81a | Crypto | FP16},
	{"a64fx", v81a | Crypto | FP16 | FCMA},
	{"exynos-m4 exynos-m5", v81a | Crypto | FP16 | DotProd},
	{`cortex-a55 cortex-a65 cortex-a65ae cortex-a75 cortex-a76 cortex-a76ae cortex-a77 cortex-a78 cortex-a78ae cortex-x1
		neoverse-e1 neoverse-n1`,
		v81a | Crypto | FP16 | DotProd | RCPC},
	{"tsv110", v81a | Crypto | FP16FML | DotProd | JSCVT | FCMA},
	{"cortex-a78c", v81a | Crypto | FP16 | DotProd | RCPC | PAuth | FlagM},
	{"cortex-x1c", v81a | Crypto | FP16 | DotProd | RCPC | RCPC2 | PAuth | FlagM},
	{"thunderx3t110", v83a | Crypto},
	{"apple-a12 apple-s4 apple-s5", v83a | Crypto | FP16},
	{"saphira", v84a | Crypto},
	{"apple-a13 apple-s6 apple-s7 apple-s8", v84a | Crypto | FP16FML | SHA3},
	{"neoverse-512tvb neoverse-v1", v84a | Crypto | FP16FML | SHA3 | SM4 | BF16 | I8MM},
	{"apple-a14 apple-m1", v85a | Crypto | FP16FML | SHA3},
	{`c1-nano c1-premium c1-pro c1-ultra cobalt-100 cortex-a320 cortex-a510 cortex-a520 cortex-a520ae cortex-a710
		cortex-a715 cortex-a720 cortex-a720ae cortex-a725 cortex-x2 cortex-x3 cortex-x4 cortex-x925 neoverse-n2 neoverse-n3
		neoverse-v2 neoverse-v3 neoverse-v3ae`,
		v86a | FP16FML | MTE},
	{`ampere1 apple-a15 apple-a16 apple-a17 apple-a18 apple-m2 apple-m3 apple-m4 apple-s10 apple-s9`,
		v86a | Crypto | FP16FML | SHA3},
	{"fujitsu-monaka oryon-1", v86a | Crypto | FP16FML | SHA3 | SM4},
	{"ampere1a gb10 grace olympus", v86a | Crypto | FP16FML | SHA3 | SM4 | MTE},
	{"apple-a19 apple-m5", v86a | Crypto | FP16FML | SHA3 | MTE | CSSC},
	{"ampere1b ampere1c", v86a | Crypto | FP16FML | SHA3 | SM4 | MTE | CSSC},
}
