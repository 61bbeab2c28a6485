package isa

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/mc"
)

var samplesPerForm = flag.Int("samples", 4, "how many instructions to try of each form")

// sampler makes operands of a given shape, which may or may not fit a form.
type sampler struct{ *rand.Rand }

func pick[T any](s sampler, choices ...T) T { return choices[s.IntN(len(choices))] }

func (s sampler) number() int64 {
	run := bits.RotateLeft64(1<<s.IntN(64)-1, s.IntN(64))
	return pick(s,
		0, s.Int64N(9), s.Int64N(66), 8*s.Int64N(9), s.Int64N(600)-300, 90*s.Int64N(5), (s.Int64N(140)-70)<<s.IntN(5),
		s.Int64N(1<<12)<<pick(s, 0, 1, 2, 3, 4, 12), -s.Int64N(1<<13), s.Int64N(1<<16)<<(16*s.IntN(4)), ^(s.Int64N(1<<16) << (16 * s.IntN(4))),
		int64(run), int64(uint32(run)), int64(run&0xff*0x0101_0101_0101_0101), int64(s.Uint64()&0x0101_0101_0101_0101*0xff),
		pick[int64](s, 1, -1)<<s.IntN(34)-s.Int64N(2)*4)
}

func (s sampler) general() mc.Reg {
	return pick(s, SP, ZR, mc.Reg(s.IntN(31)), mc.Reg(s.IntN(31)), mc.Reg(s.IntN(31)))
}

func (s sampler) modified(shape Shape) uint32 {
	m := pick(s, Unmodified, Unmodified, ByLSL, Modifier(1+s.IntN(int(ByMSL))))
	if m == Unmodified {
		return uint32(shape)
	}
	return uint32(Detailed(shape, m, pick(s, s.IntN(5), s.IntN(65), 8*s.IntN(7), 12)) | pick(s, 0, ShowsZero))
}

func (s sampler) operand(shape Shape) mc.Operand {
	o := mc.Operand{Kind: mc.Immediate, Detail: uint32(shape)}
	switch member, _ := shape.Member(); {
	case member <= RegX:
		o.Kind, o.Reg, o.Detail = mc.Register, s.general(), s.modified(shape)
	case member.IsLane():
		o.Kind, o.Reg, o.Detail = mc.Register, V0+mc.Reg(s.IntN(32)), uint32(Detailed(shape, Unmodified, s.IntN(pick(s, 3, 17))))
	case member < LaneB:
		o.Kind, o.Reg = mc.Register, V0+mc.Reg(s.IntN(32))
	case shape == Indexed:
		o.Kind, o.Reg, o.Index, o.Detail = mc.Memory, s.general(), s.general(), s.modified(shape)
	case shape == Strided:
		o.Kind, o.Reg, o.Index = mc.Memory, s.general(), s.general()
	case shape.IsAddress():
		o.Kind, o.Reg, o.Offset = mc.Memory, s.general(), pick(s, s.number(), s.Int64N(13), 8*s.Int64N(9))
	case shape == Number:
		o.Offset, o.Detail = s.number(), pick(s, s.modified(shape), uint32(shape), uint32(Detail(shape)|InHex))
	case shape == Float:
		o.Offset = int64(math.Float64bits(pick(s, 0, math.Ldexp(float64(s.IntN(64)-32), s.IntN(10)-7))))
	default:
		o.Offset = int64(pick(s, vocabularies[shape]...).value)
	}
	return o
}

// instance returns a random instruction that a form takes, changing only the operands that it turns down.
func (s sampler) instance(op mc.Opcode, f *form) (mc.Inst, bool) {
	in := mc.Inst{Op: op}
	for i, shape := range f.shapes {
		if shape == Hidden {
			break
		}
		in.Count++
		fits := false
		for try := 0; try < 2000 && !fits; try++ {
			in.Operands[i] = s.operand(shape)
			fits = (&encoder{in: &in}).fits(f)
		}
		if !fits {
			return in, false
		}
	}
	return in, true
}

func encoded(in *mc.Inst) uint32 {
	var code mc.Code
	new(Set).Encode(&code, in)
	return binary.LittleEndian.Uint32(code.Bytes)
}

func text(in *mc.Inst) string { return string(new(Set).AppendText(nil, in, nil)) }

// instances returns random instructions of every form of every row, and one for every word.
func instances(t *testing.T) (all []mc.Inst) {
	s := sampler{rand.New(rand.NewPCG(1, 2))}
	for op := TLSDESCCALL + 1; op < NumRows; op++ {
		for i := range formsOf(op) {
			f, before := &formsOf(op)[i], len(all)
			for try := 0; len(all)-before < *samplesPerForm; try++ {
				if in, ok := s.instance(op, f); ok {
					all = append(all, in)
				} else if try > 100+2**samplesPerForm {
					t.Fatalf("nothing fits form %d of %s", i, Name(op))
				}
			}
			for j, shape := range f.shapes {
				for _, w := range vocabularies[shape%listStep] {
					in := all[before]
					if in.Operands[j].Offset = int64(w.value); (&encoder{in: &in}).fits(f) {
						all = append(all, in)
					}
				}
			}
		}
	}
	return all
}

var (
	encodingPattern = regexp.MustCompile(`encoding: \[0x(..),0x(..),0x(..),0x(..)\]`)
	errorPattern    = regexp.MustCompile(`(?m)^<stdin>:(\d+):\d+: error: (.*)`)
)

// assembleWithLLVM returns llvm-mc's encoding of each line in hexadecimal, or its complaint.
func assembleWithLLVM(t *testing.T, lines []string) []string {
	command := exec.Command(testenv.Tool(t, "llvm-mc"), "-triple=aarch64", "-mattr=+all", "-show-encoding")
	var complaints bytes.Buffer
	command.Stdin, command.Stderr = strings.NewReader(strings.Join(lines, "\n")+"\n"), &complaints
	out, _ := command.Output() // it fails if any line does
	results := make([]string, len(lines))
	for _, m := range errorPattern.FindAllStringSubmatch(complaints.String(), -1) {
		var line int
		if _, err := fmt.Sscan(m[1], &line); err != nil {
			t.Fatal(err)
		}
		results[line-1] = m[2]
	}
	encodings := encodingPattern.FindAllStringSubmatch(string(out), -1)
	for i := range results {
		if results[i] == "" {
			if len(encodings) == 0 {
				t.Fatalf("llvm-mc stopped at %s: %s", lines[i], &complaints)
			}
			m := encodings[0]
			results[i], encodings = m[4]+m[3]+m[2]+m[1], encodings[1:]
		}
	}
	return results
}

// llvmObjects matches what LLVM refuses though it has an encoding.
var llvmObjects = regexp.MustCompile(`^unpredictable|^expected (read|writ)able system register|^specified \w+ op (requires|does not use) a register`)

func TestEveryFormAgainstLLVM(t *testing.T) {
	all := instances(t)
	lines := make([]string, len(all))
	for i := range all {
		lines[i] = text(&all[i])
	}
	agreed, wrong := [NumRows]bool{INST: true, TLSDESCCALL: true}, 0
	for i, want := range assembleWithLLVM(t, lines) {
		in := &all[i]
		switch got := fmt.Sprintf("%08x", encoded(in)); {
		case got == want:
			agreed[in.Op] = true
		case !llvmObjects.MatchString(want):
			t.Errorf("%s: got %s, llvm-mc says %s", lines[i], got, want)
			if wrong++; wrong > 60 {
				t.FailNow()
			}
		}
	}
	if i := slices.Index(agreed[1:], false); i >= 0 {
		t.Errorf("llvm-mc took no instance of %s", rows[1+i].name)
	}
}
