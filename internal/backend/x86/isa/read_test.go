package isa

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/mc"
)

// Statements as people write them, which the printer never would.
const (
	inATT = `
MOVQ %RAX, %RBX; mov $-1, %rax; mov $0xffffffff, %eax; movq $0x123456789, %rcx; movabs $1, %rdx; movb $255, (%rax)
addl $0xffffffff, %eax; addw $0xff80, %cx; add $128, %rax; cmp $1, %al; and $-16, %rsp; test (%rax), %ecx; testb $1, %ah
shl %eax; sal $1, %eax; sarq (%rax); shld %ebx, %eax; imul $3, %eax; imul $300, (%rax), %rcx; rcr %cl, %bl
movzx %al, %ecx; movzbl %ah, %eax; movsx %eax, %rcx; movswq (%rax), %rcx; cqo; cdqe
xchg %eax, %eax; xchg %rax, %rax; xchg %ax, %ax; xchg %rbx, %rax; xchgq %rbx, %rsi; xchg (%rax), %ecx; xchgb %al, %ah
setc %al; setnz (%rax); setpe %cl; setnbe %dl; seteb %al; cmovnael %eax, %ecx; cmovl %eax, %ecx; cmovzq (%rax), %rcx
lock addl $0, (%rsp); lock cmpxchgw %cx, %fs:(%rdi); lock xadd %rax, 8(%rdi); lock; rep; rep nop; rep ret; rep bsf %eax, %ecx
rep stosq; repne scasb; repz cmpsb; movsl; rep movsb (%rsi), %es:(%rdi); stosl %eax, (%rdi)
in %dx, %al; inl $0x80, %eax; outb %al, (%dx); int $3; int $0x80; push $1; push (%rax); pop %rbx; pushf; popf; ret $8
call *%rax; callq *8(%rax); jmp *(%rax,%rcx,8); notrack jmp *%rax; call *%fs:16; bts $1, (%rax); nopw 0(%rax,%rax,1); nopl (%rax)
mov %fs:0, %rax; mov %gs:(,%rax,8), %ecx; lea (%rax,%rcx,), %rdx; lea (1+2)*4(%rax), %rcx; mov (%eax,%ecx), %edx; lea 16(%rip), %rax
movd %rax, %xmm0; movd %xmm0, %rax; movd (%rax), %xmm0; movq %xmm1, %xmm0; movq (%rax), %mm0; pmovmskb %xmm0, %rax; pinsrw $1, %rax, %xmm0
cvtsi2sd (%rax), %xmm0; cvtsi2sdq %rax, %xmm0; cvttsd2siq %xmm0, %rax; crc32 %cl, %eax; crc32 %rcx, %rax; blendvps %xmm1, %xmm2
cmpltps %xmm1, %xmm0; cmpunordsd (%rax), %xmm0; vcmpge_oqpd %ymm1, %ymm2, %ymm3; vcmpeqps %zmm1, %zmm2, %k1 {%k2}; vpcmpnleud %zmm1, %zmm2, %k1
pclmulhqlqdq %xmm1, %xmm0; vpclmullqhqdq %zmm1, %zmm2, %zmm0; sha256rnds2 %xmm1, %xmm2; vpcmpeqd %zmm1, %zmm2, %k1; vpcmpltb %xmm1, %xmm2, %k1
vmovaps %xmm8, %xmm0; vmovq %xmm9, %xmm1; vmovss %xmm8, %xmm1, %xmm0; vpaddd %ymm8, %ymm1, %ymm0; {vex3} vpaddd %ymm8, %ymm1, %ymm0
vaddps {rz-sae}, %zmm1, %zmm2, %zmm3{%k1}{z}; vmovdqu8 -64(%rax), %zmm31; vpaddq 8(%rax){1to8}, %zmm1, %zmm2; {vex} vpdpbusd %xmm1, %xmm2, %xmm3
fld %st; fxch; fxch %st(2); fadd %st(1); fadd %st(1), %st; fsub %st, %st(1); fsubp; fdivrp %st, %st(2); fstsw; fnstsw %ax; fucomi; fildq (%rax)
`
	inIntel = `
mov rax, -1; MOV EAX, DWORD PTR [RBX]; mov al, 'a'; add rax, $40; mov eax, (1 shl 4) or 3; mov eax, 1 << 4 + 1; and eax, not 7
mov rax, qword ptr fs:[0x28]; mov rax, fs:0x28; mov eax, [rbx + 4*rcx - 8]; mov eax, [rcx*4 + rbx]; mov eax, 8[rbx][rcx*2]; mov eax, [rax + rsp]
lea eax, [rdi + 2*rdi]; lea rax, [8*rcx]; lea rax, [rsp + 8*3 + 4]; lea rax, [rip + 16]; mov eax, [4096]; mov byte ptr [rax], 1; lea rax, [-8 + rbp]
movzx eax, byte ptr [rax]; movsx rax, word ptr [rax]; movsxd rax, dword ptr [rax]; cqo; shl eax; imul eax, ecx, 3; push qword ptr [rax]; push 1
rep movsb; rep stosd; rep movsb byte ptr es:[rdi], byte ptr [rsi]; movsd xmm0, [rax]; cmpsd xmm0, xmm1, 1; lock cmpxchg16b [rdi]; xchg rbx, r8
call rax; call [rax]; jmp qword ptr [rax + 8]; ret; in al, dx; out 0x80, eax; syscall; fld tbyte ptr [rax]; fld qword ptr [rax]; fsubp st(1), st
vaddps zmm3 {k1} {z}, zmm2, zmm1, {rz-sae}; vpaddq zmm2, zmm1, [rax + 8]{1to8}; vpgatherdd zmm0 {k1}, [rax + 4*zmm1]; vcvtpd2ps xmm0, ymmword ptr [rax]
`
)

func TestHandwrittenStatementsAreReadAsLLVMDoes(t *testing.T) {
	for header, text := range map[string]string{".att_syntax": inATT, ".intel_syntax noprefix": inIntel} {
		statements := strings.Split(strings.ReplaceAll(strings.TrimSpace(text), "\n", ";"), ";")
		// LLVM lists some prefixes on their own, so a halt after each statement tells where it ends.
		theirs := assembledByLLVM(t, []byte(header+"\n"+strings.ReplaceAll(strings.Join(statements, "\nhlt\n"), "$40", "40")+"\nhlt"))
		for _, statement := range statements {
			end := slices.IndexFunc(theirs, func(encoding []byte) bool { return string(encoding) == "\xf4" })
			want := slices.Concat(theirs[:end]...)
			theirs = theirs[end+1:]
			if got, err := read(newScope(), header+"\n"+statement, false); err != nil || !bytes.Equal(got.Bytes, want) {
				t.Errorf("%s: got % x, %v; want % x", statement, got.Bytes, err, want)
			}
		}
	}
}

func TestFixups(t *testing.T) {
	for _, test := range []struct {
		text   string
		at     uint32
		kind   mc.FixupKind
		offset int64
	}{
		{"call x", 1, mc.Call32, -4},
		{"jnz x+2", 2, mc.Call32, -2},
		{"jrcxz x", 1, mc.Relative8, -1},
		{"movl $1, x(%rip)", 2, mc.Relative32, -8},
		{"movq x@GOTPCREL(%rip), %rax", 3, mc.LoadRex32, -4},
		{"addq x@GOTPCREL(%rip), %rax", 3, mc.RelaxableRex32, -4},
		{"jmp *x@GOTPCREL(%rip)", 2, mc.Relaxable32, -4},
		{"pushq x@GOTPCREL(%rip)", 2, mc.Relative32, -4},
		{"movl $x, %eax", 1, mc.Data32, 0},
		{"movq $x, %rax", 3, mc.Signed32, 0},
		{"movabsq $x+1, %rax", 2, mc.Data64, 1},
		{"movl x(,%rax,4), %eax", 3, mc.Signed32, 0},
		{".intel_syntax\nlea rax, [rip + x + 8]", 3, mc.Relative32, 4},
		{".intel_syntax\nmov eax, dword ptr x[rip]", 2, mc.Relaxable32, -4},
		{".intel_syntax\nmov eax, offset x", 1, mc.Data32, 0},
		{".intel_syntax\nmov eax, x", 3, mc.Signed32, 0},
		{".intel_syntax\njmp short x", 1, mc.Call32, -4},
		{".intel_syntax\ncall qword ptr [rip + x@GOTPCREL]", 2, mc.Relaxable32, -4},
	} {
		code, err := read(newScope(), test.text, false)
		if err != nil || len(code.Fixups) != 1 {
			t.Errorf("%s: %d fixups, %v", test.text, len(code.Fixups), err)
		} else if got := code.Fixups[0]; got.At != test.at || got.Kind != test.kind || got.Offset != test.offset {
			t.Errorf("%s: got %+v", test.text, got)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for _, test := range [][2]string{
		{"frobnicate %eax", "unknown instruction"},
		{"vadd %eax, %ecx", "unknown instruction"},
		{"addl %rax, %rcx", "no form"},
		{"movb %ah, %sil", "no form"},
		{"movb %ah, (%r8)", "no form"},
		{"movzbq %ah, %rax", "no form"},
		{"addb $256, %al", "no form"},
		{"addq $0x80000000, %rax", "no form"},
		{"shl %bl, %eax", "no form"},
		{"pand %xmm16, %xmm0", "no form"},
		{"vpand %xmm16, %xmm0, %xmm0", "no form"},
		{"vaddps {rn-sae}, %ymm1, %ymm2, %ymm3", "no form"},
		{"vaddps (%rax){1to4}, %zmm2, %zmm3", "no form"},
		{"vmovaps %zmm0, (%rax){%k1}{z}", "no form"},
		{"vpgatherdd (%rax,%zmm1,4), %zmm0", "no form"},
		{"movsb %fs:(%rsi), (%rdi)", "no form"},
		{"jmp 16", "no form"},
		{"incl", "no form"},
		{"add $1, (%rax)", "size of the memory"},
		{".intel_syntax\nmovzx eax, [rax]", "size of the memory"},
		{"mov (%rax,%rsp), %eax", "cannot make an address"},
		{"mov (%rax,%ecx), %eax", "cannot make an address"},
		{"mov (%rax,%rcx,3), %eax", "not by 3"},
		{"mov 0x100000000(%rax), %eax", "32 bits"},
		{"mov %foo, %eax", "expected a register"},
		{"vaddps %zmm1, %zmm2, %zmm3{%k0}", "not a mask"},
		{"add 1, 2, 3, 4, 5", "more than 4 operands"},
		{".intel_syntax\nmov eax, [rax + rbx + rcx]", "at most a base and an index"},
		{".intel_syntax\nmov eax, [rax - rbx]", "only be added or scaled"},
		{".intel_syntax\nmov eax, " + strings.Repeat("(", 1000), "limited to"},
	} {
		if _, err := read(newScope(), test[0], false); err == nil || !strings.Contains(err.Error(), test[1]) {
			t.Errorf("%.40s: got %.100v, want %q", test[0], err, test[1])
		}
	}
}

func TestNopsFillExactly(t *testing.T) {
	for size := range 40 {
		if got := (Set{}).AppendNops(nil, size); len(got) != size {
			t.Errorf("%d bytes of nops, want %d", len(got), size)
		}
	}
}
