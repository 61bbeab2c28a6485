package isa

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/assemble"
)

// Directive reads the directives that only AArch64 has.
func (r *Reader) Directive(p *assemble.Parser, name string) bool {
	switch name {
	case ".arch", ".cpu":
		base, changes, _ := strings.Cut(strings.ToLower(p.Rest()), "+")
		features, ok := featuresOf(strings.TrimSpace(base))
		if !ok {
			p.Errorf("unknown architecture or processor '%s'", base)
		}
		r.Features = features
		r.extend(changes)
	case ".arch_extension":
		r.extend(strings.ToLower(p.Rest()))
	case ".inst":
		for more := true; more; more = p.Accept(",") {
			word := p.Number()
			if word < math.MinInt32 || word > math.MaxUint32 {
				p.Errorf("an instruction has 32 bits")
			}
			emit(p, INST, mc.Number(int64(uint32(word))))
		}
	case ".tlsdesccall":
		emit(p, TLSDESCCALL, mc.At(p.Symbol()).As(mc.TLSDescCall))
	case ".ltorg", ".pool":
		p.FlushLiterals()
	case ".unreq":
		delete(r.aliases, p.Word())
	case ".loh": // a hint, which Mach-O's linker can do without
		p.Rest()
	default:
		return false
	}
	return true
}

func emit(p *assemble.Parser, op mc.Opcode, value mc.Expr) {
	in := mc.Inst{Op: op, Count: 1}
	in.Operands[0] = mc.Operand{Kind: mc.Immediate, Expr: value, Detail: uint32(Number)}
	p.Out.Inst(&in)
}

// alias reads the register that .req gives a name.
func (r *Reader) alias(p *assemble.Parser, name string) {
	target := p.Word()
	if earlier, isAlias := r.aliases[target]; isAlias {
		target = earlier
	}
	if _, _, ok := RegisterNamed(target); !ok {
		p.Errorf("'%s' is not a register", target)
	}
	if r.aliases == nil {
		r.aliases = map[string]string{}
	}
	r.aliases[name] = target
}

// featuresOf returns the features of a processor, or of an architecture such as armv8.2-a.
func featuresOf(name string) (Features, bool) {
	if version, ok := strings.CutPrefix(name, "armv"); ok {
		major, minor, _ := strings.Cut(strings.TrimRight(version, "-ar"), ".")
		n, _ := strconv.Atoi(minor)
		if major == "9" {
			n += Armv9
		}
		return Version(max(n, 0)), major == "8" || major == "9"
	}
	i := slices.IndexFunc(Processors[:], func(p Processor) bool { return slices.Contains(strings.Fields(p.Names), name) })
	return Processors[max(i, 0)].Features, i >= 0
}

// extend applies a list such as "crc+nofp". An extension that it does not know has no instructions here.
func (r *Reader) extend(changes string) {
	for change := range strings.SplitSeq(changes, "+") {
		name, off := strings.CutPrefix(strings.TrimSpace(change), "no")
		var named Features
		for _, e := range Extensions {
			if name != "" && (name == e.Name || name == e.InAssembly) {
				named = e.Feature
			}
		}
		switch {
		case name == "crypto" && r.Features&v84a == v84a:
			named = Crypto | SHA3 | SM4
		case name == "crypto":
			named = Crypto
		case strings.HasPrefix(name, "sve") && !off:
			named = FP16
		}
		if !off {
			r.Features |= named.withImplied()
			continue
		}
		for _, e := range Extensions {
			if e.Feature.withImplied()&named != 0 {
				r.Features &^= e.Feature
			}
		}
	}
}

// AppendDirectives appends the directives that let GNU as and LLVM's assembler take some features.
// Unless it may set the architecture, which forgets all else that they know, it does only what it can without.
func AppendDirectives(out []byte, features Features, maySetArchitecture bool) []byte {
	if features &^= Base; features == 0 {
		return out
	}
	version := 0
	for _, e := range Extensions {
		if features&e.Feature != 0 && maySetArchitecture {
			version = max(version, e.Version)
		}
	}
	if version > 0 {
		out = append(appendSmall(append(out, "\t.arch\tarmv8."...), version), "-a\n"...)
	}
	for _, e := range Extensions {
		if features&e.Feature != 0 && e.InAssembly != "" {
			out = append(append(append(out, "\t.arch_extension\t"...), e.InAssembly...), '\n')
		}
	}
	return out
}
