// Macros, repetition and conditionals.
	.data
	.macro pair first, second=9
	.byte \first, \second
	.endm
	pair 1, 2
	pair 3
	pair second=4, first=5
	pair (1 + 2), 3 * 4
	.macro list name:req, rest:vararg
\name\()_start: .short \rest
	.endm
	list numbers, 1, 2, 3
	.macro count from, to
	.if \from > \to
	.exitm
	.endif
	.byte \from
	count (\from+1), \to
	.endm
	count 1, 5
	.purgem count
	.set n, 0
	.rept 3
	.irp step, 1, 10
	.set n, n + \step
	.long n
	.endr
	.endr
	.irpc digit, 135
	.byte \digit /* a comment
	on two lines */ + 1
	.endr
	.ifdef numbers_start
	.byte 1
	.else
	.error "wrong"
	.endif
	.ifndef n
	.if no such, thing
	.endif
	.elseif n == 33
	.byte 2
	.else
	.byte 3
	.endif
	.ifc a,a
	.ifb
	.ascii "same # // ;" "joined"
	.endif
	.endif
