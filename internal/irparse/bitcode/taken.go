package bitcode

import "github.com/gollc/gollc/internal/ir"

// findTakenBlocks goes through what comes before the instructions of each function, for the blocks
// whose address is taken and the places of the metadata.
func (m *moduleReader) findTakenBlocks() {
	for _, entry := range m.constants.entries {
		if entry.code == blockAddressConstant {
			m.takenBlock(&cursor{pos: m.Base, ops: m.constants.operands(entry)}, true)
		}
	}
	var body, constants cursor
	for i := range m.functions {
		m.scanPreamble(&m.functions[i], &body, &constants)
	}
	for i := range m.functions {
		if fn := &m.functions[i]; m.KeepText && len(fn.taken) > 0 {
			m.nameTakenBlocks(fn)
		}
	}
}

// scanPreamble reads a function as far as its first instruction. The cursors are only for reuse.
func (m *moduleReader) scanPreamble(fn *function, body, constants *cursor) {
	body.pos, constants.pos = fn.start, fn.start
	m.move(body, fn.block)
	for id := body.advance(); id != endBlock; id = body.advance() {
		if id != enterBlock {
			if body.code != declareBlocksRecord {
				return
			}
			continue
		}
		switch b := body.subBlock(); b.id {
		case metadataBlock:
			fn.metadata = append(fn.metadata, b)
		case constantsBlock:
			m.move(constants, b)
			m.findBlockAddresses(constants)
		}
	}
}

func (m *moduleReader) findBlockAddresses(c *cursor) {
	for id := c.skim(); id != endBlock; id = c.skim() {
		if id == enterBlock {
			c.subBlock()
		} else if c.code == blockAddressConstant {
			c.reread()
			m.takenBlock(c, true)
		}
	}
}

// takenBlock decodes a blockaddress into a function and an index into its TakenBlocks. Only the
// module's pass may add to those.
func (r *Reader) takenBlock(c *cursor, add bool) (*ir.Global, int) {
	c.next() // the function's type
	fn := r.functionOf(pick(c, r.symbols, c.next(), "function").Global)
	if fn == nil {
		c.fail("a blockaddress needs a function that is defined in this file")
	}
	key := takenKey{fn, c.next()}
	index, known := r.taken[key]
	switch {
	case known:
	case !add:
		c.fail("a blockaddress comes after the first instruction")
	default:
		if r.taken == nil {
			r.taken = map[takenKey]int{}
		}
		index, r.taken[key] = len(fn.taken), len(fn.taken)
		fn.taken, fn.global.TakenBlocks = append(fn.taken, key.block), append(fn.global.TakenBlocks, "")
	}
	return fn.global, index
}

type takenKey struct {
	function *function
	block    uint64
}

func (m *moduleReader) nameTakenBlocks(fn *function) {
	for c := m.laterBlock(fn, namesBlock); c != nil && c.nextRecord(); {
		if c.code == blockNameRecord {
			if index, ok := m.taken[takenKey{fn, c.next()}]; ok {
				fn.global.TakenBlocks[index] = c.text()
			}
		}
	}
}

// laterBlock passes over the instructions of a function, and enters its block of a kind if it has one.
func (r *Reader) laterBlock(fn *function, kind uint64) *cursor {
	c := r.enter(fn.block)
	c.pos = fn.start
	for id := c.skim(); id != endBlock; id = c.skim() {
		if id != enterBlock {
			continue
		}
		if b := c.subBlock(); b.id == kind {
			r.move(c, b)
			return c
		}
	}
	return nil
}
