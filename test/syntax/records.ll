; Debug records are read in all their forms, and do not change the code.
; RUN: gollc opt -S %s | FileCheck %s
; DEFINE: %{code} = gollc -mtriple=x86_64-linux-gnu | sed '/^.Ldebug/d; /debug_abbrev/,$d'
; RUN: sed '/^ *#dbg_/d' %s | %{code} > %t.without
; RUN: cat %s | %{code} | diff - %t.without

; Each assignment has its store, so the variable is always in its alloca.
; CHECK-LABEL: @stays(
; CHECK-NEXT: %a = alloca i32, align 4{{$}}
; CHECK-NEXT: #dbg_declare(ptr %a, ![[#]], !DIExpression(), ![[#]])
; CHECK-NEXT: store i32 %x, ptr %a, align 4{{$}}
; CHECK-NEXT: call void @use
define void @stays(i32 %x) !dbg !10 {
  %a = alloca i32, !DIAssignID !13
    #dbg_assign(i1 poison, !11, !DIExpression(), !13, ptr %a, !DIExpression(), !12)
  store i32 %x, ptr %a, !DIAssignID !14
    #dbg_assign(i32 %x, !11, !DIExpression(), !14, ptr %a, !DIExpression(), !12)
  call void @use(ptr %a), !dbg !12
  ret void
}

; A store is gone, so the alloca is stale for a while.
; CHECK-LABEL: @strays(
; CHECK-NEXT: alloca
; CHECK-NEXT: #dbg_value(ptr %a, ![[#]], !DIExpression(DW_OP_deref),
; CHECK-NEXT: #dbg_value(i32 %x,
; CHECK-NEXT: #dbg_label(
; CHECK-NEXT: #dbg_value(!DIArgList(i32 %later, i32 7),
; CHECK-NEXT: #dbg_value(ptr poison,
; CHECK-NEXT: %later = add
define i32 @strays(i32 %x) !dbg !20 {
  %a = alloca i32, !DIAssignID !23
    #dbg_assign(i1 poison, !21, !DIExpression(), !23, ptr %a, !DIExpression(), !22)
    #dbg_assign(i32 %x, !21, !DIExpression(), !24, ptr %a, !DIExpression(), !22)
    #dbg_label(!25, !22)
    #dbg_value(!DIArgList(i32 %later, i32 7), !21, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_stack_value), !22)
    #dbg_value(!{}, !21, !DIExpression(), !22)
  %later = add i32 %x, 7, !dbg !22
  ret i32 %later
}

declare void @use(ptr)

!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!10 = distinct !DISubprogram(name: "stays", file: !1, line: 1, unit: !0)
!11 = !DILocalVariable(name: "a", scope: !10)
!12 = !DILocation(line: 2, scope: !10)
!13 = distinct !DIAssignID()
!14 = distinct !DIAssignID()
!20 = distinct !DISubprogram(name: "strays", file: !1, line: 5, unit: !0)
!21 = !DILocalVariable(name: "a", scope: !20)
!22 = !DILocation(line: 6, scope: !20)
!23 = distinct !DIAssignID()
!24 = distinct !DIAssignID()
!25 = !DILabel(scope: !20, name: "here", file: !1, line: 7)
