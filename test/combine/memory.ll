; RUN: llc < %s -mtriple=x86_64-linux-gnu | FileCheck %s --check-prefix=X86 --implicit-check-not='{{^ *(ldr|str)}}'
; RUN: llc < %s -mtriple=aarch64-linux-gnu | FileCheck %s --check-prefix=A64 --implicit-check-not='{{^ *(ldr|str)}}'

@array = internal global [16 x i32] zeroinitializer

define i64 @signed_byte_of_word(ptr %p) {
; X86-LABEL: signed_byte_of_word:
; X86: movsbq 2({{[^,]+}}), {{[^,]+}}
; A64-LABEL: signed_byte_of_word:
; A64: ldrsb {{[^,]+}}, [{{[^,]+}}, #2]
  %word = load i32, ptr %p
  %high = lshr i32 %word, 16
  %byte = trunc i32 %high to i8
  %r = sext i8 %byte to i64
  ret i64 %r
}

; Kept: a volatile load has a fixed size.
define i32 @volatile_word(ptr %p) {
; X86-LABEL: volatile_word:
; X86: movl ({{[^,]+}}), {{[^,]+}}
; X86: shrl $24, {{[^,]+}}
; A64-LABEL: volatile_word:
; A64: ldr {{[^,]+}}, [{{[^,]+}}]
; A64: lsr {{[^,]+}}, {{[^,]+}}, #24
  %word = load volatile i32, ptr %p
  %r = lshr i32 %word, 24
  ret i32 %r
}

define i32 @big_endian_half(ptr %p) {
; X86-LABEL: big_endian_half:
; X86: movzwl ({{[^,]+}}), {{[^,]+}}
; X86: shrl $16, {{[^,]+}}
; A64-LABEL: big_endian_half:
; A64: ldrh {{[^,]+}}, [{{[^,]+}}]
; A64: rev16
  %q = getelementptr i8, ptr %p, i64 1
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %wa = zext i8 %a to i32
  %wb = zext i8 %b to i32
  %high = shl i32 %wa, 8
  %r = or i32 %high, %wb
  ret i32 %r
}

define void @constant_stores(ptr %p) {
; X86-LABEL: constant_stores:
; X86: movl $513, ({{[^,]+}})
; A64-LABEL: constant_stores:
; A64: str {{[^,]+}}, [{{[^,]+}}]
  %p1 = getelementptr i8, ptr %p, i64 1
  %p2 = getelementptr i8, ptr %p, i64 2
  store i8 1, ptr %p
  store i8 2, ptr %p1
  store i16 0, ptr %p2
  ret void
}

; Kept: the store in between may overlap either.
define void @stores_kept_apart(ptr %p, ptr %q) {
; X86-LABEL: stores_kept_apart:
; X86: movb $1, ({{[^,]+}})
; X86: movb $9, ({{[^,]+}})
; X86: movb $2, 1({{[^,]+}})
; A64-LABEL: stores_kept_apart:
; A64: strb {{[^,]+}}, [{{[^,]+}}]
; A64: strb {{[^,]+}}, [{{[^,]+}}]
; A64: strb {{[^,]+}}, [{{[^,]+}}, #1]
  %p1 = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %p
  store i8 9, ptr %q
  store i8 2, ptr %p1
  ret void
}

define i32 @next_element(ptr %p, i32 %i) {
; X86-LABEL: next_element:
; X86: movl 4({{[^,]+}},{{[^,]+}},4), {{[^,]+}}
; A64-LABEL: next_element:
; A64: add {{[^,]+}}, {{[^,]+}}, {{[^,]+}}, sxtw #2
; A64: ldr {{[^,]+}}, [{{[^,]+}}, #4]
  %next = add nsw i32 %i, 1
  %q = getelementptr i32, ptr %p, i32 %next
  %r = load i32, ptr %q
  ret i32 %r
}

; Kept: without nsw the index may wrap.
define i32 @wrapping_index(ptr %p, i32 %i) {
; X86-LABEL: wrapping_index:
; X86: movl ({{[^,]+}},{{[^,]+}},4), {{[^,]+}}
; A64-LABEL: wrapping_index:
; A64: ldr {{[^,]+}}, [{{[^,]+}}, {{[^,]+}}, sxtw #2]
  %next = add i32 %i, 1
  %q = getelementptr i32, ptr %p, i32 %next
  %r = load i32, ptr %q
  ret i32 %r
}

define i32 @offset_into_global() {
; X86-LABEL: offset_into_global:
; X86: movl array+12(%rip), {{[^,]+}}
; A64-LABEL: offset_into_global:
; A64: ldr {{[^,]+}}, [{{[^,]+}}, :lo12:array+12]
  %q = getelementptr i32, ptr @array, i64 3
  %r = load i32, ptr %q
  ret i32 %r
}

define i64 @index_from_shifts(ptr %p, i64 %i) {
; X86-LABEL: index_from_shifts:
; X86: movq ({{[^,]+}},{{[^,]+}},8), {{[^,]+}}
; A64-LABEL: index_from_shifts:
; A64: ldr {{[^,]+}}, [{{[^,]+}}, {{[^,]+}}, sxtw #3]
  %high = shl i64 %i, 32
  %offset = ashr exact i64 %high, 29
  %q = getelementptr i8, ptr %p, i64 %offset
  %r = load i64, ptr %q
  ret i64 %r
}
