package isa

import (
	"encoding/binary"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/assemble"
	"github.com/gollc/gollc/internal/triple"
)

// recorder is a stream that only encodes instructions.
type recorder struct {
	mc.Stream
	code mc.Code
}

func (r *recorder) Inst(in *mc.Inst) { new(Set).Encode(&r.code, in) }
func (r *recorder) Define(mc.Symbol) {}

const everything = EndOfFeatures - 1

var linux = mc.NewTable(mc.DialectOf(triple.Triple{Arch: triple.AArch64}), 0)

// assembled returns the words of some text in hexadecimal, each followed by its fixup, or else the error.
func assembled(text string, features Features) string {
	var out recorder
	p := assemble.Parser{Out: &out, Scope: &mc.Scope{Table: linux}}
	p.Begin(mc.ELFSection(".text"))
	if err := p.Assemble(text, &Reader{Features: features}); err != nil {
		return err.Error()
	}
	var words []string
	for at := 0; at < len(out.code.Bytes); at += Size {
		words = append(words, fmt.Sprintf("%08x", binary.LittleEndian.Uint32(out.code.Bytes[at:])))
	}
	for _, f := range out.code.Fixups {
		words = append(words, fmt.Sprintf("%d:%s", f.Kind-mc.Call26, p.Scope.AppendExpr(nil, f.Expr)))
	}
	return strings.Join(words, " ")
}

func TestTextReadsBack(t *testing.T) {
	for _, in := range instances(t) {
		if got, want := assembled(text(&in), everything), fmt.Sprintf("%08x", encoded(&in)); got != want {
			t.Fatalf("%s: got %s, want %s", text(&in), got, want)
		}
	}
}

// What an independent disassembler makes of each encoding must assemble to the same word, or to one
// that it cannot tell apart. It also picks other aliases than ours, which tests those.
func TestAgainstGoDecoder(t *testing.T) {
	decode := func(word uint32) (string, bool) {
		inst, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, word))
		return arm64asm.GNUSyntax(inst), err == nil
	}
	decoded := 0
	for _, in := range instances(t) {
		needs, _ := Needs(&in)
		line, ok := decode(encoded(&in))
		if needs&^(Base|CRC|Crypto) != 0 || TraitsOf(in.Op)&Orders != 0 && TraitsOf(in.Op)&(Loads|Stores) == 0 || in.Op == DC {
			continue // it knows only Armv8.0, and few of its system operations
		}
		line = strings.NewReplacer(".+0x", "0x").Replace(line)
		var word uint32
		_, err := fmt.Sscanf(assembled(line, everything)+"\n", "%x\n", &word)
		again, _ := decode(word)
		if want, _ := decode(encoded(&in)); !ok || err != nil || again != want {
			t.Errorf("%s is decoded as %q, which gives %s", text(&in), line, assembled(line, everything))
		}
		decoded++
	}
	if decoded < 2000**samplesPerForm {
		t.Errorf("only %d instructions were decoded", decoded)
	}
}

var commentPattern = regexp.MustCompile(`\s*(//|;).*`)

// LLVM's own spelling of each encoding, in the standard syntax and in Apple's, must assemble to that encoding.
func TestAgainstLLVMDisassembler(t *testing.T) {
	for variant, features := range []Features{everything, Base | Crypto} { // it garbles later extensions in Apple's
		var bytes strings.Builder
		var words []uint32
		for _, in := range instances(t) {
			needs, _ := Needs(&in)
			isScalarMove := (in.Op == DUP || in.Op == MOV) && Shape(in.Operands[0].Detail) <= RegD // which loses its size
			if TraitsOf(in.Op)&Orders == 0 && needs&^features == 0 && (variant == 0 || !isScalarMove) {
				word := encoded(&in)
				words = append(words, word)
				fmt.Fprintln(&bytes, uint8(word), uint8(word>>8), uint8(word>>16), uint8(word>>24))
			}
		}
		command := exec.Command(testenv.Tool(t, "llvm-mc"), "-triple=aarch64", "-mattr=+v8.6a,+cssc,+fp16fml,+sha3,+sm4,+aes,+mte",
			"--disassemble", fmt.Sprint("-output-asm-variant=", variant))
		command.Stdin = strings.NewReader(bytes.String())
		out, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(strings.TrimSpace(commentPattern.ReplaceAllString(string(out), "")), "\n")
		if len(lines) != len(words) {
			t.Fatalf("llvm-mc decoded %d of %d instructions", len(lines), len(words))
		}
		for i, word := range words {
			if got, want := assembled(lines[i], everything), fmt.Sprintf("%08x", word); got != want {
				t.Errorf("%s: got %s, want %s", lines[i], got, want)
			}
		}
	}
}

func TestSpellings(t *testing.T) {
	lines := []string{
		"ADD X0, X1, 4096", "add x0, x1, #-1", "cmp w0, #-4095", "adds x0, sp, x1, lsl #2", "add x0, x1, w2, sxtw 3", "mov w0, #0xffffffff",
		"mov x0, #(1 << 12) | 0", "bic w0, w1, #7", "and w0, w1, #~3", "mov fp, lr", "beq #8", "b.cs #-4", "cset w0, CC", "ret x30",
		"ldr x0, [x1, #-8]", "ldr w0, [x1, #3]", "ldrb w0, [x1, x2, lsl #0]", "ldxr x0, [sp, #0]", "prfm pldl1keep, [x0, #8]", "ldraa x0, [x1]!",
		"ldr x0, =0x10000", "mov v0.2d, v1.2d", "mov v0.2s, v1.2s", "fmov d0, #0.0", "fmov s0, #0", "fmov d0, #1",
		"fmov d0, #0x70", "fmov s0, #0x80", "fmov v0.2d, #-2.5e0", "fcmeq v0.4s, v1.4s, #0", "movi d0, #0000000000000000",
		"ld1 {v0.16b-v3.16b}, [x0], #64", "ld2 {v31.s, v0.s}[1], [x0], x1", "tbl v0.16b, {v30.16b-v1.16b}, v2.16b",
		"sxtw x0, x1", "uxtb x0, w1", "uxtw x0, w1", "mrs x0, s3_3_c2_c4_0", "mrs x0, RnDr", "msr pan, #1", "msr pan, x0", "msr daifset, #2",
		"dc zva, x0", "dmb #11", "bti c", "hint 34", "psb csync", "sys #0, c7, c5, #0", "movz x0, #1, lsl #32",
	}
	for i, want := range assembleWithLLVM(t, lines) {
		if got := assembled(lines[i], everything); got != want {
			t.Errorf("%s: got %s, want %s", lines[i], got, want)
		}
	}
}

func TestDirectivesAndFixups(t *testing.T) {
	for text, want := range map[string]string{
		"adrp x0, f+4; add x0, x0, #:lo12:f+4":        "90000000 91000000 6:f+4 7::lo12:f+4",
		"ldr q0, [x0, :lo12:f]; bl f; b f":            "3dc00000 94000000 14000000 12::lo12:f 0:f 1:f",
		"add x0, x0, #:tprel_hi12:f, lsl #12":         "91400000 7::tprel_hi12:f",
		"movk x0, #:abs_g2_nc:f; tbz x0, #33, f":      "f2c00000 b6080000 13::abs_g2_nc:f 3:f",
		".tlsdesccall f; blr x1":                      "d63f0020 14:f",
		".inst 0xd503201f, 1":                         "d503201f 00000001",
		"a .req x3; v .req v2; dup v.2d, a":           "4e080c62",
		".arch_extension lse; ldadd w0, w1, [x2]":     "b8200041",
		".arch armv8.1-a+crypto; aese v0.16b, v0.16b": "4e284800",
		".cpu cortex-a53; crc32b w0, w0, w0":          "1ac04000",
		"mov v0.4s[1], w2":                            "4e0c1c40",

		"ldadd w0, w1, [x2]":                     "needs the lse feature",
		".arch_extension nofp; mov v0.8b, v0.8b": "needs the neon feature",
		".arch armv7-a":                          "unknown architecture",
		"ptrue p0.b":                             "unknown instruction 'ptrue'",
		"add x0, x1, #4097":                      "no form of add",
		"ldr w0, [x0, :got_lo12:f]":              "no form of ldr",
		"ldr x0, [x1, w2]":                       "an index must be",
		"ldr x0, [w1]":                           "the base of an address",
		"ld1 {v0.8b, v2.8b}, [x0]":               "consecutive",
		"mov v0.s[4], w0":                        "no form of mov",
		"mov v0.s, w0":                           "the index of a lane",
		"add v0, v1, v2":                         "no form of add",
		"add.4s x0, x1, x2":                      "no form of add",
		"add x0, x0, x0, x0, x0, x0":             "too many operands",
	} {
		if got := assembled(text, Base); got != want && (want[0] >= '0' && want[0] <= '9' || !strings.Contains(got, want)) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
