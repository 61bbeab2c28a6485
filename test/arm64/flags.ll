; Arithmetic leaves its flags for a later reader, unless something between them needs the flags too.
; RUN: llc < %s -mtriple=aarch64-linux-gnu -verify-machineinstrs | tee %t.s | FileCheck %s
; RUN: aarch64-linux-gnu-gcc %t.s -lm -o %t && qemu-aarch64 %t | FileCheck %s --check-prefix=OUT

; CHECK-LABEL: wide_sum:
; CHECK:       adds
; CHECK-NEXT:  adcs
; CHECK-NEXT:  adcs
; CHECK-NEXT:  adc x
define i256 @wide_sum(i256 %a, i256 %b) local_unnamed_addr noinline {
  %r = add i256 %a, %b
  ret i256 %r
}

; CHECK-LABEL: wide_difference:
; CHECK:       subs
; CHECK-NEXT:  sbcs
; CHECK-NEXT:  sbcs
; CHECK-NEXT:  sbc x
define i256 @wide_difference(i256 %a, i256 %b) local_unnamed_addr noinline {
  %r = sub i256 %a, %b
  ret i256 %r
}

; CHECK-LABEL: carry_through:
; CHECK:       cmp {{.*}}, #1
; CHECK-NEXT:  adcs
; CHECK-NEXT:  str
; CHECK-NEXT:  cset w0, hs
define i1 @carry_through(ptr %p, i64 %a, i64 %b, i1 %in) local_unnamed_addr noinline {
  %bit = zext i1 %in to i64
  %first = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %a, i64 %b)
  %partial = extractvalue { i64, i1 } %first, 0
  %second = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %partial, i64 %bit)
  %sum = extractvalue { i64, i1 } %second, 0
  store i64 %sum, ptr %p
  %c = extractvalue { i64, i1 } %first, 1
  %d = extractvalue { i64, i1 } %second, 1
  %out = or i1 %c, %d
  ret i1 %out
}

; CHECK-LABEL: disturbed:
; CHECK-NOT:   subs
; CHECK:       ret
define i64 @disturbed(ptr %p, i64 %a, i64 %b) local_unnamed_addr noinline {
  %difference = sub i64 %a, %b
  %odd = icmp ugt i64 %a, 5
  %bit = zext i1 %odd to i64
  store i64 %bit, ptr %p
  %below = icmp slt i64 %a, %b
  %r = select i1 %below, i64 %a, i64 %difference
  ret i64 %r
}

; CHECK-LABEL: old_counter:
; CHECK:       cmp [[I:x[0-9]+]], #{{[0-9]+}}
; CHECK-NEXT:  add [[I]], [[I]], #3
; CHECK-NEXT:  b.l
define void @old_counter(ptr %p) local_unnamed_addr noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr %p
  %next = add i64 %i, 3
  %more = icmp ult i64 %i, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: far_fields:
; CHECK:       add [[NEAR:x[0-9]+]], x0, #25, lsl #12
; CHECK-NEXT:  ldp {{.*}}, [[[NEAR]], #8]
define i32 @far_fields(ptr %p) local_unnamed_addr {
  %first = getelementptr i8, ptr %p, i64 102408
  %second = getelementptr i8, ptr %p, i64 102412
  %a = load i32, ptr %first
  %b = load i32, ptr %second
  %r = add i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: pair_steps:
; CHECK:       ldp {{.*}}, [x0], #16
define { ptr, i64 } @pair_steps(ptr %p) local_unnamed_addr {
  %second = getelementptr i8, ptr %p, i64 8
  %a = load i64, ptr %p
  %b = load i64, ptr %second
  %next = getelementptr i8, ptr %p, i64 16
  %sum = add i64 %a, %b
  %half = insertvalue { ptr, i64 } poison, ptr %next, 0
  %r = insertvalue { ptr, i64 } %half, i64 %sum, 1
  ret { ptr, i64 } %r
}

; CHECK-LABEL: sine:
; CHECK:       b sin
define double @sine(double %x) local_unnamed_addr {
  %r = call double @llvm.sin.f64(double %x)
  ret double %r
}

@format = private constant [21 x i8] c"%lx %lx %lx %lx %ld\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i256 %x, i64 %extra) local_unnamed_addr {
  %limbs = bitcast i256 %x to <4 x i64>
  %a = extractelement <4 x i64> %limbs, i32 3
  %b = extractelement <4 x i64> %limbs, i32 2
  %c = extractelement <4 x i64> %limbs, i32 1
  %d = extractelement <4 x i64> %limbs, i32 0
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, i64 %c, i64 %d, i64 %extra)
  ret void
}

define i32 @main() local_unnamed_addr {
  %p = alloca i64
  ; OUT: 1 0 0 1 1
  %sum = call i256 @wide_sum(i256 u0x0ffffffffffffffffffffffffffffffffffffffffffffffff, i256 2)
  %carry = call i1 @carry_through(ptr %p, i64 -2, i64 1, i1 true)
  %bit = zext i1 %carry to i64
  call void @show(i256 %sum, i64 %bit)
  ; OUT-NEXT: 0 ffffffffffffffff ffffffffffffffff fffffffffffffffe 7
  %difference = call i256 @wide_difference(i256 %sum, i256 3)
  %chosen = call i64 @disturbed(ptr %p, i64 7, i64 9)
  call void @show(i256 %difference, i64 %chosen)
  ; OUT-NEXT: 0 0 0 0 102
  call void @old_counter(ptr %p)
  %last = load i64, ptr %p
  call void @show(i256 0, i64 %last)
  ret i32 0
}
