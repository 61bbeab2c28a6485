package ir

// ExpectBody makes room for about so many more nodes and blocks. Pools that grow by doubling would leave
// as much again behind as garbage.
func (f *Func) ExpectBody(nodes, blocks int) {
	args := nodes + nodes/4
	f.nodes, f.args, f.uses = WithRoom(f.nodes, nodes), WithRoom(f.args, args), WithRoom(f.uses, args)
	f.Sites = WithRoom(f.Sites, nodes)
	f.blocks = WithRoomForBlocks(f.blocks, blocks, func(b *BlockData, preds, succs []Edge) { b.Preds, b.Succs = preds, succs })
}

// WithRoomForBlocks is [WithRoom] for blocks, whose spare entries keep their lists of edges for later use.
// Each new one is given room for the usual two edges each way.
func WithRoomForBlocks[B, E any](pool []B, n int, give func(b *B, preds, succs []E)) []B {
	if n <= cap(pool)-len(pool) {
		return pool
	}
	grown := make([]B, max(len(pool)+n, cap(pool)+cap(pool)/2))
	fresh := grown[copy(grown, pool[:cap(pool)]):]
	edges := make([]E, 4*len(fresh))
	for i := range fresh {
		give(&fresh[i], edges[4*i:][:0:2], edges[4*i+2:][:0:2])
	}
	return grown[:len(pool)]
}
