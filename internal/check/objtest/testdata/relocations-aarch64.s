// only: aarch64 linux
// Each relocation, and the fixups that need none.
start:	bl far
	b far + 8
	b.ne far
	tbz w0, #3, far
	adr x0, far
	ldr x0, far
	adrp x0, local
	add x0, x0, :lo12:local
	ldrb w0, [x0, :lo12:far]
	ldrh w0, [x0, :lo12:far]
	ldr w0, [x0, :lo12:far]
	ldr x0, [x0, :lo12:far]
	ldr q0, [x0, :lo12:far + 16]
	adrp x0, :got:local
	ldr x0, [x0, :got_lo12:local]
	movz x0, #:abs_g3:far
	movk x0, #:abs_g2_nc:far
	movk x0, #:abs_g1_nc:far
	movk x0, #:abs_g0_nc:far
	movz x0, #:abs_g2:far
	movz x0, #:abs_g1:far
	movz x0, #:abs_g0:far
	add x0, x0, :dtprel_hi12:tls
	add x0, x0, :dtprel_lo12_nc:tls
	adrp x0, :gottprel:tls
	ldr x0, [x0, :gottprel_lo12:tls]
	ldr x0, :got:far
	ldr x0, :gottprel:tls
	movz x0, #:tprel_g2:tls
	movn x0, #:tprel_g1:tls
	movz w0, #:tprel_g0:tls
	movn x0, #:abs_g1:far
	movk x0, #:tprel_g1_nc:tls
	movk x0, #:tprel_g0_nc:tls
	add x0, x0, :tprel_hi12:tls
	add x0, x0, :tprel_lo12:tls
	add x0, x0, :tprel_lo12_nc:tls
	ldrb w0, [x0, :tprel_lo12_nc:tls]
	ldrh w0, [x0, :tprel_lo12_nc:tls]
	ldr w0, [x0, :tprel_lo12_nc:tls]
	ldr x0, [x0, :tprel_lo12_nc:tls]
	ldr q0, [x0, :tprel_lo12_nc:tls]
	adrp x0, :tlsdesc:tls
	ldr x1, [x0, :tlsdesc_lo12:tls]
	add x0, x0, :tlsdesc_lo12:tls
	.tlsdesccall tls
	blr x1
local:	bl start
	cbz x0, start
	tbnz x0, #40, 1f
	adr x0, 1f + 1
	ldr w0, 1f
	add x0, x0, #(1f - local)
	ldr x0, =0x123456789
	.inst 0xd503201f
	.ltorg
1:	.short far, far - .
	.long far
	.quad far - .
