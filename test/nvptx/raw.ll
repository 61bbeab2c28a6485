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

; A parameter that is written at constant offsets needs no memory.
; CHECK-LABEL: changes_parameter(
; CHECK-NOT: local
; CHECK: ld.param.b64 {{.*}}[changes_parameter_param_0+8]
; CHECK-NOT: local
; CHECK: ret;
define i64 @changes_parameter(ptr byval({ i64, i16 }) align 8 %p, i1 %c) noinline {
  br i1 %c, label %change, label %done
change:
  store volatile i8 0, ptr null
  store i64 7, ptr %p
  br label %done
done:
  %first = load i64, ptr %p
  %place = getelementptr i8, ptr %p, i64 8
  %padded = load i64, ptr %place
  %sum = add i64 %first, %padded
  ret i64 %sum
}

; CHECK-LABEL: exchange(
; CHECK-DAG: min.s32
; CHECK-DAG: max.s32
define void @exchange(i32 %x, i32 %y, ptr %low, ptr %high) {
  %swapped = icmp sgt i32 %x, %y
  %less = select i1 %swapped, i32 %y, i32 %x
  %more = select i1 %swapped, i32 %x, i32 %y
  store i32 %less, ptr %low
  store i32 %more, ptr %high
  ret void
}

; An even index cannot wrap when one is added, nor can that of a thread when one is taken away.
; CHECK-LABEL: neighbours(
; CHECK: [[[BASE:%rd[0-9]+]]],
; CHECK: [[[BASE]]+4],
; CHECK: [[[OWN:%rd[0-9]+]]],
; CHECK: [[[OWN]]+-4],
define void @neighbours(ptr %a, i32 %i) {
  %even = shl i32 %i, 1
  %next = add i32 %even, 1
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %last = add nsw i32 %tid, -1
  %w0 = zext i32 %even to i64
  %w1 = zext i32 %next to i64
  %w2 = sext i32 %tid to i64
  %w3 = sext i32 %last to i64
  %p0 = getelementptr i32, ptr %a, i64 %w0
  %p1 = getelementptr i32, ptr %a, i64 %w1
  %p2 = getelementptr i32, ptr %a, i64 %w2
  %p3 = getelementptr i32, ptr %a, i64 %w3
  store i32 %even, ptr %p0
  store i32 %next, ptr %p1
  store i32 %last, ptr %p2
  store i32 %last, ptr %p3
  ret void
}
