# only: x86_64 linux
# Each relocation, and jumps at the limit of their short form.
start:	call far
	call far@PLT
	call local
	call other
	jmp far
	jne far
	jmp other
	call *far@GOTPCREL(%rip)
	movq far@GOTPCREL(%rip), %rax
	addl far@GOTPCREL(%rip), %eax
	cmpq $0, far@GOTPCREL(%rip)
	movb $1, other(%rip)
	movl $other, %eax
	movq $other, %rax
	leaq _GLOBAL_OFFSET_TABLE_(%rip), %rbx
1:	movabsq $_GLOBAL_OFFSET_TABLE_-1b, %rcx
	movabsq $far@GOT, %rax
	movabsq $other@GOTOFF, %rax
	movabsq $far@PLTOFF, %rax
	leaq tls@TLSGD(%rip), %rdi
	leaq tls@TLSLD(%rip), %rdi
	leaq tls@DTPOFF(%rax), %rax
	movq tls@GOTTPOFF(%rip), %rax
	movl %fs:tls@TPOFF, %eax
local:	jmp 2f
	.skip 127, 0x90
2:	jmp 3f
	.skip 128, 0x90
3:	.skip 126, 0x90
	jz 3b
4:	.skip 124, 0x90
	jz far
	jz 4b
	.p2align 4
named:	loop named
	jmp named
	jmp exported
	.globl exported
exported:
	.byte far, far - .
	.short far, far - .
	.long far@GOTPCREL, far@PLT - ., far@SIZE
	.quad far - ., far@SIZE, tls@DTPOFF, tls@TPOFF
	.section .text.other,"ax"
	nop
other:	ret
