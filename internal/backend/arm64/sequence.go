package arm64

import (
	"strings"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// The instructions that are printed from a template.
const (
	seqAtomic = firstSequence + iota
	seqCompareAndSwap
	seqCompareAndSwapPair
	seqSwapLoop
	seqUpdateLoop
	seqCmpXchgLoop
	seqCmpXchgPairLoop
	seqCopy
	seqLocalExec
	seqInitialExec
	seqDescriptor
	seqDarwinTLS
	seqStripSignature
	seqAfterNop
)

// In a template, $0 to $9 are operands. $m is a mnemonic, $a and $l are the letters for acquire and
// release, and $s is the suffix for a size; see [variant].
var sequences = [...]string{
	seqAtomic - firstSequence:             "$m$a$l$s\t$2, $0, $1",
	seqCompareAndSwap - firstSequence:     "cas$a$l$s\t$0, $3, $1",
	seqCompareAndSwapPair - firstSequence: "casp$a$l\t$0, $1, $5, $6, $2",

	seqSwapLoop - firstSequence: `ld$axr$s	$0, $1
st$lxr$s	w17, $2, $1
cbnz	w17, .-8`,

	seqUpdateLoop - firstSequence: `ld$axr$s	$0, $1
$m	$3, $0, $2
st$lxr$s	w17, $3, $1
cbnz	w17, .-12`,

	seqCmpXchgLoop - firstSequence: `ld$axr$s	$0, $1
cmp	$0, $2
b.ne	.+12
st$lxr$s	w17, $3, $1
cbnz	w17, .-16`,

	// Only a store that succeeds proves that the load was atomic, so a mismatch stores the old value back.
	seqCmpXchgPairLoop - firstSequence: `ld$axp	$0, $1, $2
cmp	$0, $3
ccmp	$1, $4, #0, eq
csel	x16, $5, $0, eq
csel	x17, $6, $1, eq
st$lxp	$7, x16, x17, $2
cbnz	$7, .-24`,

	seqCopy - firstSequence: `ldp	x16, x17, [$1], #16
stp	x16, x17, [$0], #16
sub	$2, $2, #16
cbnz	$2, .-12`,

	seqLocalExec - firstSequence: `mrs	$0, TPIDR_EL0
add	$0, $0, :tprel_hi12:$1
add	$0, $0, :tprel_lo12_nc:$1`,

	seqInitialExec - firstSequence: `adrp	$0, :gottprel:$1
ldr	$0, [$0, :gottprel_lo12:$1]
mrs	x16, TPIDR_EL0
add	$0, x16, $0`,

	// The linker may rewrite these lines, so it fixes their registers.
	seqDescriptor - firstSequence: `adrp	x0, :tlsdesc:$1
ldr	x1, [x0, :tlsdesc_lo12:$1]
add	x0, x0, :tlsdesc_lo12:$1
.tlsdesccall	$1
blr	x1
mrs	x1, TPIDR_EL0
add	x0, x1, x0`,

	seqDarwinTLS - firstSequence: `adrp	x0, $1@TLVPPAGE
ldr	x0, [x0, $1@TLVPPAGEOFF]
ldr	x16, [x0]
blr	x16`,

	seqAfterNop - firstSequence: "nop\n$m\t$0, $1, $2, $3",

	// xpaclri works only on x30, but is a no-op where return addresses are not signed.
	seqStripSignature - firstSequence: `mov	x30, $1
hint	#7
mov	$0, x30`,
}

// variant is the Aux of a sequence: a size in bytes, these flags and a packed mnemonic.
type variant uint64

const (
	acquires variant = 1 << (5 + iota)
	releases
	mnemonicShift = 7
)

func variantOf(mnemonic string, m ir.Mem) uint64 {
	v := variant(m.Size()) | variant(pack(mnemonic))<<mnemonicShift
	if m.Ordering().Acquires() || m.FailureOrdering().Acquires() {
		v |= acquires
	}
	if m.Ordering().Releases() {
		v |= releases
	}
	return uint64(v)
}

func sizeSuffix(size int) string { return [...]string{1: "b", 2: "h", 16: ""}[size] }

// emitSized emits an instruction whose mnemonic ends in the size of an access.
func (g *generator) emitSized(mnemonic string, size int, operands ...mir.Operand) {
	g.Emit(opPlain, join(mnemonic, sizeSuffix(size)), operands...)
}

func (p *printer) sequence(in *mir.Instr, operands []mir.Operand) {
	v := variant(in.Aux)
	for line := range strings.SplitSeq(sequences[in.Op-firstSequence], "\n") {
		p.size += instructionSize
		p.Byte('\t')
		for {
			text, rest, found := strings.Cut(line, "$")
			if p.Str(text); !found {
				break
			}
			switch line = rest[1:]; rest[0] {
			case 'm':
				p.Buf = appendPacked(p.Buf, uint64(v>>mnemonicShift))
			case 'a':
				p.Str(either(v&acquires != 0, "a", ""))
			case 'l':
				p.Str(either(v&releases != 0, "l", ""))
			case 's':
				p.Str(sizeSuffix(int(v % acquires)))
			default:
				p.operand(operands[rest[0]-'0'])
			}
		}
		p.End()
	}
}
