; PTX numbers its files as the CPUs do, so the layout of the input does not matter.
; RUN: llc < %s -mtriple=nvptx64 -o a.ptx && sed 's/$/\r/' %s | llc -mtriple=nvptx64 | diff - a.ptx
; RUN: FileCheck %s --input-file=a.ptx && ptxas -c a.ptx -o a.o

; CHECK: .loc 1 3 0
; CHECK: .loc 1 4 7
; CHECK-NEXT: st.
; CHECK: .file 1 "/src/a.cu"
define void @f(ptr %p) !dbg !3 {
  store i32 1, ptr %p, !dbg !5
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "a.cu", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 3, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 4, column: 7, scope: !3)
