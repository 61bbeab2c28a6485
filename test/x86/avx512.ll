; The shapes of AVX-512's code. Nothing here is run, so the processor does not matter.
; RUN: llc -mtriple=x86_64-linux-gnu -mcpu=x86-64-v4 -verify-machineinstrs %s -o %t.s && FileCheck %s < %t.s

; CHECK-LABEL: second:
; CHECK: vmovaps %zmm1, %zmm0
; CHECK-NEXT: retq
define <16 x i32> @second(<16 x i32> %a, <16 x i32> %b) local_unnamed_addr {
  ret <16 x i32> %b
}

; As in LLVM, the attribute changes the convention.
; CHECK-LABEL: split:
; CHECK-NOT: zmm
; CHECK-DAG: vpaddd %ymm2, %ymm0, %ymm0
; CHECK-DAG: vpaddd %ymm3, %ymm1, %ymm1
define <16 x i32> @split(<16 x i32> %a, <16 x i32> %b) local_unnamed_addr "min-legal-vector-width"="256" {
  %sum = add <16 x i32> %a, %b
  ret <16 x i32> %sum
}

; CHECK-LABEL: preferred:
; CHECK: vpaddd %zmm1, %zmm0, %zmm0
define <16 x i32> @preferred(<16 x i32> %a, <16 x i32> %b) local_unnamed_addr "min-legal-vector-width"="0" "prefer-vector-width"="512" {
  %sum = add <16 x i32> %a, %b
  ret <16 x i32> %sum
}

; A mask passes from lanes of one size to those of another, and joins the instructions on both sides.
; CHECK-LABEL: masked:
; CHECK: vpcmpuq $1, %zmm1, %zmm0, %k1
; CHECK-NEXT: vcmpps {{.*}}, %k1 {%k1}
; CHECK-NEXT: vmulps (%rdi){1to8}, %ymm2, %ymm3 {%k1}
define <8 x float> @masked(<8 x i64> %a, <8 x i64> %b, <8 x float> %x, <8 x float> %y, ptr %p) local_unnamed_addr {
  %below = icmp ult <8 x i64> %a, %b
  %less = fcmp olt <8 x float> %x, %y
  %both = and <8 x i1> %below, %less
  %factor = load float, ptr %p
  %lane = insertelement <8 x float> poison, float %factor, i32 0
  %factors = shufflevector <8 x float> %lane, <8 x float> poison, <8 x i32> zeroinitializer
  %product = fmul <8 x float> %x, %factors
  %r = select <8 x i1> %both, <8 x float> %product, <8 x float> %y
  ret <8 x float> %r
}

; CHECK-LABEL: majority:
; CHECK-NOT: vp
; CHECK: vpternlogq $232,
; CHECK-NOT: vp
; CHECK: retq
define <8 x i64> @majority(<8 x i64> %a, <8 x i64> %b, <8 x i64> %c) local_unnamed_addr {
  %either = or <8 x i64> %a, %b
  %both = and <8 x i64> %a, %b
  %decided = and <8 x i64> %either, %c
  %r = or <8 x i64> %both, %decided
  ret <8 x i64> %r
}

; CHECK-LABEL: any:
; CHECK: vpcmpeqb (%rdi), %zmm0, %k1
; CHECK: kortestq %k1, %k1
define i1 @any(<64 x i8> %a, ptr %p) local_unnamed_addr {
  %b = load <64 x i8>, ptr %p
  %equal = icmp eq <64 x i8> %a, %b
  %bits = bitcast <64 x i1> %equal to i64
  %r = icmp ne i64 %bits, 0
  ret i1 %r
}

; CHECK-LABEL: gathered:
; CHECK: kmovw %esi, %k1
; CHECK: vpgatherdd (%rdi,%zmm0,4), %zmm1 {%k1}
define <16 x i32> @gathered(ptr %p, <16 x i32> %indices, i16 %bits) local_unnamed_addr {
  %wide = sext <16 x i32> %indices to <16 x i64>
  %places = getelementptr i32, ptr %p, <16 x i64> %wide
  %active = bitcast i16 %bits to <16 x i1>
  %r = call <16 x i32> @llvm.masked.gather(<16 x ptr> %places, <16 x i1> %active, <16 x i32> zeroinitializer)
  ret <16 x i32> %r
}

; CHECK-LABEL: narrowed:
; CHECK: vpmovqb %zmm0, %xmm0
; CHECK-NEXT: vzeroupper
define <8 x i8> @narrowed(<8 x i64> %a) local_unnamed_addr {
  %r = trunc <8 x i64> %a to <8 x i8>
  ret <8 x i8> %r
}

; Twenty vectors are alive at once, and none is spilled.
; CHECK-LABEL: crowded:
; CHECK-NOT: rsp
; CHECK: zmm19
; CHECK-NOT: rsp
; CHECK: retq
define void @crowded(ptr %from, ptr %to) local_unnamed_addr {
  %all = load <160 x i64>, ptr %from
  %twice = add <160 x i64> %all, %all
  store <160 x i64> %twice, ptr %to
  ret void
}

; CHECK-LABEL: handler:
; CHECK: vmovups %zmm31,
; CHECK: kmovq %k7,
; CHECK: callq
define void @handler() local_unnamed_addr "no_caller_saved_registers" {
  call void @crowded(ptr null, ptr null)
  ret void
}

; Spill slots are aligned to 16 bytes.
; CHECK-LABEL: cleared_from_slot:
; CHECK-NOT: vmovaps {{.*}}(%rsp), %ymm
; CHECK: vmovups {{.*}}(%rsp), %ymm0
define <8 x i64> @cleared_from_slot(<4 x i64> %x, ptr %f) {
  call void %f()
  %r = shufflevector <4 x i64> %x, <4 x i64> zeroinitializer, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  ret <8 x i64> %r
}
