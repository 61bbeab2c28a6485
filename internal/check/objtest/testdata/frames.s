// only: linux
// Call-frame and line directives that the compiler does not write itself.
	.file 1 "/folder/one.s"
	.file 2 "two.s"
	.text
first:	.cfi_startproc
	.loc 1 10 2 prologue_end
	nop
	.cfi_adjust_cfa_offset 32
	.cfi_rel_offset 3, 8
	.cfi_remember_state
	.loc 2 5 0 is_stmt 0 discriminator 300
	.rept 70
	nop
	.endr
	.cfi_def_cfa_register 6
	.cfi_register 1, 2
	.cfi_undefined 4
	.cfi_same_value 5
	.cfi_offset 70, 16
	.loc 2 500 epilogue_begin is_stmt 1
	.rept 300
	nop
	.endr
	.cfi_restore_state
	.cfi_restore 70
	.cfi_escape 0x2e, 0x10
	.loc 1 499
	.p2align 5
	nop
	.cfi_endproc
second:	.cfi_startproc simple
	.cfi_signal_frame
	.cfi_return_column 9
	.cfi_def_cfa 7, 160
	nop
	.cfi_endproc
	.section .text.other,"ax"
third:	.cfi_startproc
	.cfi_personality 0, routine
	.cfi_lsda 3, table
	.loc 1 1
	nop
	.cfi_endproc
