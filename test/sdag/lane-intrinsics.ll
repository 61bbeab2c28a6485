; Each RUN line prints the lanes that the rarer vector intrinsics give, and a saved rounding mode.
; RUN: llc -mtriple=x86_64-linux-gnu %s -o %t.s && gcc %t.s -lm -o %t && %t | FileCheck %s
; RUN: llc -mtriple=aarch64-linux-gnu %s -o %t.s && aarch64-linux-gnu-gcc -static %t.s -lm -o %t && qemu-aarch64 %t | FileCheck %s

@format = constant [13 x i8] c"%d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define void @show(<4 x i32> %v) noinline {
  %a = extractelement <4 x i32> %v, i32 0
  %b = extractelement <4 x i32> %v, i32 1
  %c = extractelement <4 x i32> %v, i32 2
  %d = extractelement <4 x i32> %v, i32 3
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

define void @lanes(<4 x i32> %x, <4 x i32> %y) noinline {
  ; CHECK: 2 3 4 5
  %left = call <4 x i32> @llvm.vector.splice.left(<4 x i32> %x, <4 x i32> %y, i32 1)
  call void @show(<4 x i32> %left)
  ; CHECK-NEXT: 4 5 6 7
  %right = call <4 x i32> @llvm.vector.splice.right(<4 x i32> %x, <4 x i32> %y, i32 1)
  call void @show(<4 x i32> %right)
  ; CHECK-NEXT: 5 6 7 8
  %three = call <12 x i32> @llvm.vector.interleave3(<4 x i32> %x, <4 x i32> %y, <4 x i32> %x)
  %apart = call { <4 x i32>, <4 x i32>, <4 x i32> } @llvm.vector.deinterleave3(<12 x i32> %three)
  %second = extractvalue { <4 x i32>, <4 x i32>, <4 x i32> } %apart, 1
  call void @show(<4 x i32> %second)
  ; CHECK-NEXT: 1 5 1 2
  %front = call <4 x i32> @llvm.vector.extract(<12 x i32> %three, i64 0)
  call void @show(<4 x i32> %front)
  ; CHECK-NEXT: 54 3 0 0
  %partial = call <4 x i32> @llvm.vector.partial.reduce.add(<4 x i32> splat (i32 2), <12 x i32> %three)
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %partial)
  %small = icmp slt <4 x i32> %x, splat (i32 4)
  %last = call i32 @llvm.experimental.vector.extract.last.active(<4 x i32> %x, <4 x i1> %small, i32 -1)
  %r0 = insertelement <4 x i32> zeroinitializer, i32 %sum, i32 0
  %r1 = insertelement <4 x i32> %r0, i32 %last, i32 1
  call void @show(<4 x i32> %r1)
  ret void
}

define i32 @main() {
  call void @lanes(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x i32> <i32 5, i32 6, i32 7, i32 8>)
  ; CHECK-NEXT: 1 2 0 0
  call void @llvm.set.rounding(i32 2)
  %saved = call i256 @llvm.get.fpenv()
  call void @llvm.reset.fpenv()
  %nearest = call i32 @llvm.get.rounding()
  call void @llvm.set.fpenv(i256 %saved)
  %upward = call i32 @llvm.get.rounding()
  %r0 = insertelement <4 x i32> zeroinitializer, i32 %nearest, i32 0
  %r1 = insertelement <4 x i32> %r0, i32 %upward, i32 1
  call void @show(<4 x i32> %r1)
  ret i32 0
}
