; Pairs of floats, accesses of 256 bits, atomics of 128, and fp128.
; RUN: llc < %s -mtriple=nvptx64 -mcpu=sm_100a -mattr=+ptx88 | tee %t.ptx | FileCheck %s --check-prefixes=CHECK,SM100
; RUN: ptxas -c -arch=sm_100a %t.ptx -o %t.cubin
; RUN: sed '/^define.*@dither/,/^}/d' %s | llc -mtriple=nvptx64 -mcpu=sm_90 | tee %t.ptx | FileCheck %s --check-prefixes=CHECK,SM90
; RUN: ptxas -c -arch=sm_90 %t.ptx -o %t.cubin

; CHECK-LABEL: pairs(
; SM100-COUNT-2: fma.rn.f32x2
; SM100-COUNT-2: sub.rn.f32x2
; SM90-COUNT-4: fma.rn.f32 %r
define <4 x float> @pairs(<4 x float> %x, <4 x float> %y) {
  %product = fmul contract <4 x float> %x, %y
  %sum = fadd contract <4 x float> %product, splat (float 1.0)
  %r = fsub <4 x float> %sum, %x
  ret <4 x float> %r
}

; SM100-LABEL: dither(
; SM100: cvt.rs.satfinite.e4m3x4.f32 %r{{[0-9]+}}, {%r{{[0-9]+}}, %r{{[0-9]+}}, %r{{[0-9]+}}, %r{{[0-9]+}}}, %r
define <4 x i8> @dither(<4 x float> %x, i32 %random) {
  %r = call <4 x i8> @llvm.nvvm.f32x4.to.e4m3x4.rs.satfinite(<4 x float> %x, i32 %random)
  ret <4 x i8> %r
}

; Only global memory has the widest accesses.
; CHECK-LABEL: copy(
; SM100: ld.global.v8.b32
; SM90-COUNT-2: ld.global.v4.b32
; CHECK-COUNT-2: st.shared.v4.b32
; SM100: st.global.v4.b64
; SM90-COUNT-2: st.global.v2.b64
define void @copy(ptr addrspace(1) %p, ptr addrspace(3) %q, <4 x double> %y) {
  %x = load <8 x i32>, ptr addrspace(1) %p, align 32
  store <8 x i32> %x, ptr addrspace(3) %q, align 32
  store <4 x double> %y, ptr addrspace(1) %p, align 32
  ret void
}

; CHECK-LABEL: exchange(
; CHECK-NOT: bra
; CHECK: atom.acquire.gpu.exch.b128
; CHECK-NOT: bra
; CHECK: atom.release.sys.exch.b128
; CHECK-NOT: bra
; CHECK: atom.relaxed.sys.cas.b128
define i128 @exchange(ptr %p, i128 %x) {
  %old = atomicrmw xchg ptr %p, i128 %x syncscope("device") acquire
  store atomic i128 %old, ptr %p release, align 16
  %r = load atomic i128, ptr %p monotonic, align 16
  ret i128 %r
}

; CHECK-LABEL: .func (.param .align 16 .b8 func_retval0[16]) quad(
; CHECK: ld.v2.b64
; CHECK: xor.b64 %rd{{[0-9]+}}, %rd{{[0-9]+}}, -9223372036854775808;
; CHECK: st.param.v2.b64 [func_retval0],
define fp128 @quad(ptr %p, i1 %c) {
  %x = load fp128, ptr %p
  %negated = fneg fp128 %x
  %r = select i1 %c, fp128 %negated, fp128 0xL00000000000000003FFF000000000000
  ret fp128 %r
}
