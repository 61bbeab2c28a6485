// Package intrinsic knows the names, signatures and effects of LLVM's target-independent
// intrinsics, in their LLVM 22 form. Adding one takes a row in table.go.
package intrinsic

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/suggest"
)

// Prefix starts the name of every intrinsic.
const Prefix = "llvm."

// Info describes an intrinsic, or a family of them.
type Info struct {
	ID        ir.IntrinsicID
	Op        ir.Op // OpIntrinsic unless it has an opcode of its own
	signature signature
	Attr      ir.Attr
}

// What Lookup gives for names that have no row.
var (
	ofTarget = Info{Op: ir.OpIntrinsic, Attr: ir.AttrNoUnwind}
	unknown  = Info{Op: ir.OpIntrinsic}
)

// IsUnknown reports whether the name is no intrinsic that LLVM has, as far as this package can tell.
func (in *Info) IsUnknown() bool { return in == &unknown }

// HasSignature reports whether [Info.Match] applies. If not, the name as written identifies the
// intrinsic, and its declaration gives its effects.
func (in *Info) HasSignature() bool { return in.signature != nil }

// IsDebug reports whether calls are debug records in their old form.
func (in *Info) IsDebug() bool { return in.ID == "dbg" }

// Lookup describes the intrinsic with the given name, and returns nil if the name lacks [Prefix].
func Lookup(name string) *Info {
	name, ok := strings.CutPrefix(name, Prefix)
	if !ok {
		return nil
	}
	if target, _, _ := strings.Cut(name, "."); slices.Contains(targets, target) {
		return &ofTarget
	}
	for stem := currentName(name); stem != ""; stem = stem[:max(strings.LastIndexByte(stem, '.'), 0)] {
		i, found := slices.BinarySearchFunc(table[:], stem, func(row Info, stem string) int {
			return strings.Compare(string(row.ID), stem)
		})
		if found && (!table[i].HasSignature() || len(stem) >= len(name) || table[i].signature.isOverloaded()) {
			return &table[i]
		}
	}
	return &unknown
}

var targets = []string{
	"aarch64", "amdgcn", "arm", "bpf", "dx", "hexagon", "loongarch", "mips", "nvvm", "ppc", "r600", "riscv",
	"s390", "spv", "ve", "wasm", "x86", "xcore",
}

var renamed = [...]struct{ old, current string }{
	{"experimental.stepvector", "stepvector"},
	{"experimental.vector.deinterleave2", "vector.deinterleave2"},
	{"experimental.vector.extract.last.active", "experimental.vector.extract.last.active"},
	{"experimental.vector.extract", "vector.extract"},
	{"experimental.vector.insert", "vector.insert"},
	{"experimental.vector.interleave2", "vector.interleave2"},
	{"experimental.vector.reduce.v2", "vector.reduce"},
	{"experimental.vector.reduce", "vector.reduce"},
	{"experimental.vector.reverse", "vector.reverse"},
	{"experimental.vector.splice", "vector.splice"},
	{"flt.rounds", "get.rounding"},
	{"invariant.group.barrier", "launder.invariant.group"},
}

func currentName(name string) string {
	for _, r := range &renamed {
		if rest, ok := strings.CutPrefix(name, r.old); ok {
			return r.current + rest
		}
	}
	return name
}

// Nearest returns the name of the intrinsic that an unknown name most likely meant, or "".
func Nearest(name string) string {
	parts := strings.SplitN(strings.TrimPrefix(name, Prefix), ".", 8)
	best, bestDistance, bestLength := "", 3, 0
	for i := range table {
		id := string(table[i].ID)
		stem := strings.Join(parts[:min(strings.Count(id, ".")+1, len(parts))], ".")
		if len(stem) > len(id)+bestDistance {
			continue
		}
		d := suggest.Distance(stem, id)
		if 2*d <= len(id) && (d < bestDistance || d == bestDistance && best != "" && len(id) > bestLength) {
			best, bestDistance, bestLength = Prefix+id, d, len(id)
		}
	}
	return best
}
