// only: apple
// The directives for Mach-O's sections and symbols.
	.text
	.globl _function
	.private_extern _function
_function:
	nop
	.data_region
	.long 1
	.end_data_region
	.alt_entry _within
_within: nop
	.cstring
Lstring: .asciz "text"
	.section __DATA,__mine,regular,no_dead_strip
	.p2align 3
	.globl _first
	.weak_definition _first
_first:	.quad _function + 4, Lstring + 1, Linside, _undefined
Linside: .long Linside - _first, _second - _first
	.no_dead_strip _second
_second: .quad _function - _second + 3
	.weak_reference _undefined
	.zerofill __DATA,__bss,_zeros,100,4
	.tbss _thread, 8, 3
	.comm _shared, 16, 3
	.linker_option "-lz"
	.macro twice
	.byte $0, $1
	.endmacro
	twice 1 + 2, 4 | 1 + 2
