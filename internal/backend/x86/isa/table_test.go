package isa

import (
	"bytes"
	"encoding/hex"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/assemble"
	"github.com/gollc/gollc/internal/triple"
)

// recorder is a stream that keeps instructions.
type recorder struct {
	mc.Stream
	insts []mc.Inst
}

func (r *recorder) Inst(in *mc.Inst) { r.insts = append(r.insts, *in) }

func newScope() *mc.Scope {
	return &mc.Scope{Table: mc.NewTable(mc.DialectOf(triple.Triple{Arch: triple.X86_64}), 0)}
}

// read assembles text, which has only instructions.
func read(scope *mc.Scope, text string, intel bool) (mc.Code, error) {
	var out recorder
	parser := assemble.Parser{Out: &out, Scope: scope}
	parser.Begin(mc.Section{})
	err := parser.Assemble(text, &Reader{Intel: intel})
	return encoded(out.insts...), err
}

func encoded(insts ...mc.Inst) (code mc.Code) {
	for i := range insts {
		Set{}.Encode(&code, &insts[i])
	}
	return code
}

// variants is how many instructions stand for each form at each width. The even ones use registers
// where they can, and later ones have higher registers, masks and broadcasts.
const variants = 6

var sampleAddresses = [...]Address{
	{Base: RAX + 3}, {Base: RAX + 5}, {Base: RAX + 4, Displacement: mc.Number(-128)},
	{Base: RAX + 13, Index: RAX + 9, Scale: 4, Displacement: mc.Number(192)}, {Base: RAX + 12, Displacement: mc.Number(6)},
	{Base: RAX + 1, Displacement: mc.Number(1024)},
}

func sampleRegister(p *place, accepts class, width Size, n uint8) mc.Reg {
	size := p.register.within(width)
	switch {
	case p.fixed == AL:
		return General(0, size)
	case p.fixed != NoReg:
		return p.fixed
	case accepts&general != 0:
		return General(n%16, size)
	case accepts&vector != 0:
		return Vector(n, size)
	case accepts&segment != 0:
		return FS + mc.Reg(n%2)
	}
	return map[class]mc.Reg{mmx: MM0, mask: K0, stack: ST0, control: cr0, debug: dr0}[accepts&^memory] + mc.Reg(2+n%2*2)
}

// sample returns an instruction of a form.
func sample(op mc.Opcode, f *form, width Size, variant int, target mc.Symbol) mc.Inst {
	s, mode := &signatures[f.signature], Mode(width)
	in := mc.Inst{Op: op, Count: s.count}
	numbers := [variants][4]uint8{{1, 2, 3, 6}, {7, 6, 1, 2}, {1, 2, 11, 5}, {9, 10, 3, 14}, {2, 12, 13, 15}, {14, 3, 12, 9}}[variant]
	inMemory, gathers := false, false
	for i := range in.Operands[:s.count] {
		p, accepts, o := &s.places[i], class(s.accepts>>(16*i)), &in.Operands[i]
		if f.scheme == evex && (variant == 4 || variant == 5 && i == 1) {
			numbers[i] += 16
		}
		switch address := sampleAddresses[variant]; {
		case accepts&memory != 0 && (variant%2 == 1 || p.register == 0):
			if inMemory = true; p.index != 0 {
				address.Index, address.Scale, gathers = Vector(numbers[i], p.index.within(width)), 2, true
			}
			if *o = Memory(&address, p.memory.within(width)); variant == 3 && p.traits&spreads != 0 {
				*o = Broadcast(&address, f.lane(), p.memory.within(width))
			}
		case p.register != 0:
			*o = Register(sampleRegister(p, accepts, width, numbers[i]))
		case p.field == inRelative || p.field == inNearby:
			*o = Target(mc.At(target))
		case p.field == implied:
			*o = Immediate(mc.Number(1))
		case p.field == inByte || width == w8:
			*o = Immediate(mc.Number(int64(variant*13 + 4)))
		default:
			*o = Immediate(mc.Number(0x1234 << (24 * (p.field / inQuad))))
		}
	}
	if f.has(twin) {
		mode |= Twin
	}
	if rows[op].has(conditional) {
		mode |= CondMode(uint8(variant*3 + int(width)%2))
	}
	switch {
	case f.scheme == vex && rows[op].has(latecomer):
		mode |= WantVEX
	case f.has(maskable) && variant == 3 && in.Operands[0].Reg >= XMM0 && !gathers:
		mode |= MaskMode(K0+7) | Zeroing
	case f.has(maskable) && (variant == 1 || gathers):
		mode |= MaskMode(K0 + 1)
	case f.scheme == evex && variant == 5:
		mode |= WantEVEX
	case variant == 2 && !inMemory && width != w128 && width != w256 && f.has(rounds) && (rows[op].name[len(rows[op].name)-1] != 'd' || width != w32):
		mode |= Up.Mode()
	case variant == 2 && !inMemory && width != w128 && width != w256 && f.has(quiets):
		mode |= Quietly.Mode()
	}
	in.Mode = uint32(mode)
	return in
}

// samples returns instructions of every form of every row.
func samples(scope *mc.Scope) (all []mc.Inst) {
	for op := range mc.Opcode(len(rows)) {
		for i := 0; i < len(rows[op].forms) && !rows[op].has(asbyte); i++ {
			f, first := &rows[op].forms[i], len(all)
			for width := w8; width <= w512; width <<= 1 {
				for variant := 0; variant < variants && (f.widths&width != 0 || f.widths == 0 && width == w8); variant++ {
					if in := sample(op, f, width&f.widths, variant, scope.Intern("here")); !slices.Contains(all[first:], in) {
						all = append(all, in)
					}
				}
			}
		}
	}
	return all
}

var syntaxes = map[string]Set{"att": {}, "intel": {Intel: true}}

func TestWhatIsPrintedReadsBack(t *testing.T) {
	scope := newScope()
	for _, in := range samples(scope) {
		want := encoded(in)
		for _, set := range syntaxes {
			text := string(set.AppendText(nil, &in, scope))
			if got, err := read(scope, text, set.Intel); err != nil || !bytes.Equal(got.Bytes, want.Bytes) || !slices.Equal(got.Fixups, want.Fixups) {
				t.Errorf("%s: got % x, %v; want % x", text, got.Bytes, err, want.Bytes)
			}
		}
	}
}

// listing returns the samples as a file of assembly, with one to a line after the first.
func listing(scope *mc.Scope, set Set, all []mc.Inst) []byte {
	text := []byte(".att_syntax\n")
	if set.Intel {
		text = []byte(".intel_syntax noprefix\n")
	}
	for i := range all {
		text = append(set.AppendText(text, &all[i], scope), '\n')
	}
	return text
}

var encodingComment = regexp.MustCompile(`encoding: \[(.*)\]`)

// assembledByLLVM returns the bytes of each instruction in text, with zeros where fixups go.
func assembledByLLVM(t *testing.T, text []byte) (encodings [][]byte) {
	command := exec.Command(testenv.Tool(t, "llvm-mc"), "-triple=x86_64-linux-gnu", "-show-encoding")
	var errors strings.Builder
	command.Stdin, command.Stderr = bytes.NewReader(text), &errors
	out, err := command.Output()
	if err != nil || errors.Len() > 0 {
		t.Fatalf("llvm-mc: %v\n%s", err, &errors)
	}
	plain := strings.NewReplacer("0x", "", ",", "", "A", "00", "B", "00")
	for _, match := range encodingComment.FindAllSubmatch(out, -1) {
		encoding, err := hex.DecodeString(plain.Replace(string(match[1])))
		if err != nil {
			t.Fatal(err)
		}
		encodings = append(encodings, encoding)
	}
	return encodings
}

func TestEveryFormIsEncodedAsLLVMDoes(t *testing.T) {
	scope := newScope()
	all := samples(scope)
	for _, set := range syntaxes {
		theirs := assembledByLLVM(t, listing(scope, set, all))
		for i := range all {
			ours := encoded(all[i]).Bytes
			if short, ok := set.ShortBranch(&all[i]); ok {
				ours = []byte{short, 0}
			}
			want := theirs[0]
			if theirs = theirs[1:]; len(want) == 1 && len(ours) > 1 && want[0] == 0x9b {
				want, theirs = append(want, theirs[0]...), theirs[1:] // it lists the wait as an instruction
			}
			// LLVM's two syntaxes disagree on the prefix of a 16-bit move to or from a segment register.
			ofSegment := (classOfRegister(all[i].Operands[0].Reg)|classOfRegister(all[i].Operands[1].Reg))&segment != 0
			if !bytes.Equal(ours, want) && (!set.Intel || !ofSegment) {
				t.Errorf("%s: got % x, want % x", set.AppendText(nil, &all[i], scope), ours, want)
			}
		}
	}
}

func TestGNUAssemblerTakesEveryForm(t *testing.T) {
	scope := newScope()
	// Binutils 2.40 is older than these.
	recent := regexp.MustCompile(`^v(sha512|sm[34]|pdpw(su|us|uu))`)
	all := slices.DeleteFunc(samples(scope), func(in mc.Inst) bool { return recent.MatchString(Name(in.Op)) })
	for name, set := range syntaxes {
		path := filepath.Join(t.TempDir(), name+".s")
		if err := os.WriteFile(path, listing(scope, set, all), 0o666); err != nil {
			t.Fatal(err)
		}
		out, err := exec.Command(testenv.Tool(t, "x86_64-linux-gnu-as"), "-o", path+".o", path).CombinedOutput()
		if err != nil {
			t.Errorf("%s: %v\n%s", name, err, out)
		}
	}
}

// Where Go's decoder finds our mnemonic, it must take exactly our bytes, and what it prints must give
// them again. It lacks the newest instructions, and spells some operands in ways of its own.
func TestGoDecodesEveryFormThatItKnows(t *testing.T) {
	scope, confirmed := newScope(), map[mc.Opcode]bool{}
	respelt := strings.NewReplacer("mmx", "mm", "st0", "st(0)", "st2", "st(2)", "st4", "st(4)", ", ptr [", ", [")
	for _, in := range samples(scope) {
		code, row := encoded(in), &rows[in.Op]
		decoded, err := x86asm.Decode(code.Bytes, 64)
		// It leaves out the encoding that was asked for, turns xchg round, and miscounts the lanes of a narrowing.
		unlike := Mode(in.Mode)&(WantEVEX|WantVEX) != 0 || row.name == "xchg" || row.has(xy) && broadcastOf(&in.Operands[1]) != 0
		if err != nil || len(code.Fixups) > 0 || unlike || classOfRegister(in.Operands[0].Reg) == segment {
			continue
		}
		ours, theirs := string(Set{Intel: true}.AppendText(nil, &in, scope)), respelt.Replace(x86asm.IntelSyntax(decoded, 0, nil))
		name := strings.Fields(ours)[0]
		again, err := read(scope, strings.Replace(theirs, name+" ptr ", name+" ", 1), true)
		switch {
		case err == nil && decoded.Len == len(code.Bytes) && bytes.Equal(again.Bytes, code.Bytes):
			confirmed[in.Op] = true
		case err == nil && strings.Fields(theirs)[0] == name:
			t.Errorf("%s is % x, which decodes as %s", ours, code.Bytes, theirs)
		}
	}
	if len(confirmed) < len(rows)*3/4 {
		t.Errorf("only %d of %d rows were decoded", len(confirmed), len(rows))
	}
}
