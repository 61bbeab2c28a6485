; What a front end's own IR leaves unsaid.
; RUN: llc < %s -mtriple=nvptx64 -mcpu=sm_90 | tee %t.ptx | FileCheck %s
; RUN: ptxas -c -arch=sm_90 %t.ptx -o %t.cubin

; A noalias parameter is read through the cache for constants only if nothing might write through it.
; CHECK-LABEL: read_only(
; CHECK: ld.global.nc.b32
; CHECK-COUNT-3: ld.global.b32
define ptx_kernel void @read_only(ptr noalias %read, ptr noalias %written, ptr noalias %leaked, ptr %unknown, i1 %c, i64 %i) {
  %a = load i32, ptr %read
  %b = load i32, ptr %written
  %d = load i32, ptr %leaked
  %e = load i32, ptr %unknown
  %ab = add i32 %a, %b
  %de = add i32 %d, %e
  %sum = mul i32 %ab, %de
  %either = select i1 %c, ptr %written, ptr %unknown
  %place = getelementptr i32, ptr %either, i64 %i
  store i32 %sum, ptr %place
  store volatile ptr %leaked, ptr %unknown
  ret void
}
