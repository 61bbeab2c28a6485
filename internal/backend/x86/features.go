package x86

import (
	"golang.org/x/sys/cpu"

	"github.com/gollc/gollc/internal/backend"
)

// The features that change code. Their names follow isa/instructions.txt: sse4.1 is featureSSE41.
const (
	featureSSE backend.Features = 1 << iota
	featureSSE2
	featureSSE3
	featureSSSE3
	featureSSE41
	featureSSE42
	featureAVX
	featureAVX2
	featureAVX512
	featureFMA
	featureF16C
	featureBMI
	featureBMI2
	featureLZCNT
	featurePOPCNT
	featureMOVBE
	featureAES
	featurePCLMUL
	featureSHA
	featureCRC32
	featureCX16
	featureCLFLUSHOPT
	featureCLWB
	featurePRFCHW
	featureRDRND
	featureRDSEED
	featureAVX512VL
	featureAVX512BW
	featureAVX512DQ
	featureAVX512CD
	featureAVX512VBMI
	featureAVX512VBMI2
	featureAVX512BITALG
	featureAVX512BF16
	featureAVX512IFMA
	featureAVX512VNNI
	featureAVX512VPOPCNTDQ
	featureAVX512VP2INTERSECT
	featureAVXVNNI
	featureAVXVNNIINT8
	featureAVXVNNIINT16
	featureAVXIFMA
	featureVAES
	featureVPCLMULQDQ
	featureGFNI
	featureSHA512
	featureSM3
	featureSM4
	featureXSAVE
	featureXSAVEOPT
	featureXSAVEC
	featureXSAVES
	featureUnsupported // code generation that gollc must refuse, such as retpolines
)

const (
	levelV1 = featureSSE2
	levelV2 = featureSSE42 | featurePOPCNT | featureCRC32 | featureCX16
	levelV3 = levelV2 | featureAVX2 | featureFMA | featureF16C | featureBMI | featureBMI2 | featureLZCNT | featureMOVBE | featureXSAVE
	levelV4 = levelV3 | featureAVX512VL | featureAVX512BW | featureAVX512DQ | featureAVX512CD

	haswell    = levelV3 | featurePCLMUL | featureRDRND | featureXSAVEOPT
	broadwell  = haswell | featurePRFCHW | featureRDSEED
	skylake    = broadwell | featureAES | featureCLFLUSHOPT | everyXSAVE
	cannonlake = skylake | levelV4 | featureSHA | featureAVX512IFMA | featureAVX512VBMI
	icelake    = cannonlake | wideCrypto | featureAVX512VBMI2 | featureAVX512BITALG | featureAVX512VNNI | featureAVX512VPOPCNTDQ
	sapphire   = icelake | featureCLWB | featureAVX512BF16 | featureAVXVNNI
	alderlake  = skylake | wideCrypto | featureSHA | featureCLWB | featureAVXVNNI
	arrowlake  = alderlake | featureAVXIFMA | featureAVXVNNIINT8
	lunarlake  = arrowlake | featureAVXVNNIINT16 | featureSHA512 | featureSM3 | featureSM4
	atom       = levelV2 | featureMOVBE | featurePCLMUL | featurePRFCHW | featureRDRND
	bulldozer  = levelV2 | featureAVX | featureAES | featurePCLMUL | featureLZCNT | featurePRFCHW | featureXSAVE
	goldmont   = atom | featureAES | featureSHA | featureRDSEED | featureCLFLUSHOPT | everyXSAVE

	everyXSAVE = featureXSAVEOPT | featureXSAVEC | featureXSAVES
	wideCrypto = featureVAES | featureVPCLMULQDQ | featureGFNI
	avx10      = featureAVX512VL | featureAVX512DQ | featureAVX512CD | featureAVX512VBMI | featureAVX512VBMI2 | featureAVX512BITALG |
		featureAVX512BF16 | featureAVX512IFMA | featureAVX512VNNI | featureAVX512VPOPCNTDQ
)

// FeatureTable lists the features and processors.
var FeatureTable = backend.FeatureTable{
	Features: []backend.Feature{
		{Name: "sse", Bit: featureSSE},
		{Name: "sse2", Bit: featureSSE2, Implies: featureSSE},
		{Name: "sse3", Bit: featureSSE3, Implies: featureSSE2},
		{Name: "ssse3", Bit: featureSSSE3, Implies: featureSSE3},
		{Name: "sse4.1", Bit: featureSSE41, Implies: featureSSSE3},
		{Name: "sse4.2", Bit: featureSSE42, Implies: featureSSE41},
		{Name: "avx", Bit: featureAVX, Implies: featureSSE42},
		{Name: "avx2", Bit: featureAVX2, Implies: featureAVX},
		{Name: "avx512f", Bit: featureAVX512, Implies: featureAVX2 | featureFMA | featureF16C},
		{Name: "fma", Bit: featureFMA, Implies: featureAVX},
		{Name: "fma4", Implies: featureAVX},
		{Name: "xop", Implies: featureAVX},
		{Name: "f16c", Bit: featureF16C, Implies: featureAVX},
		{Name: "bmi", Bit: featureBMI},
		{Name: "bmi2", Bit: featureBMI2},
		{Name: "lzcnt", Bit: featureLZCNT},
		{Name: "popcnt", Bit: featurePOPCNT},
		{Name: "movbe", Bit: featureMOVBE},
		{Name: "aes", Bit: featureAES, Implies: featureSSE2},
		{Name: "pclmul", Bit: featurePCLMUL, Implies: featureSSE2},
		{Name: "sha", Bit: featureSHA, Implies: featureSSE2},
		{Name: "crc32", Bit: featureCRC32},
		{Name: "cx16", Bit: featureCX16},
		{Name: "clflushopt", Bit: featureCLFLUSHOPT},
		{Name: "clwb", Bit: featureCLWB},
		{Name: "prfchw", Bit: featurePRFCHW},
		{Name: "rdrnd", Bit: featureRDRND},
		{Name: "rdseed", Bit: featureRDSEED},
		{Name: "avx512vl", Bit: featureAVX512VL, Implies: featureAVX512},
		{Name: "avx512bw", Bit: featureAVX512BW, Implies: featureAVX512},
		{Name: "avx512dq", Bit: featureAVX512DQ, Implies: featureAVX512},
		{Name: "avx512cd", Bit: featureAVX512CD, Implies: featureAVX512},
		{Name: "avx512vbmi", Bit: featureAVX512VBMI, Implies: featureAVX512BW},
		{Name: "avx512vbmi2", Bit: featureAVX512VBMI2, Implies: featureAVX512BW},
		{Name: "avx512bitalg", Bit: featureAVX512BITALG, Implies: featureAVX512BW},
		{Name: "avx512bf16", Bit: featureAVX512BF16, Implies: featureAVX512BW},
		{Name: "avx512ifma", Bit: featureAVX512IFMA, Implies: featureAVX512},
		{Name: "avx512vnni", Bit: featureAVX512VNNI, Implies: featureAVX512},
		{Name: "avx512vpopcntdq", Bit: featureAVX512VPOPCNTDQ, Implies: featureAVX512},
		{Name: "avx512vp2intersect", Bit: featureAVX512VP2INTERSECT, Implies: featureAVX512},
		{Name: "avxvnni", Bit: featureAVXVNNI, Implies: featureAVX2},
		{Name: "avxvnniint8", Bit: featureAVXVNNIINT8, Implies: featureAVX2},
		{Name: "avxvnniint16", Bit: featureAVXVNNIINT16, Implies: featureAVX2},
		{Name: "avxifma", Bit: featureAVXIFMA, Implies: featureAVX2},
		{Name: "vaes", Bit: featureVAES, Implies: featureAVX2 | featureAES},
		{Name: "vpclmulqdq", Bit: featureVPCLMULQDQ, Implies: featureAVX | featurePCLMUL},
		{Name: "gfni", Bit: featureGFNI, Implies: featureSSE2},
		{Name: "sha512", Bit: featureSHA512, Implies: featureAVX2},
		{Name: "sm3", Bit: featureSM3, Implies: featureAVX},
		{Name: "sm4", Bit: featureSM4, Implies: featureAVX2},
		{Name: "xsave", Bit: featureXSAVE},
		{Name: "xsaveopt", Bit: featureXSAVEOPT, Implies: featureXSAVE},
		{Name: "xsavec", Bit: featureXSAVEC, Implies: featureXSAVE},
		{Name: "xsaves", Bit: featureXSAVES, Implies: featureXSAVE},
		{Name: "avx512fp16", Implies: featureAVX512BW},
		{Name: "avx10.1", Implies: avx10},
		{Name: "avx10.1-256", Implies: avx10},
		{Name: "avx10.1-512", Implies: avx10},
		{Name: "avx10.2", Implies: avx10},
		{Name: "avx10.2-256", Implies: avx10},
		{Name: "avx10.2-512", Implies: avx10},
		{Name: "retpoline", Bit: featureUnsupported},
		{Name: "retpoline-external-thunk", Bit: featureUnsupported},
		{Name: "retpoline-indirect-branches", Bit: featureUnsupported},
		{Name: "retpoline-indirect-calls", Bit: featureUnsupported},
		{Name: "16bit-mode", Bit: featureUnsupported},
		{Name: "32bit-mode", Bit: featureUnsupported},
		{Name: "x32", Bit: featureUnsupported},
		{Name: "harden-sls-ijmp", Bit: featureUnsupported},
		{Name: "harden-sls-ret", Bit: featureUnsupported},
		{Name: "lvi-cfi", Bit: featureUnsupported},
		{Name: "lvi-load-hardening", Bit: featureUnsupported},
		{Name: "seses", Bit: featureUnsupported},
		{Name: "soft-float", Bit: featureUnsupported},
		{Name: "tagged-globals", Bit: featureUnsupported},
	},
	Ignored: `3dnow 3dnowa 64bit 64bit-mode adx allow-light-256-bit amx-avx512 amx-bf16 amx-complex amx-fp16 amx-fp8 amx-int8
		amx-movrs amx-tf32 amx-tile amx-transpose avx512er avx512pf avxneconvert branch-hint branchfusion ccmp cf
		cldemote clzero cmov cmpccxadd cx8 egpr enqcmd ermsb evex512 false-deps-getmant false-deps-lzcnt-tzcnt
		false-deps-mulc false-deps-mullq false-deps-perm false-deps-popcnt false-deps-range fast-11bytenop
		fast-15bytenop fast-7bytenop fast-bextr fast-dpwssd fast-gather fast-hops fast-imm16 fast-lzcnt fast-movbe
		fast-scalar-fsqrt fast-scalar-shift-masks fast-shld-rotate fast-variable-crosslane-shuffle
		fast-variable-perlane-shuffle fast-vector-fsqrt fast-vector-shift-masks faster-shift-than-shuffle fsgsbase fsrm
		fxsr hreset idivl-to-divb idivq-to-divl inline-asm-use-gpr32 invpcid kl lea-sp lea-uses-ag lwp macrofusion mmx
		movdir64b movdiri movrs mwaitx ndd nf no-bypass-delay no-bypass-delay-blend no-bypass-delay-mov
		no-bypass-delay-shuffle nopl pad-short-functions pconfig pku ppx prefer-128-bit prefer-256-bit
		prefer-legacy-setcc prefer-mask-registers prefer-movmsk-over-vtest prefer-no-gather prefer-no-scatter prefetchi
		prefetchwt1 ptwrite push2pop2 raoint rdpid rdpru rtm sahf sbb-dep-breaking serialize sgx shstk slow-3ops-lea
		slow-incdec slow-lea slow-pmaddwd slow-pmulld slow-pmullq slow-shld slow-two-mem-ops slow-unaligned-mem-16
		slow-unaligned-mem-32 sse-unaligned-mem sse4a tbm tsxldtrk tuning-fast-imm-vector-shift uintr
		use-aa use-glm-div-sqrt-costs use-slm-arith-costs usermsr vzeroupper waitpkg wbnoinvd widekl x87 zu`,
	CPUs: []backend.CPU{
		{Names: "generic x86-64 k8 opteron athlon64 athlon-fx", Features: levelV1},
		{Names: "x86-64-v2 nehalem corei7", Features: levelV2},
		{Names: "x86-64-v3", Features: levelV3},
		{Names: "x86-64-v4", Features: levelV4},
		{Names: "nocona k8-sse3 opteron-sse3 athlon64-sse3", Features: featureSSE3 | featureCX16},
		{Names: "core2", Features: featureSSSE3 | featureCX16},
		{Names: "penryn", Features: featureSSE41 | featureCX16},
		{Names: "westmere", Features: levelV2 | featurePCLMUL},
		{Names: "sandybridge corei7-avx", Features: levelV2 | featurePCLMUL | featureAVX | featureXSAVEOPT},
		{Names: "ivybridge core-avx-i", Features: levelV2 | featurePCLMUL | featureF16C | featureRDRND | featureXSAVEOPT},
		{Names: "haswell core-avx2", Features: haswell},
		{Names: "broadwell", Features: broadwell},
		{Names: "skylake", Features: skylake},
		{Names: "knl", Features: broadwell | featureAES | featureAVX512CD},
		{Names: "knm", Features: broadwell | featureAES | featureAVX512CD | featureAVX512VPOPCNTDQ},
		{Names: "skylake-avx512 skx", Features: skylake | levelV4 | featureCLWB},
		{Names: "cascadelake", Features: skylake | levelV4 | featureCLWB | featureAVX512VNNI},
		{Names: "cooperlake", Features: skylake | levelV4 | featureCLWB | featureAVX512VNNI | featureAVX512BF16},
		{Names: "cannonlake", Features: cannonlake},
		{Names: "icelake-client rocketlake", Features: icelake},
		{Names: "icelake-server", Features: icelake | featureCLWB},
		{Names: "tigerlake", Features: icelake | featureCLWB | featureAVX512VP2INTERSECT},
		{Names: "sapphirerapids emeraldrapids graniterapids graniterapids-d", Features: sapphire},
		{Names: "diamondrapids novalake", Features: sapphire | lunarlake},
		{Names: "alderlake raptorlake meteorlake gracemont", Features: alderlake},
		{Names: "arrowlake sierraforest grandridge", Features: arrowlake},
		{Names: "arrowlake-s lunarlake pantherlake wildcatlake clearwaterforest", Features: lunarlake},
		{Names: "znver1", Features: skylake | featureSHA},
		{Names: "znver2", Features: skylake | featureSHA | featureCLWB},
		{Names: "znver3", Features: skylake | featureSHA | featureCLWB | featureVAES | featureVPCLMULQDQ},
		{Names: "znver4", Features: icelake | featureCLWB | featureAVX512BF16},
		{Names: "znver5", Features: sapphire | featureAVX512VP2INTERSECT},
		{Names: "atom bonnell", Features: featureSSSE3 | featureCX16 | featureMOVBE},
		{Names: "silvermont slm", Features: atom},
		{Names: "goldmont goldmont-plus", Features: goldmont},
		{Names: "tremont", Features: goldmont | featureGFNI | featureCLWB},
		{Names: "amdfam10 barcelona", Features: featureSSE3 | featureCX16 | featurePOPCNT | featureLZCNT | featurePRFCHW},
		{Names: "btver1", Features: featureSSSE3 | featureCX16 | featurePOPCNT | featureLZCNT | featurePRFCHW},
		{Names: "btver2", Features: bulldozer | featureF16C | featureBMI | featureMOVBE | featureXSAVEOPT},
		{Names: "bdver1", Features: bulldozer},
		{Names: "bdver2", Features: bulldozer | featureF16C | featureBMI | featureFMA},
		{Names: "bdver3", Features: bulldozer | featureF16C | featureBMI | featureFMA | featureXSAVEOPT},
		{Names: "bdver4", Features: bulldozer | haswell},
	},
}

// hostCPU returns the level of the machine that gollc runs on, and its further features.
func hostCPU() (name, features string) {
	host := &cpu.X86
	switch {
	case host.HasAVX512VL && host.HasAVX512BW && host.HasAVX512DQ && host.HasAVX512CD:
		name = "x86-64-v4"
	case host.HasAVX2 && host.HasBMI2 && host.HasFMA:
		name = "x86-64-v3"
	case host.HasSSE42 && host.HasPOPCNT:
		name = "x86-64-v2"
	default:
		name = "x86-64"
	}
	for _, extra := range [...]struct {
		name    string
		present bool
	}{
		{"ssse3", host.HasSSSE3}, {"avx", host.HasAVX}, {"avx512f", host.HasAVX512F}, {"aes", host.HasAES},
		{"pclmul", host.HasPCLMULQDQ}, {"rdrnd", host.HasRDRAND}, {"rdseed", host.HasRDSEED}, {"avxvnni", host.HasAVXVNNI},
		{"avx512vbmi", host.HasAVX512VBMI}, {"avx512vbmi2", host.HasAVX512VBMI2}, {"avx512bitalg", host.HasAVX512BITALG},
		{"avx512ifma", host.HasAVX512IFMA}, {"avx512vnni", host.HasAVX512VNNI}, {"avx512vpopcntdq", host.HasAVX512VPOPCNTDQ},
		{"vaes", host.HasAVX512VAES}, {"vpclmulqdq", host.HasAVX512VPCLMULQDQ}, {"gfni", host.HasAVX512GFNI},
	} {
		if extra.present {
			features += "+" + extra.name + ","
		}
	}
	return name, features
}

func (g *generator) has(want backend.Features) bool { return g.features.Has(want) }
