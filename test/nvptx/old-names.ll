; Names that LLVM upgrades, and those that stand for the IR's own instructions.
; RUN: llc < %s -mtriple=nvptx64 -mcpu=sm_90 | tee %t.ptx | FileCheck %s
; RUN: ptxas -c -arch=sm_90 %t.ptx -o %t.cubin

; The optimiser sees through them.
; CHECK-LABEL: folded(
; CHECK: st.param.b64 [func_retval0], -1152921504606846976;
define i64 @folded() {
  %a = call i32 @llvm.nvvm.max.i(i32 -7, i32 -9)
  %b = call i32 @llvm.nvvm.abs.i(i32 %a)
  %c = call i32 @llvm.nvvm.brev32(i32 %b)
  %d = call i32 @llvm.nvvm.rotate.b32(i32 %c, i32 31)
  %e = call i32 @llvm.nvvm.popc.i(i32 %d)
  %f = call i64 @llvm.nvvm.swap.lo.hi.b64(i64 15)
  %g = call i64 @llvm.nvvm.rotate.right.b64(i64 %f, i32 %e)
  %h = call i32 @llvm.nvvm.clz.ll(i64 %g)
  %r = call i64 @llvm.nvvm.rotate.b64(i64 %g, i32 %h)
  ret i64 %r
}

; CHECK-LABEL: halves(
; CHECK: max.bf16
; CHECK: cvt.f32.f16
define float @halves(i16 %x, i16 %y) {
  %m = call i16 @llvm.nvvm.fmax.bf16(i16 %x, i16 %y)
  %r = call float @llvm.nvvm.h2f(i16 %m)
  ret float %r
}

; A vote that names no threads is among the active ones.
; CHECK-LABEL: vote(
; CHECK: activemask.b32 [[MASK:%r[0-9]+]];
; CHECK: vote.sync.ballot.b32 %r{{[0-9]+}}, %p1, [[MASK]];
define i32 @vote(i1 %x) {
  %r = call i32 @llvm.nvvm.vote.ballot(i1 %x)
  ret i32 %r
}

; Before clusters had an address space, and copies a choice of group.
; CHECK-LABEL: tensor(
; CHECK: mapa.shared::cluster.u64 [[TO:%rd[0-9]+]],
; CHECK: cp.async.bulk.tensor.1d.shared::cluster.global.tile.mbarrier::complete_tx::bytes.L2::cache_hint {{.}}[[TO]]],
define void @tensor(ptr addrspace(3) %p, ptr %map, i64 %policy) {
  %to = call ptr addrspace(3) @llvm.nvvm.mapa.shared.cluster(ptr addrspace(3) %p, i32 1)
  call void @llvm.nvvm.cp.async.bulk.tensor.g2s.tile.1d(ptr addrspace(3) %to, ptr addrspace(3) %p, ptr %map, i32 0, i16 undef, i64 %policy, i1 false, i1 true)
  ret void
}

; CHECK-LABEL: uniform(
; CHECK: ld.global.nc.v2.b64
define <2 x double> @uniform(ptr %p) {
  call void @llvm.nvvm.compiler.warn.p0(ptr %p)
  %r = call <2 x double> @llvm.nvvm.ldu.global.f.v2f64.p0(ptr %p, i32 16)
  ret <2 x double> %r
}
