package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// firstRow leaves the opcodes below it to the instructions that all targets share.
const firstRow = 16

// where returns the names whose conditions hold, in a fixed order.
func where(conditions map[string]bool) (names []string) {
	for name, holds := range conditions {
		if holds {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (r *row) traitsAmong(known []string) []string {
	return slices.DeleteFunc(slices.Clone(known), func(trait string) bool { return !r.has(trait) })
}

// renderEncodings returns package isa's table.
func renderEncodings(rows []*row) string {
	var table strings.Builder
	var signatures, mnemonics []string
	for i, r := range rows {
		var forms []string
		for _, f := range r.forms {
			signature := f.signature()
			if !slices.Contains(signatures, signature) {
				signatures = append(signatures, signature)
			}
			forms = append(forms, f.render(slices.Index(signatures, signature)))
		}
		traits := r.traitsAmong(spellingTraits)
		if i := slices.Index(traits, "string"); i >= 0 {
			traits[i] = "stringOp"
		}
		if r.forms[0].encoding.has("c") {
			traits = append(traits, "conditional")
		}
		fmt.Fprintf(&table, "%d: {%q, %q, %s, []form{%s}},\n", firstRow+i, r.name, r.intel, union(traits), strings.Join(forms, ", "))
		for _, name := range slices.Concat([]string{r.name, r.intel}, r.aliases) {
			mnemonics = append(mnemonics, fmt.Sprintf("{%q, %4d}", name, firstRow+i))
		}
	}
	slices.Sort(mnemonics)
	return fmt.Sprintf("package isa\n\nvar rows = [...]row{\n%s}\n\nvar signatures = [...]signature{\n%s,\n}\n\nvar mnemonics = [...]mnemonic{\n%s,\n}\n",
		&table, strings.Join(signatures, ",\n"), strings.Join(slices.Compact(mnemonics), ",\n"))
}

func (f *form) signature() string {
	var classes, places []string
	for i, field := range fieldsOf(f.operands, &f.encoding) {
		o := f.operands[i]
		kind := registerKinds[o.register]
		classes = append(classes, fmt.Sprintf("classes(%s)<<%d", o.classes(), 16*i))
		traits := where(map[string]bool{"spreads": o.spreads && f.scheme == evex, "orQuad": o.register == "r32q", "extended": o.number == "i8"})
		places = append(places, fmt.Sprintf("{%s, %s, %s, %s, %s, %s}",
			field, cmp.Or(kind.size, "0"), cmp.Or(o.memory, "0"), cmp.Or(o.index, "0"), cmp.Or(kind.fixed, "0"), union(traits)))
	}
	return fmt.Sprintf("{%s, %d, [4]place{%s}}", union(classes), len(places), strings.Join(places, ", "))
}

func (f *form) render(signature int) string {
	e, widths := &f.encoding, 0
	for _, letter := range f.widths {
		widths |= 1 << strings.IndexRune("bwlqxyz", letter)
	}
	traits := where(map[string]bool{
		"twin": f.twin, "setW": e.has("W1") || e.has("E1") && f.scheme == evex, "clearW": e.has("W0") || e.has("N"),
		"setL": e.has("L1"), "noSizePrefix": e.has("N"), "digit": e.hasDigit, "wholeModRM": e.hasModRM,
		"maskable": f.scheme == evex && !f.has("unmasked"), "rounds": f.scheme == evex && f.has("er"), "quiets": f.scheme == evex && f.has("sae"),
	})
	return fmt.Sprintf("{%d, %s, %#x, %s, %#x, %d, %#x, %#x, %s}",
		signature, union(traits), widths, f.scheme, e.prefix, e.page, e.opcode, e.modRM, cmp.Or(f.step, "0"))
}

// renderSelection returns the back end's table.
func renderSelection(rows []*row, intrinsics []intrinsic) string {
	var opcodes, table, named strings.Builder
	for _, r := range rows {
		var places []string
		for _, o := range r.operands {
			if o.register == "xmm0" {
				o.register = "v" // as the VEX form has it
			}
			places = append(places, fmt.Sprintf("{%s, %s}", cmp.Or(registerKinds[o.register].size, "0"), cmp.Or(o.memory, "0")))
		}
		fmt.Fprintln(&opcodes, r.opcode)
		fmt.Fprintf(&table, "%s: {%s, %s, %s, %s, %d, %d, [4]place{%s}},\n", r.opcode, union(slices.Compact(r.features)), cmp.Or(r.evexFeature, "0"),
			union(r.effects()), r.latency, r.lane(), len(places), strings.Join(places, ", "))
	}
	slices.SortFunc(intrinsics, func(a, b intrinsic) int { return strings.Compare(a.name, b.name) })
	for _, in := range intrinsics {
		fmt.Fprintf(&named, "{%q, %s, %q},\n", in.name, in.opcode, in.arguments)
	}
	return fmt.Sprintf(`package x86

import "github.com/gollc/gollc/internal/backend/mir"

const (
_ mir.Opcode = %d + iota
%sfirstPseudo
)

var instructions = [...]instruction{
%s}

var intrinsics = [...]intrinsic{
%s}
`, firstRow-1, &opcodes, &table, &named)
}

// effects returns the traits that selection sees: those written, and those that follow from the forms.
func (r *row) effects() []string {
	var first operand
	if len(r.operands) > 0 {
		first = r.operands[0]
	}
	inRegisters := slices.ContainsFunc(r.operands, func(o operand) bool { return o.isVector() || o.register == "k" || o.register == "mm" })
	hasScheme := func(s scheme) bool { return r.hasForm(func(f form) bool { return f.scheme == s }) }
	evexHas := func(test func(f form) bool) bool {
		return r.hasForm(func(f form) bool { return f.scheme == evex && test(f) })
	}
	return append(r.traitsAmong(effectTraits), where(map[string]bool{
		"defines":    first.access != "" && first.register != "",
		"overwrites": first.access == "+" && first.register != "",
		"stores":     first.access != "" && first.register == "",
		"keeps":      inRegisters && !r.has("compares") && !r.has("keeps"),
		"hidden":     len(r.operands) == 0 && !r.has("hidden") && !r.has("keeps"),
		"sse":        r.hasForm(func(f form) bool { return f.twin }),
		"legacy":     inRegisters && !hasScheme(vex) && !hasScheme(evex),
		"onlyEVEX":   !hasScheme(legacy) && !hasScheme(vex),
		"lanewise":   r.hasForm(func(f form) bool { return strings.ContainsAny(f.widths, "xyz") }),
		"maskable":   evexHas(func(f form) bool { return !f.has("unmasked") }),
		"rounds":     evexHas(func(f form) bool { return f.has("er") }),
		"quiets":     evexHas(func(f form) bool { return f.has("sae") }),
		"yieldsMask": first.register == "k" && first.access != "",
		"halfIndex":  slices.ContainsFunc(r.forms[0].operands, func(o operand) bool { return o.index == "half" }),
		"branches":   strings.HasPrefix(first.number, "rel"),
		"masks":      slices.ContainsFunc(r.operands, func(o operand) bool { return o.register == "xmm0" }),
	})...)
}

// lane returns the bytes that a row can broadcast, or 0.
func (r *row) lane() int {
	for _, f := range r.forms {
		if f.scheme == evex && slices.ContainsFunc(f.operands, func(o operand) bool { return o.spreads }) {
			if f.encoding.has("W1") || f.encoding.has("E1") {
				return 8
			}
			return 4
		}
	}
	return 0
}
