; LLVM 14's forms are printed as LLVM 22's, by either reader.
; RUN: gollc opt -S -parser=native %s | FileCheck %s
; RUN: gollc opt -S -parser=llir %s | FileCheck %s

; CHECK: @bytes = global ptr @table{{$}}
@table = global [2 x i32] zeroinitializer
@bytes = global i8* bitcast ([2 x i32]* @table to i8*)

; CHECK-NOT: p0i8
declare void @llvm.lifetime.start.p0i8(i64, i8* nocapture)
declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i32, i1)
declare <2 x i32> @llvm.masked.load.v2i32.p0v2i32(<2 x i32>*, i32, <2 x i1>, <2 x i32>)
declare i32 @llvm.cttz.i32(i32)
declare void @llvm.dbg.value(metadata, metadata, metadata)

; CHECK-LABEL: define void @intrinsics(ptr captures(none) %p, ptr %v, <2 x i1> %mask)
; CHECK: call void @llvm.lifetime.start.p0(ptr %slot)
; CHECK-NEXT: call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 8, i1 false)
; CHECK-NEXT: call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 8 %v, <2 x i1> %mask, <2 x i32> undef)
; CHECK-NEXT: %zeros = call i32 @llvm.cttz.i32(i32 8, i1 false)
; CHECK-NEXT: #dbg_value(i32 %zeros, !1, !DIExpression(), !2)
; CHECK-NEXT: ret void
define void @intrinsics(i8* nocapture %p, <2 x i32>* %v, <2 x i1> %mask) !dbg !0 {
  %slot = alloca i32
  %start = bitcast i32* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %start)
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %p)
  call void @llvm.memset.p0i8.i64(i8* %p, i8 0, i64 8, i32 4, i1 false)
  %lanes = call <2 x i32> @llvm.masked.load.v2i32.p0v2i32(<2 x i32>* %v, i32 8, <2 x i1> %mask, <2 x i32> undef)
  %zeros = call i32 @llvm.cttz.i32(i32 8)
  call void @llvm.dbg.value(metadata i32 %zeros, metadata !1, metadata !DIExpression()), !dbg !2
  ret void
}

; Expressions that LLVM has dropped become instructions; for a phi, in the block it comes from.
; CHECK-LABEL: define i32 @expressions()
; CHECK: %0 = icmp eq ptr @bytes, null
; CHECK-NEXT: %1 = zext i1 %0 to i32
; CHECK-NEXT: br label %next
; CHECK: phi i32 [ %1, %entry ]
define i32 @expressions() {
entry:
  br label %next
next:
  %x = phi i32 [ zext (i1 icmp eq (i8** @bytes, i8** null) to i32), %entry ]
  ret i32 %x
}

; CHECK: declare void @llvm.lifetime.start.p0(ptr)
!0 = distinct !DISubprogram(name: "intrinsics")
!1 = !DILocalVariable(name: "zeros", scope: !0)
!2 = !DILocation(line: 1, scope: !0)
