package nvvm

const (
	maybeShared = "{,.shared}"
	arrive      = "mbarrier.{arrive,arrive.drop=arrive_drop}"
	// These capture an mbarrier's ordering and scope, which go unsaid where they are the default, and the PTX that has them.
	releasing = "{scope.cta=/7.8,scope.cluster=.release.cluster/8.0," + relaxed + "}"
	acquiring = "{scope.cta=/7.8,scope.cluster=.acquire.cluster/8.0," + relaxed + "}"
	relaxed   = "relaxed.scope.cta=.relaxed.cta/8.6,relaxed.scope.cluster=.relaxed.cluster/8.6"
	// mapSpace is where a tensor map lies, as a type and as a qualifier.
	mapSpace = ".{p1=.global/.global,p3=.shared/.shared::cta}"
	mapping  = "90a 100f 110f 120f 8.3"
)

var memory = [...]family{
	{"membar.{cta,gl,sys}", "=", "membar.$1", "", orders},
	{"fence.sc.cluster", "=", "fence.sc.cluster", "90 7.8", orders},
	{"fence.mbarrier_init.release.cluster", "=", "fence.mbarrier_init.release.cluster", "90 8.0", orders},
	{"fence{,.proxy.async_generic=.proxy.async::generic}.{acquire.sync_restrict.space.cluster=acquire/cluster,release.sync_restrict.space.cta=release/cta}.scope.cluster",
		"=", "fence$1.$2.sync_restrict::shared::$3.cluster", "90 8.6", orders},
	{"fence.proxy.alias", "=", "fence.proxy.alias", "70 7.5", orders},
	{"fence.proxy.async{,.global,.shared_cta=.shared::cta,.shared_cluster=.shared::cluster}", "=", "fence.proxy.async$1", "90 8.0", orders},
	{"fence.proxy.tensormap_generic.release.{cta,cluster,gpu,sys}", "=", "fence.proxy.tensormap::generic.release.$1", "90 8.3", orders},
	{"fence.proxy.tensormap_generic.acquire.{cta,cluster,gpu,sys}", "= [] 128..128",
		"fence.proxy.tensormap::generic.acquire.$1 [#], #", "90 8.3", orders},

	{"isspacep.{global,shared,local,const}", "pred = r64", "isspacep.$1", "", pure},
	{"isspacep.shared.cluster", "pred = r64", "isspacep.shared::cluster", "90 7.8", pure},
	{"mapa", "r64 = r64 u32", "mapa.u64", "90 7.8", pure},
	{"mapa.shared.cluster", "r64 = r64 u32", "mapa.shared::cluster.u64", "90 7.8", pure},
	{"mapa.shared.cluster", "r32 = r32 u32", "mapa.shared::cluster.u32", "90 7.8", pure},
	{"getctarank{,.shared.cluster=.shared::cluster}", "u32 = r64", "getctarank$1.u64", "90 7.8", pure},
	{"getctarank.shared.cluster", "u32 = r32", "getctarank.shared::cluster.u32", "90 7.8", pure},

	{"prefetch{,.global,.local}.{L1,L2}", "= [$1]", "prefetch$1.$2 [#]", "", updates},
	{"prefetch.global.L2.evict.{last,normal}", "= [.global]", "prefetch.global.L2::evict_$1 [#]", "80 7.4", updates},
	{"prefetchu.L1", "= []", "prefetchu.L1 [#]", "", updates},
	{"prefetch.tensormap.{p0=,p4=.const,p101=.param}", "= [$1]", "prefetch$1.tensormap [#]", "90 8.0", updates},
	{"discard{,.global}.L2", "= [$1] 128..128", "discard$1.L2 [#], #", "80 7.4", updates},
	{"applypriority{,.global}.L2.evict.normal", "= [$1] 128..128", "applypriority$1.L2::evict_normal [#], #", "80 7.4", updates},
	{"st.bulk{=/,.shared.cta=.shared/.shared::cta}", "= [$1] r64 0..0", "st.bulk$2 [#], #, #", "100 8.6", updates},

	{"mbarrier.init" + maybeShared, "= [$1] u32", "mbarrier.init$1.b64 [#], #", "80 7.0", synchronises},
	{"mbarrier.inval" + maybeShared, "= [$1]", "mbarrier.inval$1.b64 [#]", "80 7.0", synchronises},
	{arrive + maybeShared, "b64 = [$2]", "mbarrier.$1$2.b64 #, [#]", "80 7.0", synchronises},
	{arrive + ".noComplete" + maybeShared, "b64 = [$2] u32", "mbarrier.$1.noComplete$2.b64 #, [#], #", "80 7.0", synchronises},
	{"mbarrier.test.wait" + maybeShared, "pred = [$1] r64", "mbarrier.test_wait$1.b64 #, [#], #", "80 7.0", synchronises},
	{"mbarrier.pending.count", "u32 = r64", "mbarrier.pending_count.b64", "80 7.0", exchanges},
	{"mbarrier.{expect,complete}.tx.scope.{cta,cluster}.space.{cta=.shared,cluster=.shared::cluster}", "= [$3] u32",
		"mbarrier.$1_tx.relaxed.$2$3.b64 [#], #", "90 8.0", synchronises},
	{arrive + "{,.expect.tx=.expect_tx}." + releasing + ".space.cta", "b64 = [.shared] u32",
		"mbarrier.$1$2$3.shared.b64 #, [#], #", "90 8.0 $4", synchronises},
	{arrive + "{,.expect.tx=.expect_tx}." + releasing + ".space.cluster", "= [.shared::cluster] u32",
		"mbarrier.$1$2$3.shared::cluster.b64 _, [#], #", "90 8.0 $4", synchronises},
	{"mbarrier.test.wait{=/r64,.parity=.parity/u32}.scope.cta.space.cta", "pred = [.shared] $2",
		"mbarrier.test_wait$1.shared.b64 #, [#], #", "80 7.1", synchronises},
	{"mbarrier.test.wait{=/r64,.parity=.parity/u32}." + acquiring + ".space.cta", "pred = [.shared] $2",
		"mbarrier.test_wait$1$3.shared.b64 #, [#], #", "90 8.0 $4", synchronises},
	{"mbarrier.try.wait{=/r64,.parity=.parity/u32}{=0,.tl=1}." + acquiring + ".space.cta", "pred = [.shared] $2 u32*$3",
		"mbarrier.try_wait$1$4.shared.b64 #, [#], #, #", "90 $5", synchronises},

	{"tensormap.replace.{global.address=global_address/64,rank=rank/32}" + mapSpace, "= [$3] b$2",
		"tensormap.replace.tile.$1$4.b1024.b$2 [#], #", mapping, updates},
	{"tensormap.replace.{box.dim=box_dim/32,global.dim=global_dim/32,element.stride=element_stride/32,global.stride=global_stride/64}" + mapSpace,
		"= [$3] 0..4 b$2", "tensormap.replace.tile.$1$4.b1024.b$2 [#], #, #", mapping, updates},
	{"tensormap.replace.{elemtype=elemtype/15,interleave.layout=interleave_layout/2,swizzle.mode=swizzle_mode/4,fill.mode=fill_mode/1}" + mapSpace,
		"= [$3] 0..$2", "tensormap.replace.tile.$1$4.b1024.b32 [#], #", mapping, updates},
	{"tensormap.replace.swizzle.atomicity" + mapSpace, "= [$1] 0..3", "tensormap.replace.tile.swizzle_atomicity$2.b1024.b32 [#], #", blackwell, updates},
}
