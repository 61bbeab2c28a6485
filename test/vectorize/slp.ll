; RUN: opt -mtriple=x86_64-linux-gnu -passes=slp-vectorizer -S %s | FileCheck %s
; RUN: opt -mtriple=aarch64-linux-gnu -passes=slp-vectorizer -S %s | FileCheck %s

; The operands of one product are swapped, and one result is needed as a scalar too.
; CHECK-LABEL: @stores(
; CHECK: fmul <2 x double>
; CHECK: extractelement
; CHECK: store <2 x double>
define double @stores(ptr noalias %to, ptr %from, double %k) {
  %from1 = getelementptr double, ptr %from, i64 1
  %to1 = getelementptr double, ptr %to, i64 1
  %x = load double, ptr %from
  %kx = fmul double %x, %k
  store double %kx, ptr %to
  %y = load double, ptr %from1
  %ky = fmul double %k, %y
  store double %ky, ptr %to1
  ret double %kx
}

; The first store may change what the second load gives.
; CHECK-LABEL: @may_overlap(
; CHECK-NOT: <2 x
define void @may_overlap(ptr %to, ptr %from) {
  %from1 = getelementptr i64, ptr %from, i64 1
  %to1 = getelementptr i64, ptr %to, i64 1
  %x = load i64, ptr %from
  store i64 %x, ptr %to
  %y = load i64, ptr %from1
  store i64 %y, ptr %to1
  ret void
}

; CHECK-LABEL: @sum(
; CHECK: mul <4 x i16>
; CHECK: @llvm.vector.reduce.add.v4i16
define i16 @sum(ptr %p, i16 %start) {
  %p1 = getelementptr i16, ptr %p, i64 1
  %p2 = getelementptr i16, ptr %p, i64 2
  %p3 = getelementptr i16, ptr %p, i64 3
  %a = load i16, ptr %p
  %b = load i16, ptr %p1
  %c = load i16, ptr %p2
  %d = load i16, ptr %p3
  %aa = mul i16 %a, %a
  %bb = mul i16 %b, %b
  %cc = mul i16 %c, %c
  %dd = mul i16 %d, %d
  %s0 = add i16 %start, %aa
  %s1 = add i16 %s0, %bb
  %s2 = add i16 %s1, %cc
  %s3 = add i16 %s2, %dd
  ret i16 %s3
}

; CHECK-LABEL: @phis(
; CHECK: phi <2 x double>
; CHECK: fdiv <2 x double>
define double @phis(double %k, i32 %n) {
entry:
  br label %loop
loop:
  %x = phi double [ 1.0, %entry ], [ %x1, %loop ]
  %y = phi double [ 2.0, %entry ], [ %y1, %loop ]
  %i = phi i32 [ %n, %entry ], [ %left, %loop ]
  %x1 = fdiv double %k, %x
  %y1 = fdiv double %k, %y
  %left = sub i32 %i, 1
  %more = icmp ne i32 %left, 0
  br i1 %more, label %loop, label %end
end:
  %r = fsub double %x1, %y1
  ret double %r
}
