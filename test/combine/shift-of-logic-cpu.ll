; RUN: llc < %s -mtriple=x86_64-linux-gnu | FileCheck %s --check-prefix=X86 --implicit-check-not='{{^ *(shl|lsl |pslld)}}'
; RUN: llc < %s -mtriple=aarch64-linux-gnu | FileCheck %s --check-prefix=A64 --implicit-check-not='{{^ *(shl|lsl |pslld)}}'

; Splats count as constants.
define void @splat(<4 x i32> %x, ptr %out) {
; X86-LABEL: splat:
; X86: pslld $4, {{[^,]+}}
; A64-LABEL: splat:
; A64: shl {{[^,]+}}.4s, {{[^,]+}}.4s, #4
  %l0 = or <4 x i32> %x, splat (i32 3)
  %s0 = shl <4 x i32> %l0, splat (i32 4)
  store volatile <4 x i32> %s0, ptr %out
  %l1 = xor <4 x i32> %x, splat (i32 5)
  %s1 = shl <4 x i32> %l1, splat (i32 4)
  store volatile <4 x i32> %s1, ptr %out
  ret void
}

; Kept, all three: one member is a scaled index.
define void @scaled_index(i64 %x, ptr %out) {
; X86-LABEL: scaled_index:
; X86: shlq $2, {{[^,]+}}
; X86: shlq $2, {{[^,]+}}
; X86: movl $0, ({{[^,]+}},{{[^,]+}},4)
; A64-LABEL: scaled_index:
; A64: lsl {{[^,]+}}, {{[^,]+}}, #2
; A64: lsl {{[^,]+}}, {{[^,]+}}, #2
; A64: str wzr, [{{[^,]+}}, {{[^,]+}}, lsl #2]
  %l0 = xor i64 %x, 3
  %s0 = shl i64 %l0, 2
  store volatile i64 %s0, ptr %out
  %l1 = xor i64 %x, 5
  %s1 = shl i64 %l1, 2
  store volatile i64 %s1, ptr %out
  %l2 = xor i64 %x, 6
  %s2 = shl i64 %l2, 2
  %p2 = getelementptr i8, ptr %out, i64 %s2
  store volatile i32 0, ptr %p2
  ret void
}

; Kept: the index is extended on its way.
define void @extended_index(i32 %x, ptr %out) {
; X86-LABEL: extended_index:
; X86: shll $2, {{[^,]+}}
; X86: shll $2, {{[^,]+}}
; X86: movl $0, ({{[^,]+}},{{[^,]+}})
; A64-LABEL: extended_index:
; A64: lsl {{[^,]+}}, {{[^,]+}}, #2
; A64: lsl {{[^,]+}}, {{[^,]+}}, #2
; A64: str wzr, [{{[^,]+}}, {{[^,]+}}, uxtw]
  %l0 = xor i32 %x, 3
  %s0 = shl i32 %l0, 2
  store volatile i32 %s0, ptr %out
  %l1 = xor i32 %x, 6
  %s1 = shl i32 %l1, 2
  %w1 = zext i32 %s1 to i64
  %p1 = getelementptr i8, ptr %out, i64 %w1
  store volatile i32 0, ptr %p1
  ret void
}

; No address scales by 32.
define void @scale_too_large(i64 %x, ptr %out) {
; X86-LABEL: scale_too_large:
; X86: shlq $5, {{[^,]+}}
; X86: movl $0, ({{[^,]+}},{{[^,]+}})
; X86: movl $0, ({{[^,]+}},{{[^,]+}})
; A64-LABEL: scale_too_large:
; A64: lsl {{[^,]+}}, {{[^,]+}}, #5
; A64: str wzr, [{{[^,]+}}, {{[^,]+}}]
; A64: str wzr, [{{[^,]+}}, {{[^,]+}}]
  %l0 = xor i64 %x, 3
  %s0 = shl i64 %l0, 5
  %p0 = getelementptr i8, ptr %out, i64 %s0
  store volatile i32 0, ptr %p0
  %l1 = xor i64 %x, 6
  %s1 = shl i64 %l1, 5
  %p1 = getelementptr i8, ptr %out, i64 %s1
  store volatile i32 0, ptr %p1
  ret void
}

; x86 scales any access by 8; AArch64 only one of 8 bytes.
define void @scale_of_another_size(i64 %x, ptr %out) {
; X86-LABEL: scale_of_another_size:
; X86: movl $0, ({{[^,]+}},{{[^,]+}},8)
; X86: movl $0, ({{[^,]+}},{{[^,]+}},8)
; A64-LABEL: scale_of_another_size:
; A64: lsl {{[^,]+}}, {{[^,]+}}, #3
; A64: str wzr, [{{[^,]+}}, {{[^,]+}}]
; A64: str wzr, [{{[^,]+}}, {{[^,]+}}]
  %l0 = xor i64 %x, 3
  %s0 = shl i64 %l0, 3
  %p0 = getelementptr i8, ptr %out, i64 %s0
  store volatile i32 0, ptr %p0
  %l1 = xor i64 %x, 6
  %s1 = shl i64 %l1, 3
  %p1 = getelementptr i8, ptr %out, i64 %s1
  store volatile i32 0, ptr %p1
  ret void
}

; AArch64 objects, because a mask of a right shift is one ubfx.
define void @bit_field(i32 %x, ptr %out) {
; X86-LABEL: bit_field:
; X86: shll $4, {{[^,]+}}
; A64-LABEL: bit_field:
; A64: ubfiz {{[^,]+}}, {{[^,]+}}, #4, #4
; A64: ubfiz {{[^,]+}}, {{[^,]+}}, #4, #6
  %high = lshr i32 %x, 9
  %l0 = and i32 %high, 15
  %s0 = shl i32 %l0, 4
  store volatile i32 %s0, ptr %out
  %l1 = and i32 %high, 63
  %s1 = shl i32 %l1, 4
  store volatile i32 %s1, ptr %out
  ret void
}
