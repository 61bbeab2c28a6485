package mc

import (
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/triple"
)

// Format is a format of object files.
type Format uint8

// The formats.
const (
	ELF Format = iota
	MachO
	COFF
)

func (f Format) String() string { return [...]string{ELF: "ELF", MachO: "Mach-O", COFF: "COFF"}[f] }

// Dialect is how a target's assembly spells comments and symbols.
type Dialect struct {
	Arch          triple.Arch
	Format        Format
	Comment       string // starts a comment
	PrivatePrefix string // starts a name that stays out of the object's symbol table
	GlobalPrefix  string // starts the symbol for a name in C
	MSVC          bool   // COFF is for Microsoft's linker, and not for MinGW's

	variants *[numVariants]string
}

// DialectOf returns the dialect of a CPU target.
func DialectOf(t triple.Triple) Dialect {
	d := Dialect{Arch: t.Arch, Format: ELF, Comment: "#", PrivatePrefix: ".L", variants: &elfVariants}
	if t.IsDarwin() {
		d = Dialect{Arch: t.Arch, Format: MachO, Comment: "##", PrivatePrefix: "L", GlobalPrefix: "_", variants: &machOVariants}
	}
	switch {
	case t.IsWindows():
		d.Format, d.MSVC, d.variants = COFF, t.OS == triple.MSVC, &coffVariants
	case t.Arch == triple.AArch64 && t.IsDarwin():
		d.Comment = ";"
	case t.Arch == triple.AArch64:
		d.Comment = "//"
	}
	return d
}

// IsPrivate reports whether a name is one that only the assembler sees.
func (d *Dialect) IsPrivate(name string) bool { return strings.HasPrefix(name, d.PrivatePrefix) }

// spell returns a symbol's name as an operand needs it.
func (d *Dialect) spell(name string) string {
	if d.Arch == triple.AArch64 && isARMRegister(name) {
		return `"` + name + `"`
	}
	return Quote(name)
}

// isARMRegister reports whether LLVM's assembler might take a bare name for a register.
func isARMRegister(name string) bool {
	if len(name) > len("nzcv") {
		return false
	}
	switch name = strings.ToLower(name); strings.TrimRight(name, "0123456789") {
	case "sp", "wsp", "fp", "lr", "xzr", "wzr", "nzcv", "fpcr", "fpsr", "fpmr", "ffr", "vg", "zt":
		return true
	case "x", "w", "b", "h", "s", "d", "q", "v":
		return len(name) > 1
	}
	return false
}

// Quote returns the name of a symbol or section, which has no control characters, as assemblers need it.
func Quote(name string) string {
	plain := name != ""
	for i := 0; i < len(name) && plain; i++ {
		c := name[i]
		plain = 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '.' || i > 0 && ('0' <= c && c <= '9' || c == '$')
	}
	if plain {
		return name
	}
	return `"` + strings.ReplaceAll(strings.ReplaceAll(name, `\`, `\\`), `"`, `\"`) + `"`
}

// AppendInt appends a signed decimal number.
func AppendInt(out []byte, x int64) []byte {
	if x < 0 {
		return AppendUint(append(out, '-'), -uint64(x))
	}
	return AppendUint(out, uint64(x))
}

// AppendUint appends an unsigned decimal number. It is quick for the small ones that assembly is full of.
func AppendUint(out []byte, x uint64) []byte {
	switch {
	case x < 10:
		return append(out, '0'+byte(x))
	case x < 100:
		return append(out, '0'+byte(x/10), '0'+byte(x%10))
	case x < 1000:
		return append(out, '0'+byte(x/100), '0'+byte(x/10%10), '0'+byte(x%10))
	}
	return strconv.AppendUint(out, x, 10)
}

// AppendSLEB appends a signed number in DWARF's encoding of seven bits to a byte. The unsigned
// encoding is binary.AppendUvarint's.
func AppendSLEB(out []byte, x int64) []byte {
	for ; x < -64 || x >= 64; x >>= 7 {
		out = append(out, byte(x)|0x80)
	}
	return append(out, byte(x)&0x7f)
}
