package nvvm

const (
	// sampled captures how many samplers a texture instruction takes beside its texture.
	sampled = "{=1,.unified=0}."
	// A geometry captures its name in PTX, its coordinates with any layer, and its dimensions.
	flat   = "1d=1d/1/1,1d.array=a1d/2/1,2d=2d/2/2,2d.array=a2d/3/2,3d=3d/3/3"
	cubes  = "cube=cube/3/3,cube.array=acube/4/3"
	texels = ".v4{f32,s32,u32}"

	fetch     = "r32*4 = r64 s:r64*$1 c:r32*$3"
	fetchCode = ".$2.v4.$5.$6 {#0}, [#1, #s, {#c+}]"

	// A surface's elements capture their type in PTX, their number, and the bits of their registers.
	words    = "i32=b32/1/32,v2i32=v2.b32/2/32,v4i32=v4.b32/4/32"
	elements = ".{" + words + ",i8=b8/1/16,v2i8=v2.b8/2/16,v4i8=v4.b8/4/16,i16=b16/1/16,v2i16=v2.b16/2/16,v4i16=v4.b16/4/16," +
		"i64=b64/1/64,v2i64=v2.b64/2/64}"
	imageFacts = "width,height,depth,channel.order=channel_order,channel.data.type=channel_data_type,array.size=array_size"
)

// images holds the instructions on textures and surfaces.
var images = [...]family{
	{"tex" + sampled + "{" + flat + "}" + texels + ".{s32,f32}", fetch, "tex" + fetchCode, "30", reads},
	{"tex" + sampled + "{" + cubes + "}" + texels + ".{f32}", fetch, "tex" + fetchCode, "30", reads},
	{"tex" + sampled + "{" + flat + "," + cubes + "}.level" + texels + ".{f32}", fetch + " l:r32", "tex.level" + fetchCode + ", #l", "30", reads},
	{"tex" + sampled + "{" + flat + "}.grad" + texels + ".{f32}", fetch + " x:r32*$4 y:r32*$4", "tex.grad" + fetchCode + ", {#x+}, {#y+}", "30", reads},
	{"tex{.unified=0}.{" + cubes + "}.grad" + texels + ".{f32}", fetch + " x:r32*$4 y:r32*$4", "tex.grad" + fetchCode + ", {#x+}, {#y+}", "30 4.3", reads},
	{"tld4" + sampled + "{r,g,b,a}.{2d=2/2}" + texels + ".{f32}", fetch, "tld4.$2.2d.v4.$5.$6 {#0}, [#1, #s, {#c}]", "30", reads},

	{"suld.{" + flat + "}" + elements + ".{clamp,zero,trap}", "r$6*$5 = r64 r32*$2", "suld.b.$1.$4.$7 {#}, [#, {#2+}]", "30", reads | MayStop},
	{"sust.b.{" + flat + "}" + elements + ".{clamp,zero,trap}", "= r64 r32*$2 r$6*$5", "sust.b.$1.$4.$7 [#0, {#1+}], {#2}", "30", orders},
	{"sust.p.{" + flat + "}.{" + words + "}.trap", "= r64 r32*$2 r$6*$5", "sust.p.$1.$4.trap [#0, {#1+}], {#2}", "30", orders},

	{"txq.{" + imageFacts + ",num.samples=num_samples,num.mipmap.levels=num_mipmap_levels}", "b32 = r64", "txq.$1.b32 #, [#]", "30 4.1", reads},
	{"suq.{" + imageFacts + "}", "b32 = r64", "suq.$1.b32 #, [#]", "30 4.1", reads},
	{"istypep.{texture=tex,surface=surf,sampler}", "pred = r64", "istypep.$1ref", "30 4.0", pure},
}
