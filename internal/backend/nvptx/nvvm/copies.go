package nvvm

// A bulk copy takes each optional operand whether it wants it or not, and a flag that says which.
const (
	hintQualifier  = "<h:|.L2::cache_hint>"
	hintOperand    = "<h:|, #p>" // the policy
	groupQualifier = "<g:|.cta_group::1|.cta_group::2>"
	castQualifier  = "<m:|.multicast::cluster>"
	castOperand    = "<m:|, #k>" // the mask of blocks
	completion     = ".mbarrier::complete_tx::bytes"

	// A mode of tensor copy captures its qualifier, its dimensions, and how many coordinates and offsets it takes.
	tiles   = "{tile.1d=tile/1/1/0,tile.2d=tile/2/2/0,tile.3d=tile/3/3/0,tile.4d=tile/4/4/0,tile.5d=tile/5/5/0}"
	columns = "{im2col.3d=im2col/3/3/1,im2col.4d=im2col/4/4/2,im2col.5d=im2col/5/5/3}"
	wide    = "{im2col.w.3d=im2col::w/3/3/2,im2col.w.4d=im2col::w/4/4/2,im2col.w.5d=im2col::w/5/5/2}"
	wide128 = "{im2col.w.128.3d=im2col::w::128/3/3/2,im2col.w.128.4d=im2col::w::128/4/4/2,im2col.w.128.5d=im2col::w::128/5/5/2}"
	gathers = "{tile.gather4.2d=tile::gather4/2/5/0}"
	stored  = "{im2col.3d=im2col_no_offs/3/3/0,im2col.4d=im2col_no_offs/4/4/0,im2col.5d=im2col_no_offs/5/5/0}"

	tensor          = "cp.async.bulk.tensor."
	tensorArguments = " t:r64 c:r32*$3 o:r16*$4 "
	tensorSource    = " [#0], [#t, {#c}], [#1], {#o}"
	tensorTarget    = ".bulk_group" + hintQualifier + " [#t, {#c}], [#0]" + hintOperand

	toCluster     = "= [.shared::cluster] [.shared]" + tensorArguments + "k:r16 p:r64 m:0..1 h:0..1 g:0..2"
	toClusterCode = tensor + "$2d.shared::cluster.global.$1" + completion + castQualifier + hintQualifier + groupQualifier +
		tensorSource + castOperand + hintOperand
	toBlock        = "= [.shared] [.shared]" + tensorArguments + "p:r64 h:0..1"
	toBlockCode    = tensor + "$2d.shared::cta.global.$1" + completion + hintQualifier + tensorSource + hintOperand
	toCache        = "=" + tensorArguments + "p:r64 h:0..1"
	toCacheCode    = "cp.async.bulk.prefetch.tensor.$2d.L2.global.$1" + hintQualifier + " [#t, {#c}], {#o}" + hintOperand
	fromBlock      = "= [.shared]" + tensorArguments + "p:r64 h:0..1"
	fromBlockCode  = tensor + "$2d.global.shared::cta.$1" + tensorTarget
	reducing       = "= [.shared] t:r64 c:r32*$4 p:r64 h:0..1"
	reducingCode   = "cp.reduce.async.bulk.tensor.$3d.global.shared::cta.$1.$2" + tensorTarget
	reducingTensor = tensor + "reduce.{add,min,max,inc,dec,and,or,xor}."
)

// copies holds the asynchronous copies.
var copies = [...]family{
	{"cp.async.{ca.shared.global.4=ca/4,ca.shared.global.8=ca/8,ca.shared.global.16=ca/16,cg.shared.global.16=cg/16}{=0,.s=1}",
		"= [.shared] [.global] u32*$3", "cp.async.$1.shared.global [#], [#], $2, #", "80 7.0", orders},
	{"cp.async.{commit.group=commit_group,wait.all=wait_all}", "=", "cp.async.$1", "80 7.0", orders},
	{"cp.async.wait.group", "= imm", "cp.async.wait_group", "80 7.0", orders},
	{"cp.async.mbarrier.arrive{,.noinc}" + maybeShared, "= [$2]", "cp.async.mbarrier.arrive$1$2.b64 [#]", "80 7.0", synchronises},

	{"cp.async.bulk.commit.group", "=", "cp.async.bulk.commit_group", "90 8.0", orders},
	{"cp.async.bulk.wait.group{,.read}", "= imm", "cp.async.bulk.wait_group$1", "90 8.0", orders},
	{"cp.async.bulk.global.to.shared.cluster", "= [.shared::cluster] [.shared] [.global] u32 k:r16 p:r64 m:0..1 h:0..1",
		"cp.async.bulk.shared::cluster.global" + completion + castQualifier + hintQualifier + " [#0], [#2], #3, [#1]" + castOperand + hintOperand,
		"90 8.0", synchronises},
	{"cp.async.bulk.global.to.shared.cta", "= [.shared] [.shared] [.global] u32 p:r64 h:0..1",
		"cp.async.bulk.shared::cta.global" + completion + hintQualifier + " [#0], [#2], #3, [#1]" + hintOperand, "90 8.6", synchronises},
	{"cp.async.bulk.shared.cta.to.cluster", "= [.shared::cluster] [.shared] [.shared] u32",
		"cp.async.bulk.shared::cluster.shared::cta" + completion + " [#0], [#2], #3, [#1]", "90 8.0", synchronises},
	{"cp.async.bulk.shared.cta.to.global{=/0/90 8.0,.bytemask=.cp_mask/1/100 8.6}", "= [.global] [.shared] u32 p:r64 h:0..1 k:r16*$2",
		"cp.async.bulk.global.shared::cta.bulk_group" + hintQualifier + "$1 [#0], [#1], #2" + hintOperand + ", #k", "$3", synchronises},
	{"cp.async.bulk.prefetch.L2", "= [.global] u32 p:r64 h:0..1",
		"cp.async.bulk.prefetch.L2.global" + hintQualifier + " [#0], #1" + hintOperand, "90 8.0", synchronises},

	{tensor + "g2s." + tiles, toCluster, toClusterCode, "90 8.0", synchronises},
	{tensor + "g2s." + columns, toCluster, toClusterCode, "90 8.0", synchronises},
	{tensor + "g2s." + wide, toCluster, toClusterCode, tensorCores5, synchronises},
	{tensor + "g2s." + wide128, toCluster, toClusterCode, tensorCores5, synchronises},
	{tensor + "g2s." + gathers, toCluster, toClusterCode, tensorCores5, synchronises},
	{tensor + "g2s.cta." + tiles, toBlock, toBlockCode, "90 8.6", synchronises},
	{tensor + "g2s.cta." + columns, toBlock, toBlockCode, "90 8.6", synchronises},
	{tensor + "g2s.cta." + wide, toBlock, toBlockCode, "100 8.6", synchronises},
	{tensor + "g2s.cta." + wide128, toBlock, toBlockCode, tensorCores5, synchronises},
	{tensor + "g2s.cta." + gathers, toBlock, toBlockCode, "100 8.6", synchronises},
	{tensor + "prefetch." + tiles, toCache, toCacheCode, "90 8.0", synchronises},
	{tensor + "prefetch." + columns, toCache, toCacheCode, "90 8.0", synchronises},
	{tensor + "prefetch." + wide, toCache, toCacheCode, tensorCores5, synchronises},
	{tensor + "prefetch." + wide128, toCache, toCacheCode, tensorCores5, synchronises},
	{tensor + "prefetch." + gathers, toCache, toCacheCode, tensorCores5, synchronises},
	{tensor + "s2g." + tiles, fromBlock, fromBlockCode, "90 8.0", synchronises},
	{tensor + "s2g." + stored, fromBlock, fromBlockCode, "90 8.0", synchronises},
	{tensor + "s2g.{tile.scatter4.2d=tile::scatter4/2/5/0}", fromBlock, fromBlockCode, tensorCores5, synchronises},
	{reducingTensor + tiles, reducing, reducingCode, "90 8.0", synchronises},
	{reducingTensor + stored, reducing, reducingCode, "90 8.0", synchronises},
}
