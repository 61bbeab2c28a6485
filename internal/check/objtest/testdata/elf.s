// only: linux
// The directives for ELF's sections and symbols, which are the same on both CPUs.
	.section .notes.of-mine,"aw",%progbits
	.globl one, two
	.hidden one
	.protected two
	.type one, %object
one:	.quad two, two + 8, .Lprivate, undefined, 1f
	.size one, . - one
two:	.long two - one, undefined - ., .Lprivate - .
.Lprivate:
1:	.byte 1, -1, 'a', '\n', 0b101, 017, 0x7f
	.pushsection .rodata.str1.1,"aMS",%progbits,1
.Lstring: .asciz "a\tb\101\x42", "second"
	.popsection
	.balign 16, 0xaa
	.quad .Lstring, .Lstring + 1
	.section .text.grouped,"axG",%progbits,signature,comdat
	.weak weak
	.type weak, STT_FUNC
weak:	nop
	.pushsection .companion,"a?",%progbits
	.short 1
	.popsection
	.p2align 4,,3
	.word 7
	nop
	.p2align 5
	.previous
	.2byte 2
	.section .ordered,"ao",%progbits,weak,unique,3
	.octa 0x0102030405060708090a0b0c0d0e0f10
	.section .tbss
tls:	.zero 8
	.bss
	.skip 100000
	.comm shared, 24, 8
	.local mine
	.comm mine, 4, 4
	.data
	.set constant, (1 << 4) + 3 * 2 | 1
	.set constant, constant + 1
	alias = one + 4
	.set later, 3f - 2f
	.set renamed, undefined
2:	.long constant, later, 7 / 2, -7 % 4, 2 > 1, 1 == 2 || 3, ~0, !5
	.quad alias, renamed, .named + 1
	.pushsection .named,"a"
	.popsection
3:	.float 1.5, -0.1
	.double 1e300
	.fill 3, 2, 0x1234
	.org 2b + 100, 9
	.uleb128 300, 5f - 4f
4:	.sleb128 -300, 4b - 5f
	.space 200, 1
5:	.symver two, two@VERSION_1
	.symver one, one@@@VERSION_2
	.symver old, new@VERSION_0
	.quad old
	.ident "an assembler"
