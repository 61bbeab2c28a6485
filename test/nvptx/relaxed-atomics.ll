; Only the flag weakens an atomicrmw, whatever front end the module names, and it weakens nothing else.
; RUN: llc < %s -mtriple=nvptx64 -mcpu=sm_90 | FileCheck %s --check-prefixes=CHECK,KEPT
; RUN: llc < %s -mtriple=nvptx64 -mcpu=sm_90 -nvptx-relaxed-atomics | FileCheck %s --check-prefixes=CHECK,RELAXED --implicit-check-not=fence

define void @f(ptr addrspace(1) %p) {
; KEPT:         fence.sc.sys;
; KEPT-NEXT:    atom.acquire.sys.global.add.u32
; RELAXED:      atom.global.add.u32
  %a = atomicrmw add ptr addrspace(1) %p, i32 1 seq_cst
; KEPT-NEXT:    atom.release.cta.global.or.b32
; RELAXED-NEXT: atom.relaxed.cta.global.or.b32
  %b = atomicrmw or ptr addrspace(1) %p, i32 %a syncscope("block") release
; CHECK-NEXT:   fence.sc.sys;
; CHECK-NEXT:   atom.acquire.sys.global.cas.b32
  %c = cmpxchg ptr addrspace(1) %p, i32 %b, i32 0 seq_cst seq_cst
; CHECK-NEXT:   atom.relaxed.sys.global.xor.b32
  %generic = addrspacecast ptr addrspace(1) %p to ptr
  %d = call i32 @llvm.nvvm.atomic.xor.gen.i.sys.i32.p0(ptr %generic, i32 1)
  ret void
}

!llvm.module.flags = !{!0}
!llvm.ident = !{!1}
!0 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!1 = !{!"clang version 22.1.0"}
