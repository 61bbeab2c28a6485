package nvvm

// independent holds the target-independent intrinsics that are an instruction or two of PTX.
var independent = [...]family{
	{"trap", "=", "trap; exit", "", orders | Stops},
	{"ubsantrap", "= imm", "trap; exit; // #\n", "", orders | Stops},
	{"debugtrap", "=", "brkpt", "", orders},
	{"readcyclecounter", "u64 =", "mov.u64 #, %clock64", "", ticks},
	{"readsteadycounter", "u64 =", "mov.u64 #, %globaltimer", "30 3.1", ticks},
	{"stacksave", "r64 =", "stacksave.u64 #0;\n\tcvta.local.u64 \t#0, #0", "52 7.3", updates},
	{"stackrestore", "= r64", "{ .reg .b64 %top; cvta.to.local.u64 %top, #; stackrestore.u64 %top; }\n", "52 7.3", updates},
}

const (
	// reallocating is the processors whose warps can hand registers to one another.
	reallocating = "90a 100f 110f 120f 8.0"
	// cancelled starts a question about the answer to clusterlaunchcontrol.try_cancel.
	cancelled = "{ .reg .b128 %answer; mov.b128 %answer, {#1}; clusterlaunchcontrol.query_cancel."
)

var threads = [...]family{
	{"read.ptx.sreg.{tid,ntid,ctaid,nctaid}.{x,y,z,w}", "u32 =", "mov.u32 #, %$1.$2", "", pure},
	{"read.ptx.sreg.{laneid,nwarpid,nsmid,gridid}", "u32 =", "mov.u32 #, %$1", "", pure},
	{"read.ptx.sreg.{warpid,smid}", "u32 =", "mov.u32 #, %$1", "", ticks}, // a thread may be moved
	{"read.ptx.sreg.{clock,pm0,pm1,pm2,pm3}", "u32 =", "mov.u32 #, %$1", "", ticks},
	{"read.ptx.sreg.{clock64,globaltimer}", "u64 =", "mov.u64 #, %$1", "", ticks},
	{"read.ptx.sreg.globaltimer.lo", "u32 =", "mov.u32 #, %globaltimer_lo", "30", ticks},
	{"read.ptx.sreg.warpsize", "u32 =", "mov.u32 #, WARP_SZ", "", pure},
	{"read.ptx.sreg.lanemask.{eq,le,lt,ge,gt}", "u32 =", "mov.u32 #, %lanemask_$1", "", pure},
	{"read.ptx.sreg.envreg{,1,2}{0,1,2,3,4,5,6,7,8,9}", "b32 =", "mov.b32 #, %envreg$1$2", "", pure},
	{"read.ptx.sreg.envreg{30,31}", "b32 =", "mov.b32 #, %envreg$1", "", pure},
	{"read.ptx.sreg.{total,dynamic}_smem_size", "u32 =", "mov.u32 #, %$1_smem_size", "4.1", pure},
	{"read.ptx.sreg.aggr_smem_size", "u32 =", "mov.u32 #, %aggr_smem_size", "90 8.1", pure},
	{"read.ptx.sreg.{clusterid,nclusterid,cluster.ctaid=cluster_ctaid,cluster.nctaid=cluster_nctaid}.{x,y,z,w}",
		"u32 =", "mov.u32 #, %$1.$2", "90 7.8", pure},
	{"read.ptx.sreg.cluster.{ctarank,nctarank}", "u32 =", "mov.u32 #, %cluster_$1", "90 7.8", pure},
	{"is_explicit_cluster", "pred =", "mov.pred #, %is_explicit_cluster", "90 7.8", pure},

	{"barrier0", "=", "bar.sync 0", "", synchronises},
	{"barrier0.popc", "u32 = r32", "{ .reg .pred %vote; setp.ne.b32 %vote, #1, 0; bar.red.popc.u32 #0, 0, %vote; }\n", "", synchronises},
	{"barrier0.{and,or}", "u32 = r32",
		"{ .reg .pred %vote; setp.ne.b32 %vote, #1, 0; bar.red.$1.pred %vote, 0, %vote; selp.b32 #0, 1, 0, %vote; }\n", "", synchronises},
	{"{barrier.cta.sync.aligned.all,barrier.n,bar.sync}", "= u32", "bar.sync", "", synchronises},
	{"{barrier.cta.sync.aligned.count,barrier}", "= u32*2", "bar.sync", "", synchronises},
	{"{barrier.cta.sync.all,barrier.sync}", "= u32", "barrier.sync", "30 6.0", synchronises},
	{"{barrier.cta.sync.count,barrier.sync.cnt}", "= u32*2", "barrier.sync", "30 6.0", synchronises},
	{"barrier.cta.arrive.aligned.count", "= u32*2", "bar.arrive", "", synchronises},
	{"barrier.cta.arrive.count", "= u32*2", "barrier.arrive", "30 6.0", synchronises},
	{"barrier.cta.red.{popc=popc.u32/u32,and=and.pred/pred,or=or.pred/pred}{=barrier/6.0,.aligned=bar/}.{all=1,count=2}",
		"$2 = u32*$5 pred", "$3.red.$1", "30 $4", synchronises},
	{"bar.warp.sync", "= b32", "bar.warp.sync", "30 6.0", synchronises},
	{"barrier.cluster.{arrive,wait}{,.aligned}", "=", "barrier.cluster.$1$2", "90 7.8", synchronises},
	{"barrier.cluster.arrive.relaxed{,.aligned}", "=", "barrier.cluster.arrive.relaxed$1", "90 8.0", synchronises},

	{"shfl.sync.{up,down,bfly,idx}.{i32,f32}", "r32 = m:b32 r32 b32*2", "shfl.sync.$1.b32 #0, #2, #3, #m", "30 6.0", exchanges},
	{"shfl.sync.{up,down,bfly,idx}.{i32,f32}p", "r32 pred = m:b32 r32 b32*2", "shfl.sync.$1.b32 #0|#1, #3, #4, #m", "30 6.0", exchanges},
	{"vote.{all,any,uni}.sync", "pred = b32 pred", "vote.sync.$1.pred #0, #2, #1", "30 6.0", exchanges},
	{"vote.ballot.sync", "b32 = b32 pred", "vote.sync.ballot.b32 #0, #2, #1", "30 6.0", exchanges},
	{"shfl.{up,down,bfly,idx}.{i32,f32}", "r32 = r32 b32*2", "shfl.$1.b32", "30", exchanges},
	{"shfl.{up,down,bfly,idx}.{i32,f32}p", "r32 pred = r32 b32*2", "shfl.$1.b32 #|#, #, #", "30", exchanges},
	{"vote.{all,any,uni}", "pred = pred", "vote.$1.pred", "", exchanges},
	{"vote.ballot", "b32 = pred", "vote.ballot.b32", "", exchanges},
	{"match.any.sync.i{32,64}", "b32 = b32 r$1", "match.any.sync.b$1 #0, #2, #1", "70 6.0", exchanges},
	{"match.all.sync.i{32,64}p", "b32 pred = b32 r$1", "match.all.sync.b$1 #0|#1, #3, #2", "70 6.0", exchanges},
	{"redux.sync.{add=add.s32,min=min.s32,max=max.s32,umin=min.u32,umax=max.u32,and=and.b32,or=or.b32,xor=xor.b32}",
		"b32 = r32 b32", "redux.sync.$1", "80 7.0", exchanges},
	{"redux.sync.f{min,max}{,.abs}{,.NaN}", "f32 = r32 b32", "redux.sync.$1$2$3.f32", "100f 8.6", exchanges},
	{"activemask", "b32 =", "activemask.b32", "30 6.2", exchanges},
	{"elect.sync", "b32 pred = b32", "elect.sync #|#, #", "90 8.0", exchanges},

	{"nanosleep", "= u32", "nanosleep.u32", "70 6.3", synchronises},
	{"exit", "=", "exit", "", synchronises | Stops},
	{"pm.event.mask", "= 0..65535", "pmevent.mask", "", synchronises},
	{"setmaxnreg.{inc,dec}.sync.aligned.u32", "= 24..256/8", "setmaxnreg.$1.sync.aligned.u32", reallocating, synchronises},
	{"griddepcontrol.{wait,launch.dependents=launch_dependents}", "=", "griddepcontrol.$1", "90 7.8", orders},
	{"clusterlaunchcontrol.try_cancel.async{=/100,.multicast=.multicast::cluster::all/" + blackwell + "}.shared", "= [.shared] [.shared]",
		"clusterlaunchcontrol.try_cancel.async.shared::cta" + completion + "$1.b128 [#], [#]", "$2 8.6", updates},
	{"clusterlaunchcontrol.query_cancel.is_canceled", "pred = r64*2", cancelled + "is_canceled.pred.b128 #0, %answer; }\n", "100 8.6", pure},
	{"clusterlaunchcontrol.query_cancel.get_first_ctaid.{x,y,z}", "b32 = r64*2",
		cancelled + "get_first_ctaid::$1.b32.b128 #0, %answer; }\n", "100 8.6", pure},
}
