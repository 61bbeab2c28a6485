; Metadata stays valid when the instructions that it mentions are gone.
; RUN: gollc opt -S -passes=instcombine %s | FileCheck %s

; CHECK-LABEL: define i32 @f(
; CHECK-NEXT: #dbg_value(i32 poison, !1, !DIExpression(), !2)
; CHECK-NEXT: %x = load i32, ptr %p, align 4, !dbg !2, !range !3
; CHECK-NEXT: #dbg_value(i32 %x, !1, !DIExpression(), !2)
; CHECK-NEXT: ret i32 %x
define i32 @f(ptr %p, i32 %y) !dbg !0 {
  %unused = mul i32 %y, %y
    #dbg_value(i32 %unused, !1, !DIExpression(), !2)
  %x = load i32, ptr %p, !range !3, !dbg !2
  %same = add i32 %x, 0
    #dbg_value(i32 %same, !1, !DIExpression(), !2)
  ret i32 %same
}

!0 = distinct !DISubprogram(name: "f")
!1 = !DILocalVariable(name: "square", scope: !0)
!2 = !DILocation(line: 1, scope: !0)
!3 = !{i32 0, i32 10}
