; RUN: llc < %s -mtriple=x86_64-linux-gnu | FileCheck %s --check-prefix=X86
; AArch64 and PTX veto the rewrite, for extended-register operands and for mul.wide.
; RUN: llc < %s -mtriple=aarch64-linux-gnu | FileCheck %s --check-prefix=A64
; RUN: llc < %s -mtriple=nvptx64 | FileCheck %s --check-prefix=PTX

; The top bit of the field lands on the top bit of the i32.
define i64 @just_fits(i32 %x, ptr %base) {
; X86-LABEL: just_fits:
; X86: shll $5, {{[^,]+}}
; A64-LABEL: just_fits:
  %narrow = and i32 %x, 134217727
  %wide = zext i32 %narrow to i64
  %shifted = shl i64 %wide, 5
  ret i64 %shifted
}

; A sext of a non-negative value is a zext.
define i64 @sign_extended(i32 %x, ptr %base) {
; X86-LABEL: sign_extended:
; X86: shll $5, {{[^,]+}}
; A64-LABEL: sign_extended:
  %narrow = and i32 %x, 1023
  %wide = sext i32 %narrow to i64
  %shifted = shl i64 %wide, 5
  ret i64 %shifted
}

; Kept: a bit would be lost.
define i64 @one_bit_too_many(i32 %x, ptr %base) {
; X86-LABEL: one_bit_too_many:
; X86: shlq $5, {{[^,]+}}
; A64-LABEL: one_bit_too_many:
  %narrow = and i32 %x, 268435455
  %wide = zext i32 %narrow to i64
  %shifted = shl i64 %wide, 5
  ret i64 %shifted
}

; Kept: the sign is unknown.
define i64 @may_be_negative(i32 %x, ptr %base) {
; X86-LABEL: may_be_negative:
; X86: shlq $5, {{[^,]+}}
; A64-LABEL: may_be_negative:
  %narrow = ashr i32 %x, 20
  %wide = sext i32 %narrow to i64
  %shifted = shl i64 %wide, 5
  ret i64 %shifted
}

; Kept: the amount is too large for an i32.
define i64 @beyond_the_narrow_type(i32 %x, ptr %base) {
; X86-LABEL: beyond_the_narrow_type:
; X86: shlq $32, {{[^,]+}}
; A64-LABEL: beyond_the_narrow_type:
  %narrow = and i32 %x, 1
  %wide = zext i32 %narrow to i64
  %shifted = shl i64 %wide, 32
  ret i64 %shifted
}

; Kept: the shift is free in the address.
define i64 @scaled_index(i32 %x, ptr %base) {
; X86-LABEL: scaled_index:
; X86: movq ({{[^,]+}},{{[^,]+}},8), {{[^,]+}}
; A64-LABEL: scaled_index:
; A64: ldr {{[^,]+}}, [{{[^,]+}}, {{[^,]+}}, uxtw #3]
  %narrow = and i32 %x, 1023
  %wide = zext i32 %narrow to i64
  %shifted = shl i64 %wide, 3
  %p = getelementptr i8, ptr %base, i64 %shifted
  %loaded = load i64, ptr %p
  ret i64 %loaded
}

; The veto lets the add absorb both steps.
define i64 @extended_operand(i32 %x, i64 %base) {
; X86-LABEL: extended_operand:
; X86: shll $4, {{[^,]+}}
; PTX-LABEL: extended_operand(
; PTX: {{mul|mad}}.wide.{{[su]}}32 {{.*}}, 16
; A64-LABEL: extended_operand:
; A64: add {{[^,]+}}, {{[^,]+}}, {{[^,]+}}, uxtw #4
  %narrow = and i32 %x, 1023
  %wide = zext i32 %narrow to i64
  %shifted = shl i64 %wide, 4
  %sum = add i64 %base, %shifted
  ret i64 %sum
}
