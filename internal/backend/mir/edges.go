package mir

// FindPreds makes every block's Preds agree with the Succs, once no phi depends on their order.
func (f *Func) FindPreds() {
	for b := range f.Blocks {
		f.Blocks[b].Preds = f.Blocks[b].Preds[:0]
	}
	for b := range f.Blocks {
		for i := range f.Blocks[b].Succs {
			e := &f.Blocks[b].Succs[i]
			target := &f.Blocks[e.Block]
			e.Index = uint32(len(target.Preds))
			target.Preds = append(target.Preds, Edge{Block: BlockID(b), Index: uint32(i)})
		}
	}
}
