package printer

import (
	"strconv"

	"github.com/gollc/gollc/internal/ir"
)

// localName is the name of a value or block, or else 1 + its number.
type localName struct {
	text   string
	number uint64
}

// localNames gives every value and block of a function a name of its own.
type localNames struct {
	values, blocks []localName
	used           map[string]bool
	nextNumber     uint64
	nextSuffix     int
}

// takenBlockName returns the name of a block whose address is taken. Other functions print it
// without seeing the block, so it cannot be a number, which depends on what comes before.
func takenBlockName(g *ir.Global, index int) string {
	if name := g.TakenBlocks[index]; !isNumber(name) {
		return name
	}
	return "taken." + strconv.Itoa(index)
}

func (names *localNames) assign(f *ir.Func) {
	names.values, names.blocks = ir.Cleared(names.values, f.NumValues()), ir.Cleared(names.blocks, f.NumBlocks())
	names.used, names.nextNumber, names.nextSuffix = map[string]bool{}, 0, 0
	for _, b := range f.Order {
		if taken := f.Block(b).Taken; taken != 0 {
			names.blocks[b] = names.claim(takenBlockName(f.Global, taken-1))
		}
	}
	for _, v := range f.Params {
		names.values[v] = names.claim(f.Name(v))
	}
	for _, b := range f.Order {
		if f.Block(b).Taken == 0 {
			names.blocks[b] = names.claim(f.Block(b).Name)
		}
		for v := range f.Instrs(b) {
			if f.Type(v) != ir.Void {
				names.values[v] = names.claim(f.Name(v))
			}
		}
	}
}

func (names *localNames) claim(wanted string) localName {
	if wanted == "" {
		names.nextNumber++
		return localName{number: names.nextNumber}
	}
	text := wanted
	for names.used[text] {
		names.nextSuffix++
		text = wanted + strconv.Itoa(names.nextSuffix)
	}
	names.used[text] = true
	return localName{text: text}
}

func (w *writer) local(sigil string, n localName) {
	switch {
	case n.text != "":
		w.name(sigil, n.text)
	case n.number != 0:
		w.put(sigil)
		w.number(n.number - 1)
	default:
		w.put("<badref>")
	}
}
