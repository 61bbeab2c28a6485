package nvvm

const (
	rounding  = "{rn,rz,rm,rp}"
	toInteger = "{rn=rni,rz=rzi,rm=rmi,rp=rpi}"
	maybeFTZ  = "{,.ftz}"
	integers  = "{s=s16,us=u16,i=s32,ui=u32,ll=s64,ull=u64}"

	// blackwell is the processors from sm_100 on, with the instructions of their families.
	blackwell = "100f 110f 120f 8.6"
	// stochastic is the processors that round by random bits.
	stochastic = "100a 103a 8.7"
)

var arithmetic = [...]family{
	{"add." + rounding + maybeFTZ + "{,.sat}.f", "f32 = f32*2", "add.$1$3$2.f32", "", pure},
	{"{mul,div}." + rounding + maybeFTZ + ".f", "f32 = f32*2", "$1.$2$3.f32", "", pure},
	{"{add,mul,div}." + rounding + ".d", "f64 = f64*2", "$1.$2.f64", "", pure},
	{"fma." + rounding + maybeFTZ + "{,.sat}.f", "f32 = f32*3", "fma.$1$2$3.f32", "", pure},
	{"fma." + rounding + ".d", "f64 = f64*3", "fma.$1.f64", "", pure},
	{"fma.rn" + maybeFTZ + "{,.sat}.{f16,f16x2}", "$3 = $3*3", "fma.rn$1$2.$3", "53 4.2", pure},
	{"fma.rn" + maybeFTZ + ".relu.{f16,f16x2}", "$2 = $2*3", "fma.rn$1.relu.$2", "80 7.0", pure},
	{"fma.rn{,.relu}.{bf16,bf16x2}", "$2 = $2*3", "fma.rn$1.$2", "80 7.0", pure},
	{"div.approx" + maybeFTZ + ".f", "f32 = f32*2", "div.approx$1.f32", "", pure},
	{"div.full" + maybeFTZ, "f32 = f32*2", "div.full$1.f32", "", pure},
	{"{rcp,sqrt}." + rounding + maybeFTZ + ".f", "f32 = f32", "$1.$2$3.f32", "", pure},
	{"{rcp,sqrt}." + rounding + ".d", "f64 = f64", "$1.$2.f64", "", pure},
	{"sqrt.f", "f32 = f32", "sqrt.rn.f32", "", pure},
	{"{rcp,sqrt,rsqrt,sin,cos,ex2,lg2}.approx" + maybeFTZ + ".{f,f32}", "f32 = f32", "$1.approx$2.f32", "", pure},
	{"{rcp.approx.ftz,rsqrt.approx,rsqrt.approx.ftz}.d", "f64 = f64", "$1.f64", "", pure},
	{"ex2.approx.{f16,f16x2,v2f16=f16x2}", "$1 = $1", "ex2.approx.$1", "75 7.0", pure},
	{"ex2.approx.ftz.{bf16,v2bf16=bf16x2}", "$1 = $1", "ex2.approx.ftz.$1", "90 7.8", pure},
	{"tanh.approx.f32", "f32 = f32", "tanh.approx.f32", "75 7.0", pure},

	{"f{min,max}" + maybeFTZ + ".f", "f32 = f32*2", "$1$2.f32", "", pure},
	{"f{min,max}.d", "f64 = f64*2", "$1.f64", "", pure},
	{"f{min,max}" + maybeFTZ + ".{nan.f=NaN./f32,f16=/f16,f16x2=/f16x2,nan.f16=NaN./f16,nan.f16x2=NaN./f16x2}", "$4 = $4*2", "$1$2.$3$4", "80 7.0", pure},
	{"f{min,max}{,.nan=.NaN}.{bf16,bf16x2}", "$3 = $3*2", "$1$2.$3", "80 7.0", pure},
	{"f{min,max}" + maybeFTZ + "{,.nan=.NaN}.xorsign.abs.{f=f32,f16,f16x2}", "$4 = $4*2", "$1$2$3.xorsign.abs.$4", "86 7.2", pure},
	{"f{min,max}{,.nan=.NaN}.xorsign.abs.{bf16,bf16x2}", "$3 = $3*2", "$1$2.xorsign.abs.$3", "86 7.2", pure},
	{"fabs" + maybeFTZ + ".{f,f32}", "f32 = f32", "abs$1.f32", "", pure},
	{"fabs.{d,f64}", "f64 = f64", "abs.f64", "", pure},
	{"fabs" + maybeFTZ + ".{f16,v2f16=f16x2}", "$2 = $2", "abs$1.$2", "53 6.5", pure},
	{"fabs.{bf16,v2bf16=bf16x2}", "$1 = $1", "abs.$1", "80 7.0", pure},
	{"{abs,neg}.{bf16,bf16x2}", "$2 = $2", "$1.$2", "80 7.0", pure},
	{"{floor=rmi,ceil=rpi,trunc=rzi,round=rni}" + maybeFTZ + ".f", "f32 = f32", "cvt.$1$2.f32.f32", "", pure},
	{"{floor=rmi,ceil=rpi,trunc=rzi,round=rni}.d", "f64 = f64", "cvt.$1.f64.f64", "", pure},
	{"saturate" + maybeFTZ + ".f", "f32 = f32", "cvt$1.sat.f32.f32", "", pure},
	{"saturate.d", "f64 = f64", "cvt.sat.f64.f64", "", pure},

	{"mulhi." + integers, "$1 = $1*2", "mul.hi.$1", "", pure},
	{"mul24.{i=s32,ui=u32}", "$1 = $1*2", "mul24.lo.$1", "", pure},
	{"sad." + integers, "$1 = $1*3", "sad.$1", "", pure},
	{"flo.{s,u}.i{32,64}", "b32 = b$2 s:0..1", "bfind<s:|.shiftamt>.$1$2 #, #", "", pure},
	{"prmt{,.f4e,.b4e}", "b32 = b32*3", "prmt.b32$1", "", pure},
	{"prmt{.rc8,.ecl,.ecr,.rc16}", "b32 = b32 b32", "prmt.b32$1 #, #, 0, #", "", pure},
	{"fsh{l,r}.clamp.i32", "b32 = b32 b32 b32", "shf.$1.clamp.b32 #0, #2, #1, #3", "32", pure},
	{"fns", "b32 = b32*3", "fns.b32", "30 6.0", pure},
	{"bmsk.{clamp,wrap}", "b32 = b32*2", "bmsk.$1.b32", "70 7.6", pure},
	{"{sext=s32,zext=u32}.{clamp,wrap}", "b32 = b32*2", "szext.$2.$1", "70 7.6", pure},
	{"idp4a.{s,u}.{s,u}", "b32 = b32*3", "dp4a.$132.$232", "61 5.0", pure},
	{"idp2a.{s,u}.{s,u}", "b32 = b32*2 h:0..1 c:b32", "dp2a<h:.lo|.hi>.$132.$232 #0, #1, #c", "61 5.0", pure},
}

var conversions = [...]family{
	{"d2f." + rounding + maybeFTZ, "f32 = r64", "cvt.$1$2.f32.f64", "", pure},
	{"d2{i=s32,ui=u32,ll=s64,ull=u64}." + toInteger, "$1 = r64", "cvt.$2.$1.f64", "", pure},
	{"f2{i=s32,ui=u32,ll=s64,ull=u64}." + toInteger + maybeFTZ, "$1 = r32", "cvt.$2$3.$1.f32", "", pure},
	{"{i=s,ui=u}2{f=f32,d=f64}." + rounding, "$2 = r32", "cvt.$3.$2.$132", "", pure},
	{"{ll=s,ull=u}2{f=f32,d=f64}." + rounding, "$2 = r64", "cvt.$3.$2.$164", "", pure},
	{"f2h.rn" + maybeFTZ, "f16 = r32", "cvt.rn$1.f16.f32", "", pure},
	{"lohi.i2d", "f64 = r32*2", "mov.b64 #, {#}", "", pure},
	{"d2i.lo", "b32 = r64", "{ .reg .b32 %temp; mov.b64 {#, %temp}, #; }\n", "", pure},
	{"d2i.hi", "b32 = r64", "{ .reg .b32 %temp; mov.b64 {%temp, #}, #; }\n", "", pure},
	{"move.{i16=b16,i32=b32,i64=b64,float=f32,double=f64}", "$1 = $1", "mov.$1", "", pure},
	{"move.ptr*", "r64 = r64", "mov.u64", "", pure},
	{"move.ptr*", "r32 = r32", "mov.u32", "", pure},

	{"f2{f16,bf16}.{rn,rz}{,.relu}", "$1 = r32", "cvt.$2$3.$1.f32", "80 7.0", pure},
	{"f2{f16,bf16}.{rn,rz}{,.relu}.satfinite", "$1 = r32", "cvt.$2$3.satfinite.$1.f32", "80 8.1", pure},
	{"ff2{f16x2,bf16x2}.{rn,rz}{,.relu}", "$1 = r32*2", "cvt.$2$3.$1.f32", "80 7.0", pure},
	{"ff2{f16x2,bf16x2}.{rn,rz}{,.relu}.satfinite", "$1 = r32*2", "cvt.$2$3.satfinite.$1.f32", "80 8.1", pure},
	{"ff2{f16x2,bf16x2}.rs{,.relu}{,.satfinite}", "$1 = r32*3", "cvt.rs$2$3.$1.f32", stochastic, pure},
	{"f2tf32.rna", "b32 = r32", "cvt.rna.tf32.f32", "80 7.0", pure},
	{"f2tf32.rna.satfinite", "b32 = r32", "cvt.rna.satfinite.tf32.f32", "80 8.1", pure},
	{"f2tf32.{rn,rz}{,.relu}", "b32 = r32", "cvt.$1$2.tf32.f32", "90 7.8", pure},
	{"f2tf32.{rn,rz}{,.relu}.satfinite", "b32 = r32", "cvt.$1$2.satfinite.tf32.f32", "100 8.6", pure},

	{"ff.to.{e4m3x2,e5m2x2}.rn{,.relu}", "b16 = r32*2", "cvt.rn.satfinite$2.$1.f32", "89 8.1", pure},
	{"f16x2.to.{e4m3x2,e5m2x2}.rn{,.relu}", "b16 = r32", "cvt.rn.satfinite$2.$1.f16x2", "89 8.1", pure},
	{"{e4m3x2,e5m2x2}.to.f16x2.rn{,.relu}", "f16x2 = r16", "cvt.rn$2.f16x2.$1", "89 8.1", pure},
	{"ff.to.{e2m3x2,e3m2x2}.rn{,.relu}.satfinite", "b16 = r32*2", "cvt.rn.satfinite$2.$1.f32", blackwell, pure},
	{"{e2m3x2,e3m2x2}.to.f16x2.rn{,.relu}", "f16x2 = r16", "cvt.rn$2.f16x2.$1", blackwell, pure},
	{"ff.to.e2m1x2.rn{,.relu}.satfinite", "b16 = r32*2",
		"{ .reg .b8 %pair; cvt.rn.satfinite$1.e2m1x2.f32 %pair, #1; cvt.u16.u8 #0, %pair; }\n", blackwell, pure},
	{"e2m1x2.to.f16x2.rn{,.relu}", "f16x2 = r16", "{ .reg .b8 %pair; cvt.u8.u16 %pair, #1; cvt.rn$1.f16x2.e2m1x2 #0, %pair; }\n", blackwell, pure},
	{"f32x4.to.{e4m3x4=32/e4m3x4,e5m2x4=32/e5m2x4,e2m3x4=32/e2m3x4,e3m2x4=32/e3m2x4,e2m1x4=16/e2m1x4}.rs{,.relu}.satfinite",
		"r$1 = r32*4 r32", "cvt.rs$3.satfinite.$2.f32 #, {#}, #", stochastic, pure},
	{"ff.to.ue8m0x2.{rz,rp}{,.satfinite}", "b16 = r32*2", "cvt.$1$2.ue8m0x2.f32", blackwell, pure},
	{"bf16x2.to.ue8m0x2.{rz,rp}{,.satfinite}", "b16 = r32", "cvt.$1$2.ue8m0x2.bf16x2", blackwell, pure},
	{"ue8m0x2.to.bf16x2", "bf16x2 = r16", "cvt.rn.bf16x2.ue8m0x2", blackwell, pure},
}
