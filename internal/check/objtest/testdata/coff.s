# only: windows
# The directives for COFF's sections, symbols and frames.
	.def	first; .scl 2; .type 32; .endef
	.globl	first
first:	.seh_proc first
	.seh_pushframe @code
	pushq	%r12
	.seh_pushreg %r12
	subq	$136, %rsp
	.seh_stackalloc 136
	subq	$0x80000, %rsp
	.seh_stackalloc 0x80000
	leaq	48(%rsp), %rbp
	.seh_setframe %rbp, 48
	movq	%rsi, 8(%rsp)
	.seh_savereg %rsi, 8
	.seh_savereg %rdi, 0x80000
	.seh_savexmm %xmm15, 16
	.seh_savexmm %xmm6, 0x100000
	.seh_endprologue
	.seh_handler routine, @except
	jne	plain
	jmp	local
	call	first
	call	maybe
	call	fallback
	movl	$1, value+4(%rip)
	leaq	value@SECREL32(%rax), %rax
	movl	value@IMGREL(%rax), %eax
	.seh_handlerdata
	.long	7
	.text
	.seh_endproc
plain:	ret
	.def	local; .scl 3; .type 32; .endef
local:	.seh_proc local
	.seh_endprologue
	ret
	.seh_endproc
	.weak	maybe, fallback, other
	.def	fallback; .scl 2; .type 32; .endef
fallback: ret
	.set	other, first

	.section .text$once,"xr",discard,once
	.globl	once
once:	.seh_proc once
	.seh_stackalloc 8
	.seh_endprologue
	ret
	.seh_endproc
	.section .rdata$once,"dr",associative,once
	.quad	once
	.section .a_rather_long_name,"dws"
	.linkonce same_size
	.globl	shared
shared:	.long	1
	.section .notes,"drD"
	.secrel32 value+8
	.data
	.align	8
value:	.rva	first, .Lend
	.long	first-.
	.quad	.Lend+2
.Lend:
	.comm	common, 12, 4
	.lcomm	zeros, 12, 8
	.section .drectve
	.ascii	" -export:first"
