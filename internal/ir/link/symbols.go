package link

import (
	"slices"
	"strconv"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
	"github.com/gollc/gollc/internal/ir/printer"
)

// resolveNames chooses one of the globals of each name, and renames the local ones that are in the way.
func (l *linker) resolveNames() {
	l.ByName = make(map[string]*ir.Global, len(l.Globals))
	var clashing []*ir.Global
	appended := map[*ir.Global][]*ir.Global{}
	for _, u := range l.units {
		for _, g := range u.Globals {
			l.first[g.ID], g.Library = g.ID, g.Library || u.Library
			if g.Numbered {
				continue
			}
			switch old := l.ByName[g.Name]; {
			case old == nil:
				l.ByName[g.Name] = g
			case old.Pos >= u.Base:
				panic(ir.Errorf(g.Pos, "@%s is defined or declared twice", g.Name))
			case g.Linkage.IsLocal():
				clashing = append(clashing, g)
			case old.Linkage.IsLocal():
				clashing, l.ByName[g.Name] = append(clashing, old), g
			case old.Linkage == ir.Appending && g.Linkage == ir.Appending && !u.Library:
				l.first[g.ID], appended[old] = l.first[old.ID], append(appended[old], g)
			default:
				chosen := l.choose(old, g, u.Library)
				l.first[g.ID] = l.first[old.ID]
				l.ByName[g.Name], l.Globals[l.first[g.ID]] = chosen, chosen
			}
		}
	}
	suffix := 0
	for _, g := range clashing {
		for stem := g.Name; l.ByName[g.Name] != nil; g.Name = stem + "." + strconv.Itoa(suffix) {
			suffix++
		}
		l.ByName[g.Name] = g
	}
	for _, u := range l.units {
		for _, g := range u.Globals {
			if u.Library {
				hide(g)
			} else if g.Linkage == ir.Appending && g.Defined && len(l.units) > 1 && l.ByName[g.Name] == g {
				l.concatenate(append([]*ir.Global{g}, appended[g]...))
			}
		}
	}
}

// hide makes a definition of the library internal.
func hide(g *ir.Global) {
	if g.Linkage == ir.Appending {
		declare(g)
	} else if g.Comdat = nil; g.Defined && !g.Linkage.IsLocal() {
		g.Linkage, g.Visibility, g.DSOLocal = ir.Internal, ir.DefaultVisibility, true
	}
}

// declare takes away a global's definition.
func declare(g *ir.Global) {
	g.Defined, g.Linkage, g.Comdat, g.Init, g.AttachmentSource = false, ir.External, nil, ir.NoValue, nil
	if g.Kind == ir.GlobalFunction {
		g.Personality, g.Prefix, g.Prologue, g.TakenBlocks = ir.NoValue, ir.NoValue, ir.NoValue, nil
	} else if g.Kind != ir.GlobalVariable {
		g.Kind, g.Type = ir.GlobalVariable, ir.I8
	}
}

// strength orders the claims to a name.
type strength uint8

const (
	weakDeclaration strength = iota
	declaration
	inlineOnly
	linkOnce
	weak
	common
	strong
)

func strengthOf(g *ir.Global) strength {
	switch {
	case g.Linkage == ir.ExternWeak:
		return weakDeclaration
	case !g.Defined:
		return declaration
	}
	switch g.Linkage {
	case ir.AvailableExternally:
		return inlineOnly
	case ir.LinkOnce, ir.LinkOnceODR:
		return linkOnce
	case ir.Weak, ir.WeakODR:
		return weak
	case ir.Common:
		return common
	}
	return strong
}

// choose returns the one of two globals that keeps their name, having given it what both demand.
func (l *linker) choose(old, g *ir.Global, fromLibrary bool) *ir.Global {
	chosen, other := old, g
	switch before, now := strengthOf(old), strengthOf(g); {
	case old.Space != g.Space:
		panic(ir.Errorf(g.Pos, "@%s is in address space %d here, but in %d in an earlier input", g.Name, g.Space, old.Space))
	case fromLibrary && old.Defined:
	case old.Defined && g.Defined && (old.Linkage == ir.Appending || g.Linkage == ir.Appending):
		panic(ir.Errorf(g.Pos, "@%s is appending in only one of the inputs that define it", g.Name))
	case before == strong && now == strong:
		panic(ir.Errorf(g.Pos, "@%s is defined in an earlier input too", g.Name))
	case before == common && now == common:
		old.HasAlign, old.Align = old.HasAlign || g.HasAlign, max(old.Align, g.Align)
		g.HasAlign, g.Align = old.HasAlign, old.Align
		if l.sizeOf(g) > l.sizeOf(old) {
			chosen, other = g, old
		}
	case now > before:
		chosen, other = g, old
	}
	l.discarded[other.ID] = true
	if fromLibrary {
		return chosen
	}
	if other.Visibility == ir.Hidden || chosen.Visibility == ir.DefaultVisibility {
		chosen.Visibility = other.Visibility
	}
	chosen.DSOLocal = chosen.DSOLocal || chosen.Visibility != ir.DefaultVisibility && chosen.Linkage != ir.ExternWeak
	chosen.UnnamedAddr = min(chosen.UnnamedAddr, other.UnnamedAddr)
	chosen.Constant = chosen.Constant && (chosen.Defined || other.Constant)
	return chosen
}

func (l *linker) sizeOf(g *ir.Global) uint64 {
	if !l.Sized(g.Type) {
		return 0
	}
	return l.SizeOf(g.Type)
}

// concatenate gives the first of some appending arrays the members of all. It leaves out the
// constructors and destructors of variables whose definitions were discarded.
func (l *linker) concatenate(arrays []*ir.Global) {
	const mostAlike = 1 << 16
	var members []ir.Value
	f, g, elem := &l.Consts, arrays[0], ir.Void
	for _, part := range arrays {
		array := build.Composite(l.Module, part.Type, ir.FormArray)
		switch op := f.Op(part.Init); {
		case array == nil || part != g && (array.Elem != elem || part.Section != g.Section || part.Constant != g.Constant):
			panic(ir.Errorf(part.Pos, "the appending variables @%s must be arrays of one type, in one section, and all constant or none", g.Name))
		case op != ir.OpAggregate && op != ir.OpBytes && (array.Len > mostAlike || !op.IsLeafConstant()):
			panic(ir.Errorf(part.Pos, "an appending array of more than %d members must list them", mostAlike))
		}
		elem = array.Elem
		for i := range int(array.Len) {
			if member := f.Member(part.Init, i); !l.isOrphan(g, member) {
				members = append(members, member)
			}
		}
	}
	g.Type = l.Types.Array(uint64(len(members)), elem)
	g.Init = build.Aggregate(f, g.Type, members)
}

func (l *linker) isOrphan(list *ir.Global, member ir.Value) bool {
	fields := l.Consts.Args(member)
	return (list.Name == "llvm.global_ctors" || list.Name == "llvm.global_dtors") && len(fields) == 3 &&
		l.Consts.Op(fields[2]) == ir.OpGlobal && l.discarded[ir.GlobalID(l.Consts.Node(fields[2]).Aux)]
}

// group is a comdat of one unit.
type group struct {
	*ir.Comdat
	members []*ir.Global
}

// chooseComdats keeps one group of each name.
func (l *linker) chooseComdats() {
	chosen := map[string]*group{}
	for _, u := range l.units {
		for _, g := range groupsOf(u) {
			switch old := chosen[g.Name]; {
			case old == nil:
				chosen[g.Name] = g
			case old.Selection == "nodeduplicate" && g.Selection == old.Selection:
				for _, member := range g.members {
					member.Comdat = old.Comdat
				}
			case l.supersedes(g, old):
				l.discard(old)
				chosen[g.Name] = g
			default:
				l.discard(g)
			}
		}
	}
}

func groupsOf(u *build.Unit) (groups []*group) {
	byComdat := map[*ir.Comdat]*group{}
	for _, g := range u.Globals {
		if g.Comdat == nil || u.Library {
			continue
		}
		if byComdat[g.Comdat] == nil {
			byComdat[g.Comdat] = &group{Comdat: g.Comdat}
			groups = append(groups, byComdat[g.Comdat])
		}
		byComdat[g.Comdat].members = append(byComdat[g.Comdat].members, g)
	}
	return groups
}

// supersedes reports whether a later group takes the place of an earlier one.
func (l *linker) supersedes(g, old *group) bool {
	pos, kinds := g.members[0].Pos, []string{g.Selection, old.Selection}
	if slices.Contains(kinds, "largest") && slices.Contains(kinds, "any") {
		g.Selection, old.Selection = "largest", "largest"
	}
	if g.Selection != old.Selection {
		panic(ir.Errorf(pos, "the comdat $%s is %s here, but %s in an earlier input", g.Name, g.Selection, old.Selection))
	}
	if g.Selection == "any" {
		return false
	}
	ours, theirs := g.leader(), old.leader()
	if g.Selection != "largest" && (l.sizeOf(ours) != l.sizeOf(theirs) || g.Selection == "exactmatch" && !l.sameConstant(ours.Init, theirs.Init)) {
		panic(ir.Errorf(pos, "the comdat $%s is %s, but differs from that of an earlier input", g.Name, g.Selection))
	}
	return l.sizeOf(ours) > l.sizeOf(theirs)
}

func (g *group) leader() *ir.Global {
	i := slices.IndexFunc(g.members, func(member *ir.Global) bool { return member.Name == g.Name && member.Kind == ir.GlobalVariable })
	if i < 0 {
		panic(ir.Errorf(g.members[0].Pos, "the comdat $%s is %s, so it needs a variable of its name", g.Name, g.Selection))
	}
	return g.members[i]
}

func (l *linker) sameConstant(x, y ir.Value) bool {
	return string(printer.AppendConstant(nil, &l.Consts, x)) == string(printer.AppendConstant(nil, &l.Consts, y))
}

// discard leaves of a group's members only their names. A local one is kept for as long as it is used.
func (l *linker) discard(g *group) {
	for _, member := range g.members {
		l.discarded[member.ID] = true
		if member.Linkage.IsLocal() {
			member.Library, member.Comdat = true, nil
		} else {
			declare(member)
		}
	}
}
