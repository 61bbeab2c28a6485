package ir

// ExpectBody makes room for about so many more nodes and blocks. Pools that grow by doubling would leave
// as much again behind as garbage.
func (f *Func) ExpectBody(nodes, blocks int) {
	args := nodes + nodes/4
	f.nodes, f.args, f.uses = WithRoom(f.nodes, nodes), WithRoom(f.args, args), WithRoom(f.uses, args)
	f.Sites, f.blocks = WithRoom(f.Sites, nodes), WithReusedRoom(f.blocks, blocks)
}

// WithReusedRoom is [WithRoom] for a pool whose spare entries hold memory that is to be used again.
func WithReusedRoom[T any](pool []T, n int) []T {
	if n <= cap(pool)-len(pool) {
		return pool
	}
	return append(make([]T, 0, 2*len(pool)+n), pool[:cap(pool)]...)[:len(pool)]
}
