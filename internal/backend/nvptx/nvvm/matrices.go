package nvvm

const (
	layout     = "{row,col}"
	anySpace   = ".{p0=,p1=.global,p3=.shared}*"
	tileSpace  = ".{p0=,p3=.shared}*"
	tileCount  = ".x{1,2,4}"
	fromPacked = "b8x16.b4x16_p64,b8x16.b6x16_p32"

	// The types of a product capture the elements of a and b, those of c and d, and all four as PTX lists them.
	halves  = "f16.f16=f16/f16/f16.f16.f16.f16,f32.f32=f16/f32/f32.f16.f16.f32"
	brain   = "bf16=bf16/f32/f32.bf16.bf16.f32"
	tf32    = "tf32=tf32/f32/f32.tf32.tf32.f32"
	doubles = "f64=f64/f64/f64.f64.f64.f64"
	bytes   = "s8=s8/s32/s32.s8.s8.s32,u8=u8/s32/s32.u8.u8.s32"
	nibbles = "s4=s4/s32/s32.s4.s4.s32,u4=u4/s32/s32.u4.u4.s32"
	mixed8  = bytes + ",s8.u8=s8/s32/s32.s8.u8.s32,u8.s8=u8/s32/s32.u8.s8.s32"
	mixed4  = nibbles + ",s4.u4=s4/s32/s32.s4.u4.s32,u4.s4=u4/s32/s32.u4.s4.s32"
	fp8     = ".{e4m3,e5m2}.{e4m3,e5m2}"
	fp864   = ".{e4m3,e5m2,e3m2,e2m3,e2m1}.{e4m3,e5m2,e3m2,e2m3,e2m1}"

	matrixOperands = " {#d}, {#a}, {#b}, {#c}"
	// A dense product captures its shape, a modifier and its types.
	dense     = "d($1,$4) = a($1,$3) b($1,$3) c($1,$4)"
	denseCode = "mma.sync.aligned.$1.row.col$2.$5" + matrixOperands

	// A sparse one first captures a qualifier and the PTX that it needs, and with its shape, its last selector.
	sparse         = "mma.sp{=/7.1,.ordered.metadata=::ordered_metadata/8.5}"
	sparseOperands = " {#d}, {#s}, {#b}, {#c}, #e, #f"
	sparseProduct  = "d($3,$7) = s($3,$6) b($3,$6) c($3,$7) e:r32 f:0..$4"
	sparseCode     = "mma.sp$1.sync.aligned.$3.row.col$5.$8" + sparseOperands
	ordered        = "mma.sp::ordered_metadata.sync.aligned."

	// Block scaling adds, for a and for b, the scales and two selectors.
	scales        = " w:r32 x:b16*2 y:r32 z:b16*2"
	scaleOperands = ", #w, {#x}, #y, {#z}"
	scaled8       = ".row.col.mxf8f6f4{,.scale.1x=.scale_vec::1X}.f32" + fp864 + ".f32.ue8m0"
	scaled8Code   = ".row.col.kind::mxf8f6f4.block_scale$1.f32.$2.$3.f32.ue8m0"
	scaled4       = ".row.col.{mxf4.f32.e2m1.e2m1.f32.ue8m0=mxf4//ue8m0,mxf4.scale.2x.f32.e2m1.e2m1.f32.ue8m0=mxf4/.scale_vec::2X/ue8m0," +
		"mxf4nvf4.scale.2x.f32.e2m1.e2m1.f32.ue8m0=mxf4nvf4/.scale_vec::2X/ue8m0,mxf4nvf4.scale.4x.f32.e2m1.e2m1.f32.ue4m3=mxf4nvf4/.scale_vec::4X/ue4m3}"
	scaled4Code = ".row.col.kind::$1.block_scale$2.f32.e2m1.e2m1.f32.$3"

	// An access of wmma captures its shape, matrix, layout, number of strides, element, need and space.
	warpShapes    = "wmma.{m16n16k16,m32n8k16,m8n32k16}"
	strided       = "{=0,.stride=1}"
	warpLoad      = "$2($1,$5) = [$7] u32*$4"
	warpLoadCode  = "wmma.load.$2.sync.aligned.$3.$1$7.$5 {#}, [#], #"
	warpStore     = "= [$7] $2($1,$5) u32*$4"
	warpStoreCode = "wmma.store.d.sync.aligned.$3.$1$7.$5 [#], {#}, #"
	accumulators  = ".{f16=f16/70 6.3,f32=f32/70 6.3,s32=s32/72 6.3}"
	warpProduct   = "d($1,$5) = a($1,$4) b($1,$4) c($1,$5)"
	warpCode      = "wmma.mma.sync.aligned.$2.$3.$1.$6"
	loadsMatrix   = Reads | Convergent | MayStop
)

// matrices holds the instructions by which a warp loads, stores and multiplies matrices.
var matrices = [...]family{
	{"ldmatrix.sync.aligned.m8n8" + tileCount + "{,.trans}.b16" + tileSpace, "r32*$1 = [$3]",
		"ldmatrix.sync.aligned.m8n8.x$1$2$3.b16 {#}, [#]", "75 6.5", loadsMatrix},
	{"ldmatrix.sync.aligned.m8n16" + tileCount + ".{" + fromPacked + "}" + tileSpace, "r32*$1 = [$3]",
		"ldmatrix.sync.aligned.m8n16.x$1$3.$2 {#}, [#]", blackwell, loadsMatrix},
	{"ldmatrix.sync.aligned.m16n16.x{1,2}.trans.{b8," + fromPacked + "}" + tileSpace, "r32*2*$1 = [$3]",
		"ldmatrix.sync.aligned.m16n16.x$1.trans$3.$2 {#}, [#]", blackwell, loadsMatrix},
	{"stmatrix.sync.aligned.m8n8" + tileCount + "{,.trans}.b16" + tileSpace, "= [$3] r32*$1",
		"stmatrix.sync.aligned.m8n8.x$1$2$3.b16 [#], {#}", "90 7.8", synchronises},
	{"stmatrix.sync.aligned.m16n8" + tileCount + ".trans.b8" + tileSpace, "= [$2] r32*$1",
		"stmatrix.sync.aligned.m16n8.x$1.trans$2.b8 [#], {#}", blackwell, synchronises},

	// A warp does four of these products at once.
	{"mma.m8n8k4." + layout + "." + layout + ".{f16.f16=f16/f16,f32.f16=f32/f16,f32.f32=f32/f32}", "d(m32n8k4,$3) = a:r32*2 b:r32*2 c(m32n8k4,$4)",
		"mma.sync.aligned.m8n8k4.$1.$2.$3.f16.f16.$4" + matrixOperands, "70 6.4", cooperates},
	{"mma.{m16n8k8}.row.col{}.{" + halves + "}", dense, denseCode, "75 6.5", cooperates},
	{"mma.{m16n8k16}.row.col{}.{" + halves + "}", dense, denseCode, "80 7.0", cooperates},
	{"mma.{m16n8k8,m16n8k16}.row.col{}.{" + brain + "}", dense, denseCode, "80 7.0", cooperates},
	{"mma.{m16n8k4,m16n8k8}.row.col{}.{" + tf32 + "}", dense, denseCode, "80 7.0", cooperates},
	{"mma.{m8n8k4}.row.col{}.{" + doubles + "}", dense, denseCode, "80 7.0", cooperates},
	{"mma.{m16n8k4,m16n8k8,m16n8k16}.row.col{}.{" + doubles + "}", dense, denseCode, "90 7.8", cooperates},
	{"mma.{m8n8k16}.row.col{,.satfinite}.{" + mixed8 + "}", dense, denseCode, "75 6.5", cooperates},
	{"mma.{m8n8k32}.row.col{,.satfinite}.{" + mixed4 + "}", dense, denseCode, "75 6.5", cooperates},
	{"mma.{m16n8k16,m16n8k32}.row.col{,.satfinite}.{" + mixed8 + "}", dense, denseCode, "80 7.0", cooperates},
	{"mma.{m16n8k32,m16n8k64}.row.col{,.satfinite}.{" + mixed4 + "}", dense, denseCode, "80 7.0", cooperates},
	{"mma.{xor=xor/7.0,and=and/80 7.1}.popc.{m8n8k128=m8n8k128/75,m16n8k128=m16n8k128/80,m16n8k256=m16n8k256/80}.row.col.b1",
		"d($3,s32) = a($3,b1) b($3,b1) c($3,s32)", "mma.sync.aligned.$3.row.col.s32.b1.b1.s32.$1.popc" + matrixOperands, "$2 $4", cooperates},
	{"mma.{m16n8k16=m16n8k16/8.7,m16n8k32=m16n8k32/8.4}.row.col.f32" + fp8 + ".f32", "d($1,f32) = a($1,b8) b($1,b8) c($1,f32)",
		"mma.sync.aligned.$1.row.col.f32.$3.$4.f32" + matrixOperands, "89 $2", cooperates},
	{"mma.{m16n8k16,m16n8k32}.row.col.f16" + fp8 + ".f16", "d($1,f16) = a($1,b8) b($1,b8) c($1,f16)",
		"mma.sync.aligned.$1.row.col.f16.$2.$3.f16" + matrixOperands, "89 8.7", cooperates},
	{"mma.m16n8k32.row.col.kind.f8f6f4.f16" + fp864 + ".f16", "d:r32*2 = a:r32*4 b:r32*2 c:r32*2",
		"mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f16.$1.$2.f16" + matrixOperands, "120f 8.7", cooperates},
	{"mma.m16n8k32.row.col.kind.f8f6f4.f32" + fp864 + ".f32", "d:r32*4 = a:r32*4 b:r32*2 c:r32*4",
		"mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.$1.$2.f32" + matrixOperands, "120f 8.7", cooperates},
	{"mma.block.scale.m16n8k32" + scaled8, "d:r32*4 = a:r32*4 b:r32*2 c:r32*4" + scales,
		"mma.sync.aligned.m16n8k32" + scaled8Code + matrixOperands + scaleOperands, "120f 8.7", cooperates},
	{"mma.block.scale.m16n8k64" + scaled4, "d:r32*4 = a:r32*4 b:r32*2 c:r32*4" + scales,
		"mma.sync.aligned.m16n8k64" + scaled4Code + matrixOperands + scaleOperands, "120f 8.7", cooperates},

	{sparse + ".{m16n8k16=m16n8k16/3,m16n8k32=m16n8k32/1}.row.col{}.{" + halves + "," + brain + "}", sparseProduct, sparseCode, "80 $2", cooperates},
	{sparse + ".{m16n8k8=m16n8k8/3,m16n8k16=m16n8k16/1}.row.col{}.{" + tf32 + "}", sparseProduct, sparseCode, "80 $2", cooperates},
	{sparse + ".{m16n8k32=m16n8k32/1,m16n8k64=m16n8k64/0}.row.col{,.satfinite}.{" + mixed8 + "}", sparseProduct, sparseCode, "80 $2", cooperates},
	{sparse + ".{m16n8k64=m16n8k64/1,m16n8k128=m16n8k128/0}.row.col{,.satfinite}.{" + mixed4 + "}", sparseProduct, sparseCode, "80 $2", cooperates},
	{sparse + ".m16n8k64.row.col.f32" + fp8 + ".f32", "d:r32*4 = s:r32*4 b:r32*4 c:r32*4 e:r32 f:0..0",
		"mma.sp$1.sync.aligned.m16n8k64.row.col.f32.$3.$4.f32" + sparseOperands, "89 8.4 $2", cooperates},
	{"mma.sp.ordered.metadata.m16n8k64.row.col.kind.f8f6f4.f16" + fp864 + ".f16", "d:r32*2 = s:r32*4 b:r32*4 c:r32*2 e:r32 f:0..0",
		ordered + "m16n8k64.row.col.kind::f8f6f4.f16.$1.$2.f16" + sparseOperands, "120f 8.7", cooperates},
	{"mma.sp.ordered.metadata.m16n8k64.row.col.kind.f8f6f4.f32" + fp864 + ".f32", "d:r32*4 = s:r32*4 b:r32*4 c:r32*4 e:r32 f:0..0",
		ordered + "m16n8k64.row.col.kind::f8f6f4.f32.$1.$2.f32" + sparseOperands, "120f 8.7", cooperates},
	{"mma.sp.ordered.metadata.block.scale.m16n8k64" + scaled8, "d:r32*4 = s:r32*4 b:r32*4 c:r32*4 e:r32 f:0..0" + scales,
		ordered + "m16n8k64" + scaled8Code + sparseOperands + scaleOperands, "120f 8.7", cooperates},
	{"mma.sp.ordered.metadata.block.scale.m16n8k128" + scaled4, "d:r32*4 = s:r32*4 b:r32*4 c:r32*4 e:r32 f:0..0" + scales,
		ordered + "m16n8k128" + scaled4Code + sparseOperands + scaleOperands, "120a 121a 8.7", cooperates},

	// In wmma, a and b of half fill eight registers whatever the shape.
	{warpShapes + ".load.{a,b}." + layout + strided + ".{f16=f16/70 6.3}" + anySpace, "r32*8 = [$7] u32*$4", warpLoadCode, "$6", loadsMatrix},
	{warpShapes + ".load.{a,b}." + layout + strided + ".{s8=s8/72 6.3,u8=u8/72 6.3,bf16=bf16/80 7.0}" + anySpace, warpLoad, warpLoadCode, "$6", loadsMatrix},
	{warpShapes + ".load.{c}." + layout + strided + accumulators + anySpace, warpLoad, warpLoadCode, "$6", loadsMatrix},
	{warpShapes + ".store.{d}." + layout + strided + accumulators + anySpace, warpStore, warpStoreCode, "$6", synchronises},
	{"wmma.{m16n16k8}.load.{a,b}." + layout + strided + ".{tf32=tf32/80 7.0}" + anySpace, warpLoad, warpLoadCode, "$6", loadsMatrix},
	{"wmma.{m16n16k8}.load.{c}." + layout + strided + ".{f32=f32/80 7.0}" + anySpace, warpLoad, warpLoadCode, "$6", loadsMatrix},
	{"wmma.{m16n16k8}.store.{d}." + layout + strided + ".{f32=f32/80 7.0}" + anySpace, warpStore, warpStoreCode, "$6", synchronises},
	{"wmma.{m8n8k4}.load.{a,b,c}." + layout + strided + ".{f64=f64/80 7.0}" + anySpace, warpLoad, warpLoadCode, "$6", loadsMatrix},
	{"wmma.{m8n8k4}.store.{d}." + layout + strided + ".{f64=f64/80 7.0}" + anySpace, warpStore, warpStoreCode, "$6", synchronises},
	{"wmma.{m8n8k32}.load.{a.row=a/row,b.col=b/col}" + strided + ".{s4=s4/75 6.3,u4=u4/75 6.3}" + anySpace, warpLoad, warpLoadCode, "$6", loadsMatrix},
	{"wmma.{m8n8k128}.load.{a.row=a/row,b.col=b/col}" + strided + ".{b1=b1/75 6.3}" + anySpace, warpLoad, warpLoadCode, "$6", loadsMatrix},
	{"wmma.{m8n8k32,m8n8k128}.load.{c}." + layout + strided + ".{s32=s32/75 6.3}" + anySpace, warpLoad, warpLoadCode, "$6", loadsMatrix},
	{"wmma.{m8n8k32,m8n8k128}.store.{d}." + layout + strided + ".{s32=s32/75 6.3}" + anySpace, warpStore, warpStoreCode, "$6", synchronises},

	{warpShapes + ".mma." + layout + "." + layout + ".{f16,f32}.{f16,f32}", "d($1,$4) = a:r32*8 b:r32*8 c($1,$5)",
		"wmma.mma.sync.aligned.$2.$3.$1.$4.$5" + matrixOperands, "70 6.3", cooperates},
	{warpShapes + ".mma." + layout + "." + layout + ".{" + bytes + "}{,.satfinite}", warpProduct, warpCode + "$7" + matrixOperands, "72 6.3", cooperates},
	{warpShapes + ".mma." + layout + "." + layout + ".{" + brain + "}", warpProduct, warpCode + matrixOperands, "80 7.0", cooperates},
	{"wmma.{m16n16k8}.mma." + layout + "." + layout + ".{" + tf32 + "}", warpProduct, warpCode + matrixOperands, "80 7.0", cooperates},
	{"wmma.{m8n8k32}.mma.{row}.{col}.{" + nibbles + "}{,.satfinite}", warpProduct, warpCode + "$7" + matrixOperands, "75 6.3", cooperates},
	{"wmma.m8n8k4.mma." + layout + "." + layout + "{,.rn,.rz,.rm,.rp}.f64", "d:r64*2 = a:r64 b:r64 c:r64*2",
		"wmma.mma.sync.aligned.$1.$2.m8n8k4$3.f64.f64.f64.f64" + matrixOperands, "80 7.0", cooperates},
	{"wmma.m8n8k128.mma.{xor=xor/75 6.3,and=and/80 7.1}.popc.row.col.b1", "d:r32*2 = a:r32 b:r32 c:r32*2",
		"wmma.mma.$1.popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32" + matrixOperands, "$2", cooperates},

	{"wgmma.{fence,commit_group}.sync.aligned", "=", "wgmma.$1.sync.aligned", "90a 8.0", synchronises},
	{"wgmma.wait_group.sync.aligned", "= imm", "wgmma.wait_group.sync.aligned", "90a 8.0", synchronises},
}
