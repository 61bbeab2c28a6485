source_filename = "dir\\modern \22one\22.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-p3:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm ".globl marker"

%0 = type { half, bfloat }
%hidden = type opaque
%"odd name" = type <{ i8, [2 x %pair] }>
%pair = type { i32, ptr }

$group = comdat any

$shared = comdat largest

@text = private unnamed_addr constant [5 x i8] c"a\0A\\\22\00", align 1
@pair = dso_local global %pair { i32 -7, ptr @later }, section ".data.pairs", comdat($group), align 16
@shared = weak_odr hidden global <2 x i16> <i16 1, i16 poison>, comdat
@0 = internal thread_local(initialexec) addrspace(3) global i128 -170141183460469231731687303715884105728
@floats = constant { float, double, x86_fp80, fp128, %0 } { float 0x7FF4000000000000, double 1.500000e+00, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000, %0 { half 0xH3C00, bfloat 0xR3F80 } }
@distance = global i32 trunc (i64 sub (i64 ptrtoint (ptr @later to i64), i64 ptrtoint (ptr @distance to i64)) to i32)
@field = global ptr getelementptr inbounds nuw (i8, ptr @pair, i64 8)
@table = constant [1 x ptr] [ptr blockaddress(@control, %again)]
@later = extern_weak global %hidden

@other = alias %pair, ptr @pair

@chosen = ifunc void (), ptr @resolver

define ptr @resolver() {
  ret ptr null
}

; Function Attrs: nounwind memory(argmem: read) alignstack=16
define internal fastcc noundef range(i32 0, 9) i32 @arithmetic(i32 signext %x, <4 x float> %v, ptr byval(%pair) align 8 captures(none) %0) unnamed_addr #0 align 32 {
  %2 = add nuw nsw i32 %x, 1
  %3 = or disjoint i32 %2, -8
  %"two words" = icmp samesign ult i32 %3, 7
  %4 = zext nneg i32 %3 to i100
  %5 = fmul nnan contract <4 x float> %v, splat (float 2.000000e+00)
  %6 = shufflevector <4 x float> %5, <4 x float> poison, <2 x i32> <i32 3, i32 poison>
  %7 = extractelement <2 x float> %6, i64 0
  %8 = select fast i1 %"two words", float %7, float -0.000000e+00
  %9 = getelementptr nusw %"odd name", ptr %0, i64 0, i32 1, i100 %4
  %10 = insertvalue %pair undef, i32 %3, 0
  %11 = extractvalue %pair %10, 0
  %12 = tail call i32 @llvm.ctlz.i32(i32 %11, i1 true)
  %13 = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %12, i32 1)
  %14 = call i8 @llvm.scmp.i8.i32(i32 %12, i32 1)
  %15 = freeze i32 %12
  ret i32 %15
}

define void @memory(ptr %p, i64 %n, ...) {
entry:
  %slot = alloca %pair, i64 %n, align 8
  %x = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4
  store i32 %x, ptr %slot, align 4, !nontemporal !3
  %old = atomicrmw umax ptr %p, i32 %x seq_cst, align 4
  %swap = cmpxchg weak ptr %p, i32 %x, i32 %old acq_rel monotonic, align 4
  fence syncscope("singlethread") release
  %next = va_arg ptr %p, double
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr %slot, i64 %n, i1 false) #1 [ "tag"(i32 %x), "none"() ]
  %y = call i32 asm sideeffect "mov $1, $0", "=r,r,~{memory}"(i32 %x)
  musttail call void (ptr, i64, ...) @memory(ptr %p, i64 %n, ...)
  ret void
}

define i32 @control(i32 %x, ptr %target) personality ptr @resolver {
entry:
  switch i32 %x, label %again [
    i32 1, label %done
    i32 2, label %done
  ], !prof !4

again:                                            ; preds = %again, %entry
  %i = phi i32 [ 0, %entry ], [ %next, %again ]
  %next = add i32 %i, 1
  indirectbr ptr %target, [label %again, label %try]

try:                                              ; preds = %again
  %r = invoke i32 @control(i32 %i, ptr null)
          to label %done unwind label %pad

pad:                                              ; preds = %try
  %e = landingpad { ptr, i32 }
          cleanup
          catch ptr @text
          filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %e

done:                                             ; preds = %entry, %try, %entry
  %result = phi i32 [ 1, %entry ], [ %r, %try ], [ 1, %entry ]
  ret i32 %result
}

define void @funclets() personality ptr @resolver {
entry:
  callbr void asm "", "!i"()
          to label %try [label %done]

try:                                              ; preds = %entry
  invoke void @funclets()
          to label %done unwind label %dispatch

dispatch:                                         ; preds = %try
  %s = catchswitch within none [label %handler] unwind label %cleanup

handler:                                          ; preds = %dispatch
  %c = catchpad within %s [ptr null, i32 64]
  catchret from %c to label %done

cleanup:                                          ; preds = %dispatch
  %k = cleanuppad within none []
  cleanupret from %k unwind to caller

done:                                             ; preds = %handler, %try, %entry
  unreachable
}

define void @debugged(i32 %x) !dbg !5 {
    #dbg_value(!DIArgList(i32 %x, i32 %y), !8, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !9)
  %y = add i32 %x, 1, !dbg !9
  ret void, !dbg !10
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.ctlz.i32(i32, i1 immarg) #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32) #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare range(i8 -1, 2) i8 @llvm.scmp.i8.i32(i32, i32) #3

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #4

attributes #0 = { nounwind memory(argmem: read) alignstack=16 "frame-pointer"="all" "key" }
attributes #1 = { cold }
attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "a;b}.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1}
!4 = !{!"branch_weights", i32 5, i32 0, i32 7}
!5 = distinct !DISubprogram(name: "debugged", scope: null, file: !1, type: !6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!6 = !DISubroutineType(types: !7)
!7 = !{null}
!8 = !DILocalVariable(name: "x", scope: !5)
!9 = !DILocation(line: 8, column: 3, scope: !5)
!10 = !DILocation(line: 9, scope: !5)
