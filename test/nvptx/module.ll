; RUN: llc < %s | tee %t.ptx | FileCheck %s
; RUN: ptxas -c -arch=sm_90 %t.ptx -o %t.cubin
; RUN: llc < %s -mcpu=sm_90a -mattr=+ptx83 | FileCheck %s --check-prefix=FLAGS
; RUN: llc -mtriple=nvptx64 < /dev/null | FileCheck %s --check-prefix=DEFAULT

; CHECK: .version 8.1
; CHECK-NEXT: .target sm_90{{$}}
; FLAGS: .version 8.3
; FLAGS-NEXT: .target sm_90a
; DEFAULT: .version 6.3
; DEFAULT-NEXT: .target sm_75

target datalayout = "e-p3:32:32"
target triple = "nvptx64-nvidia-cuda"

; CHECK: .func later
; CHECK: .global .align 4 .u32 a_$_b = 1;
; CHECK-NEXT: .visible .global .align 8 .u64 pointers[2] = {generic(a_$_b)+4, later};
; CHECK-NEXT: .global .align 4 .f32 a_$_b$2 = 0f3F800000;
; CHECK-NEXT: .extern .global .align 8 .u64 ping;
; CHECK-NEXT: .visible .global .align 8 .u64 pong = ping;
; CHECK-NEXT: .visible .global .align 8 .u64 ping = pong;
; CHECK-NEXT: .weak .const .align 2 .b8 bytes[8] = {1, 2, 3};
; CHECK-NEXT: .visible .global .align 1 .u8 packed[9] = {7, 0xFF(ping), 0xFF00(ping),
; CHECK-NEXT: .extern .shared .align 16 .b8 dynamic[];
@pointers = global [2 x ptr] [ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(1) @a.b to ptr), i64 4), ptr @later]
@a.b = internal addrspace(1) global i32 1
@"a-b" = internal addrspace(1) global float 1.0
@ping = addrspace(1) global ptr addrspace(1) @pong
@pong = addrspace(1) global ptr addrspace(1) @ping
@bytes = weak addrspace(4) constant [4 x i16] [i16 513, i16 3, i16 0, i16 0]
@packed = addrspace(1) global <{ i8, ptr addrspace(1) }> <{ i8 7, ptr addrspace(1) @ping }>, align 1
@dynamic = external addrspace(3) global [0 x i8], align 16

; CHECK: .visible .entry annotated(
; CHECK-NEXT: .param .u8 annotated_param_0,
; CHECK-NEXT: .param .u64 .ptr .global .align 16 annotated_param_1
; CHECK-NEXT: )
; CHECK-NEXT: .maxntid 1, 32
; CHECK-NEXT: .minnctapersm 2
; CHECK: mov.b32 [[BASE:%r[0-9]+]], dynamic;
; CHECK: st.global.b32 [%rd1], [[BASE]];
define void @annotated(i1 %flag, ptr addrspace(1) align 16 %out) "target-cpu"="sm_90" "target-features"="+ptx81,+sm_90" {
  store ptr addrspace(3) @dynamic, ptr addrspace(1) %out
  ret void
}

; CHECK: .visible .entry attributed()
; CHECK-NEXT: .reqntid 128, 2
; CHECK-NEXT: .explicitcluster
; CHECK-NEXT: .reqnctapercluster 2, 1, 1
; CHECK: .loc [[#FILE:]] 12 3
; CHECK-NEXT: ret;
define ptx_kernel void @attributed() "nvvm.reqntid"="128,2" "nvvm.cluster_dim"="2,1,1" !dbg !4 {
  ret void, !dbg !5
}

define void @later() {
  ret void
}

; CHECK: .alias other, later;
; CHECK: .file [[#FILE]] "/src/kernel.py"
@other = alias void (), ptr @later

!nvvm.annotations = !{!0}
!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!1}
!0 = !{ptr @annotated, !"kernel", i32 1, !"maxntidy", i32 32, !"minctasm", i32 2}
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = distinct !DICompileUnit(language: DW_LANG_C, file: !3, emissionKind: LineTablesOnly)
!3 = !DIFile(filename: "kernel.py", directory: "/src")
!4 = distinct !DISubprogram(name: "attributed", file: !3, line: 10, unit: !2, spFlags: DISPFlagDefinition)
!5 = !DILocation(line: 12, column: 3, scope: !4)
