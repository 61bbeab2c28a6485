package x86

import (
	"golang.org/x/sys/cpu"

	"github.com/gollc/gollc/internal/backend"
)

// The features that change code. Their names follow instructions.txt: sse4.1 is featureSSE41.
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
	featureUnsupported // code generation that gollc must refuse, such as retpolines
)

const (
	levelV1 = featureSSE2
	levelV2 = featureSSE42 | featurePOPCNT | featureCRC32 | featureCX16
	levelV3 = levelV2 | featureAVX2 | featureFMA | featureF16C | featureBMI | featureBMI2 | featureLZCNT | featureMOVBE

	haswell   = levelV3 | featurePCLMUL | featureRDRND
	broadwell = haswell | featurePRFCHW | featureRDSEED
	skylake   = broadwell | featureAES | featureCLFLUSHOPT
	atom      = levelV2 | featureMOVBE | featurePCLMUL | featurePRFCHW | featureRDRND
	bulldozer = levelV2 | featureAVX | featureAES | featurePCLMUL | featureLZCNT | featurePRFCHW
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
		{Name: "avx512vl", Implies: featureAVX512},
		{Name: "avx512bw", Implies: featureAVX512},
		{Name: "avx512dq", Implies: featureAVX512},
		{Name: "avx512cd", Implies: featureAVX512},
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
		{Name: "retpoline", Bit: featureUnsupported},
		{Name: "retpoline-external-thunk", Bit: featureUnsupported},
		{Name: "retpoline-indirect-branches", Bit: featureUnsupported},
		{Name: "retpoline-indirect-calls", Bit: featureUnsupported},
		{Name: "harden-sls-ijmp", Bit: featureUnsupported},
		{Name: "harden-sls-ret", Bit: featureUnsupported},
		{Name: "lvi-cfi", Bit: featureUnsupported},
		{Name: "lvi-load-hardening", Bit: featureUnsupported},
		{Name: "seses", Bit: featureUnsupported},
		{Name: "soft-float", Bit: featureUnsupported},
		{Name: "tagged-globals", Bit: featureUnsupported},
	},
	Ignored: `3dnow 3dnowa 64bit 64bit-mode adx allow-light-256-bit amx-avx512 amx-bf16 amx-complex amx-fp16 amx-fp8
		amx-int8 amx-movrs amx-tf32 amx-tile amx-transpose avx10.1 avx10.1-256 avx10.1-512 avx10.2 avx10.2-256 avx10.2-512
		avx512bf16 avx512bitalg avx512er avx512fp16 avx512ifma avx512pf avx512vbmi avx512vbmi2 avx512vnni
		avx512vp2intersect avx512vpopcntdq avxifma avxneconvert avxvnni avxvnniint16 avxvnniint8 branch-hint
		branchfusion ccmp cf cldemote clzero cmov cmpccxadd cx8 egpr enqcmd ermsb evex512 false-deps-getmant
		false-deps-lzcnt-tzcnt false-deps-mulc false-deps-mullq false-deps-perm false-deps-popcnt false-deps-range
		fast-11bytenop fast-15bytenop fast-7bytenop fast-bextr fast-dpwssd fast-gather fast-hops fast-imm16 fast-lzcnt
		fast-movbe fast-scalar-fsqrt fast-scalar-shift-masks fast-shld-rotate fast-variable-crosslane-shuffle
		fast-variable-perlane-shuffle fast-vector-fsqrt fast-vector-shift-masks faster-shift-than-shuffle fsgsbase fsrm
		fxsr gfni hreset idivl-to-divb idivq-to-divl inline-asm-use-gpr32 invpcid kl lea-sp lea-uses-ag lwp macrofusion
		mmx movdir64b movdiri movrs mwaitx ndd nf no-bypass-delay no-bypass-delay-blend no-bypass-delay-mov
		no-bypass-delay-shuffle nopl pad-short-functions pconfig pku ppx prefer-128-bit prefer-256-bit
		prefer-legacy-setcc prefer-mask-registers prefer-movmsk-over-vtest prefer-no-gather prefer-no-scatter prefetchi
		prefetchwt1 ptwrite push2pop2 raoint rdpid rdpru rtm sahf sbb-dep-breaking serialize sgx sha512 shstk
		slow-3ops-lea slow-incdec slow-lea slow-pmaddwd slow-pmulld slow-pmullq slow-shld slow-two-mem-ops
		slow-unaligned-mem-16 slow-unaligned-mem-32 sm3 sm4 sse-unaligned-mem sse4a tbm tsxldtrk
		tuning-fast-imm-vector-shift uintr use-glm-div-sqrt-costs use-slm-arith-costs usermsr vaes vpclmulqdq vzeroupper
		waitpkg wbnoinvd widekl x87 xsave xsavec xsaveopt xsaves zu`,
	CPUs: []backend.CPU{
		{Names: "generic x86-64 k8 opteron athlon64 athlon-fx", Features: levelV1},
		{Names: "x86-64-v2 nehalem corei7", Features: levelV2},
		{Names: "x86-64-v3", Features: levelV3},
		{Names: "x86-64-v4", Features: levelV3 | featureAVX512},
		{Names: "nocona k8-sse3 opteron-sse3 athlon64-sse3", Features: featureSSE3 | featureCX16},
		{Names: "core2", Features: featureSSSE3 | featureCX16},
		{Names: "penryn", Features: featureSSE41 | featureCX16},
		{Names: "westmere", Features: levelV2 | featurePCLMUL},
		{Names: "sandybridge corei7-avx", Features: levelV2 | featurePCLMUL | featureAVX},
		{Names: "ivybridge core-avx-i", Features: levelV2 | featurePCLMUL | featureF16C | featureRDRND},
		{Names: "haswell core-avx2", Features: haswell},
		{Names: "broadwell", Features: broadwell},
		{Names: "skylake", Features: skylake},
		{Names: "knl knm", Features: broadwell | featureAES | featureAVX512},
		{Names: "skylake-avx512 skx cascadelake cooperlake", Features: skylake | featureAVX512 | featureCLWB},
		{Names: "cannonlake icelake-client rocketlake", Features: skylake | featureAVX512 | featureSHA},
		{
			Names:    "icelake-server tigerlake sapphirerapids emeraldrapids graniterapids graniterapids-d diamondrapids novalake znver4 znver5",
			Features: skylake | featureAVX512 | featureSHA | featureCLWB,
		},
		{
			Names: `alderlake raptorlake meteorlake arrowlake arrowlake-s lunarlake pantherlake wildcatlake gracemont
				sierraforest grandridge clearwaterforest znver2 znver3`,
			Features: skylake | featureSHA | featureCLWB,
		},
		{Names: "znver1", Features: skylake | featureSHA},
		{Names: "atom bonnell", Features: featureSSSE3 | featureCX16 | featureMOVBE},
		{Names: "silvermont slm", Features: atom},
		{Names: "goldmont goldmont-plus tremont", Features: atom | featureAES | featureSHA | featureRDSEED | featureCLFLUSHOPT},
		{Names: "amdfam10 barcelona", Features: featureSSE3 | featureCX16 | featurePOPCNT | featureLZCNT | featurePRFCHW},
		{Names: "btver1", Features: featureSSSE3 | featureCX16 | featurePOPCNT | featureLZCNT | featurePRFCHW},
		{Names: "btver2", Features: bulldozer | featureF16C | featureBMI | featureMOVBE},
		{Names: "bdver1", Features: bulldozer},
		{Names: "bdver2 bdver3", Features: bulldozer | featureF16C | featureBMI | featureFMA},
		{Names: "bdver4", Features: bulldozer | haswell},
	},
}

// hostCPU returns the level of the machine that gollc runs on, and its further features.
func hostCPU() (name, features string) {
	host := &cpu.X86
	switch {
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
		{"pclmul", host.HasPCLMULQDQ}, {"rdrnd", host.HasRDRAND}, {"rdseed", host.HasRDSEED},
	} {
		if extra.present {
			features += "+" + extra.name + ","
		}
	}
	return name, features
}

func (g *generator) has(want backend.Features) bool { return g.features.Has(want) }
