// Package nvptx compiles for NVIDIA's GPUs. Its output is PTX, whose assembler allocates the
// registers and schedules the code, so this target's work lies elsewhere:
//
//   - Canonicalize answers __nvvm_reflect and sends mathematical functions to libdevice.
//   - Begin rewrites the IR, where pointers still have types: it finds the address space of each
//     access, and lowers byval parameters, varargs and frem.
//   - Selection merges neighbouring accesses into vector ones, and spells each instruction at once;
//     see [form]. Nothing moves or copies an instruction with effects, so convergent ones are safe.
//
// In the DAG, a stack slot and a variable of address space 0 are generic addresses. A cast of one to
// its real space costs nothing.
package nvptx

import (
	"strings"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/triple"
)

// The address spaces.
const (
	generic  ir.AddrSpace = 0
	global   ir.AddrSpace = 1
	shared   ir.AddrSpace = 3
	constant ir.AddrSpace = 4
	local    ir.AddrSpace = 5
	cluster  ir.AddrSpace = 7
	param    ir.AddrSpace = 101
)

// spaceSuffix returns an address space as instructions and declarations name it.
func spaceSuffix(space ir.AddrSpace) (suffix string, known bool) {
	switch space {
	case generic:
		return "", true
	case global:
		return ".global", true
	case shared:
		return ".shared", true
	case constant:
		return ".const", true
	case local:
		return ".local", true
	case cluster:
		return ".shared::cluster", true
	case param:
		return ".param", true
	}
	return "", false
}

type target struct {
	options *backend.Options
	flagged level // what -mcpu and -mattr say; a field is zero if they do not
}

// New returns the target for nvptx64.
func New(_ triple.Triple, options *backend.Options) (backend.Target, error) {
	t := &target{options: options}
	t.flagged = t.readLevel(options.CPU, options.Features)
	return t, t.flagged.check()
}

// DataLayout keeps a module's 32-bit shared, constant and local pointers.
func (t *target) DataLayout(module string) string {
	layout := "e"
	has := func(space string) bool { return t.options.ShortPointers || strings.Contains("-"+module, space) }
	for _, space := range [...]string{"-p3:32:32", "-p4:32:32", "-p5:32:32"} {
		if has(space) {
			layout += space
		}
	}
	layout += "-p6:32:32"
	if has("-p3:32:32") || has("-p7:32:32") { // a block's window lies within its cluster's
		layout += "-p7:32:32"
	}
	return layout + "-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
}

func (t *target) warn(message string) {
	if t.options.Warn != nil {
		t.options.Warn(message)
	}
}

// The rewrites that are PTX's own.
const (
	peelOffset       rewrite.Name = "peel-offset"
	shareIndex       rewrite.Name = "share-index"
	rebaseAddress    rewrite.Name = "rebase-address"
	recomputeIndex   rewrite.Name = "recompute-index"
	mergeAccesses    rewrite.Name = "merge-accesses"
	promoteParameter rewrite.Name = "promote-parameter"
	selectToMinMax   rewrite.Name = "select-to-min-max"
)
