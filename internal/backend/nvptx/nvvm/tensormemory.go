package nvvm

const (
	// tensorCores5 is the processors that have tensor memory.
	tensorCores5 = "100f 110f 8.6"
	blockGroup   = ".cg{1,2}"

	// An access captures its shape, the registers of one repeat, its number of offsets, and its repeats.
	narrowAccess = "{32x32b=32x32b/1/0,16x64b=16x64b/1/0,16x32bx2=16x32bx2/1/1}.x{1,2,4,8,16,32,64,128}"
	wideAccess   = "{16x128b=16x128b/2/0}.x{1,2,4,8,16,32,64}"
	widestAccess = "{16x256b=16x256b/4/0}.x{1,2,4,8,16,32}"
	load         = "r32*$2*$4 = r32 imm*$3 p:0..1"
	loadCode     = "tcgen05.ld.sync.aligned.$1.x$4<p:|.pack::16b>.b32 {#}, [#], #"
	store        = "= r32 imm*$3 r32*$2*$4 p:0..1"
	storeCode    = "tcgen05.st.sync.aligned.$1.x$4<p:|.unpack::16b>.b32 [#], #, {#}"

	// A product captures whether it is sparse, as a qualifier and a count, and then the type and operand of a.
	inTensor        = "tensor=r32/[#a]"
	eitherA         = "{shared=r64/#a," + inTensor + "}"
	maybeSparse     = "{=/0,.sp=.sp/1}."
	product         = "tcgen05.mma" + maybeSparse + eitherA
	shiftingProduct = "tcgen05.mma" + maybeSparse + "{" + inTensor + "}"
	factors         = "= d:r32 a:$3 b:r64 i:r32 e:pred s:r32*$2 "
	factorOperands  = " [#d], $4, #b, [#s], #i"
	productKind     = "<k:.kind::f16|.kind::tf32|.kind::f8f6f4|.kind::i8>"
	collectorUse    = "<u:::discard|::lastuse|::fill|::use>"
	// maybeScaled captures the number of scales for d, the last kind that allows it, and the processors that do.
	maybeScaled   = "{=0/3/" + tensorCores5 + ",.scale_d=1/1/100f 8.6}"
	masked        = ".disable_output_lane" + blockGroup
	scaledNibbles = ".{mxf4.block_scale=mxf4.block_scale/8.6,mxf4.block_scale.block32=mxf4.block_scale.block32/8.8," +
		"mxf4nvf4.block_scale.block16=mxf4nvf4.block_scale.block16/8.8,mxf4nvf4.block_scale.block32=mxf4nvf4.block_scale.block32/8.8}"
	scaledBy   = "r:r32 t:r32 g:1..2 u:0..3"
	scaledCode = "tcgen05.mma$1.cta_group::#g.kind::$5.collector::a" + collectorUse + factorOperands + ", [#r], [#t], #e"
)

// tensorMemory holds the instructions of the fifth generation of tensor cores.
var tensorMemory = [...]family{
	{"tcgen05.alloc{=/,.shared=.shared/.shared::cta}" + blockGroup, "= [$1] b32",
		"tcgen05.alloc.cta_group::$3.sync.aligned$2.b32 [#], #", tensorCores5, synchronises},
	{"tcgen05.dealloc" + blockGroup, "= r32 b32", "tcgen05.dealloc.cta_group::$1.sync.aligned.b32", tensorCores5, synchronises},
	{"tcgen05.relinq.alloc.permit" + blockGroup, "=", "tcgen05.relinquish_alloc_permit.cta_group::$1.sync.aligned", tensorCores5, synchronises},
	{"tcgen05.commit{=/0,.mc=.multicast::cluster/1}" + maybeShared + blockGroup, "= [$3] r16*$2",
		"tcgen05.commit.cta_group::$4.mbarrier::arrive::one.shared::cluster$1.b64 [#], #", tensorCores5, synchronises},
	{"tcgen05.fence.{before,after}.thread.sync", "=", "tcgen05.fence::$1_thread_sync", tensorCores5, orders},
	{"tcgen05.wait.{ld,st}", "=", "tcgen05.wait::$1.sync.aligned", tensorCores5, synchronises},
	{"tcgen05.shift.down" + blockGroup, "= r32", "tcgen05.shift.cta_group::$1.down [#]", "100a 103a 110a 8.6", synchronises},
	{"tcgen05.cp.{128x256b,4x256b,128x128b,64x128b_warpx2_02_13=64x128b.warpx2::02_13,64x128b_warpx2_01_23=64x128b.warpx2::01_23," +
		"32x128b_warpx4=32x128b.warpx4}{,.b6x16_p32=.b8x16.b6x16_p32,.b4x16_p64=.b8x16.b4x16_p64}" + blockGroup,
		"= r32 r64", "tcgen05.cp.cta_group::$3.$1$2 [#], #", tensorCores5, synchronises},

	{"tcgen05.ld." + narrowAccess, load, loadCode, tensorCores5, synchronises},
	{"tcgen05.ld." + wideAccess, load, loadCode, tensorCores5, synchronises},
	{"tcgen05.ld." + widestAccess, load, loadCode, tensorCores5, synchronises},
	{"tcgen05.st." + narrowAccess, store, storeCode, tensorCores5, synchronises},
	{"tcgen05.st." + wideAccess, store, storeCode, tensorCores5, synchronises},
	{"tcgen05.st." + widestAccess, store, storeCode, tensorCores5, synchronises},

	{product + maybeScaled, factors + "x:0..15*$5 k:0..$6 g:1..2 u:0..3",
		"tcgen05.mma$1.cta_group::#g" + productKind + ".collector::a" + collectorUse + factorOperands + ", #e, #x", "$7", updates},
	{shiftingProduct + maybeScaled + ".ashift", factors + "x:0..15*$5 k:0..$6 g:1..2 u:0..1",
		"tcgen05.mma$1.cta_group::#g" + productKind + ".collector::a" + collectorUse + ".ashift" + factorOperands + ", #e, #x", "$7", updates},
	{product + maybeScaled + masked, factors + "x:0..15*$5 m:r32*4*$8 k:0..$6 u:0..3",
		"tcgen05.mma$1.cta_group::$8" + productKind + ".collector::a" + collectorUse + factorOperands + ", {#m}, #e, #x", "$7", updates},
	{shiftingProduct + maybeScaled + masked + ".ashift", factors + "x:0..15*$5 m:r32*4*$8 k:0..$6 u:0..1",
		"tcgen05.mma$1.cta_group::$8" + productKind + ".ashift.collector::a" + collectorUse + factorOperands + ", {#m}, #e, #x", "$7", updates},
	{product + ".{mxf8f6f4.block_scale=mxf8f6f4.block_scale/8.6,mxf8f6f4.block_scale.block32=mxf8f6f4.block_scale.block32/8.8}",
		factors + scaledBy, scaledCode, tensorCores5 + " $6", updates},
	{"tcgen05.mma{=/0}." + eitherA + scaledNibbles, factors + scaledBy, scaledCode, tensorCores5 + " $6", updates},
	{"tcgen05.mma{.sp=.sp/1}." + eitherA + scaledNibbles, factors + scaledBy, scaledCode, "100a 103a 110a $6", updates},
	{"tcgen05.mma.ws" + maybeSparse + eitherA + "{=0,.zero_col_mask=1}", factors + "z:r64*$5 k:0..3 n:0..3 u:0..3",
		"tcgen05.mma.ws$1.cta_group::1" + productKind + ".collector::b#n" + collectorUse + factorOperands + ", #e, #z", tensorCores5, updates},
}
