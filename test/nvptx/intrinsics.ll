; The intrinsics whose operands change places. llc must pass the same checks.
; RUN: llc < %s -mtriple=nvptx64 -mcpu=sm_90 -mattr=+ptx87 | tee %t.ptx | FileCheck %s
; RUN: ptxas -c -arch=sm_90 %t.ptx -o %t.cubin
; RUN: llc-22 < %s -mtriple=nvptx64 -mcpu=sm_90 -mattr=+ptx87 | FileCheck %s

; CHECK-LABEL: operands(
; CHECK-DAG: ld.param.b32 [[X:%r[0-9]+]], [operands_param_0];
; CHECK-DAG: ld.param.b32 [[Y:%r[0-9]+]], [operands_param_1];
; CHECK-DAG: shfl.sync.down.b32 [[A:%r[0-9]+]], [[X]], 2, 31, 7;
; CHECK: shfl.sync.idx.b32 [[B:%r[0-9]+]]|[[P:%p[0-9]+]], [[A]], 3, 31, 15;
; CHECK: vote.sync.ballot.b32 [[C:%r[0-9]+]], [[P]], [[B]];
; CHECK: match.any.sync.b32 [[D:%r[0-9]+]], [[C]], 63;
; CHECK: redux.sync.max.u32 [[E:%r[0-9]+]], [[D]], [[Y]];
; CHECK: shf.l.clamp.b32 [[F:%r[0-9]+]], [[Y]], [[E]], [[X]];
; CHECK: cvt.rn.f16x2.f32 [[G:%r[0-9]+]], [[F]], [[X]];
; CHECK: mov.b64 [[H:%rd[0-9]+]], {[[G]], [[Y]]};
define double @operands(i32 %x, i32 %y) {
  %a = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 7, i32 %x, i32 2, i32 31)
  %pair = call { i32, i1 } @llvm.nvvm.shfl.sync.idx.i32p(i32 15, i32 %a, i32 3, i32 31)
  %b = extractvalue { i32, i1 } %pair, 0
  %p = extractvalue { i32, i1 } %pair, 1
  %c = call i32 @llvm.nvvm.vote.ballot.sync(i32 %b, i1 %p)
  %d = call i32 @llvm.nvvm.match.any.sync.i32(i32 63, i32 %c)
  %e = call i32 @llvm.nvvm.redux.sync.umax(i32 %d, i32 %y)
  %f = call i32 @llvm.nvvm.fshl.clamp.i32(i32 %e, i32 %y, i32 %x)
  %high = bitcast i32 %f to float
  %low = bitcast i32 %x to float
  %g = call <2 x half> @llvm.nvvm.ff2f16x2.rn(float %high, float %low)
  %word = bitcast <2 x half> %g to i32
  %h = call double @llvm.nvvm.lohi.i2d(i32 %word, i32 %y)
  ret double %h
}

; CHECK-LABEL: matrices(
; CHECK: ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {[[A0:%r[0-9]+]], [[A1:%r[0-9]+]]}, [%rd{{[0-9]+}}+32];
; CHECK: mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32
; CHECK: {[[A1]], [[A0]]},
; CHECK: {[[A1]]},
; CHECK: cp.async.cg.shared.global [%rd{{[0-9]+}}], [%rd{{[0-9]+}}], 16, 8;
; CHECK: bar.red.popc.u32 %r{{[0-9]+}}, 1, 64, %p{{[0-9]+}};
define float @matrices(ptr addrspace(3) %tile, ptr addrspace(1) %source, float %c, i1 %vote) {
  %row = getelementptr i8, ptr addrspace(3) %tile, i64 32
  %a = call { i32, i32 } @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x2.trans.b16.p3(ptr addrspace(3) %row)
  %a0 = extractvalue { i32, i32 } %a, 0
  %a1 = extractvalue { i32, i32 } %a, 1
  %d = call { float, float, float, float } @llvm.nvvm.mma.m16n8k8.row.col.bf16(i32 %a1, i32 %a0, i32 %a1, float %c, float %c, float %c, float %c)
  %d0 = extractvalue { float, float, float, float } %d, 0
  store volatile float %d0, ptr addrspace(1) %source
  call void @llvm.nvvm.cp.async.cg.shared.global.16.s(ptr addrspace(3) %tile, ptr addrspace(1) %source, i32 8)
  call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.count(i32 1, i32 64, i1 %vote)
  ret float %d0
}
