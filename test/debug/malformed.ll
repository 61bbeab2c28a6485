; Metadata that makes no sense loses information, and neither stops the compiler nor hangs it.
; RUN: llc -mtriple=x86_64-linux-gnu -filetype=obj %s -o a.o && llvm-dwarfdump a.o | FileCheck %s

; CHECK: DW_AT_abstract_origin ({{.*}} "f")
; CHECK: DW_AT_abstract_origin ({{.*}} "loop")
; CHECK-NOT: DW_AT_location
; CHECK: DW_AT_abstract_origin ({{.*}} "sound")
; CHECK-NEXT: DW_AT_location
@g = global i32 0, !dbg !1

define i32 @f(i32 %x) !dbg !3 {
    #dbg_value(i32 %x, !6, !DIExpression(DW_OP_plus, DW_OP_plus, DW_OP_stack_value), !5)
    #dbg_value(i32 %x, !6, !DIExpression(DW_OP_LLVM_arg, 7, DW_OP_LLVM_fragment, 99999999999, 0), !5)
    #dbg_value(i32 %x, !6, !DIExpression(DW_OP_constu), !5)
    #dbg_value(i32 %x, !1, !1, !5)
    #dbg_value(i32 %x, !12, !DIExpression(), !5)
    #dbg_label(!6, !5)
  %a = mul i32 %x, %x, !dbg !8
  %b = udiv i32 %a, %x, !dbg !10
  ret i32 %b, !dbg !11
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug, globals: !4, enums: !1, retainedTypes: !4, macros: !16)
!1 = !DIFile(filename: "a.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", scope: !13, file: !1, line: 3, type: !7, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !4)
!4 = !{null, !4, !"text", !14, !15, !18}
!5 = !DILocation(line: 4, scope: !3)
!6 = !DILocalVariable(name: "loop", scope: !3, type: !7)
!7 = distinct !DIDerivedType(tag: DW_TAG_typedef, name: "itself", baseType: !7)
!8 = !DILocation(line: 5, scope: !9)
!9 = distinct !DILexicalBlock(scope: !9, file: !1)
!10 = distinct !DILocation(line: 6, scope: !3, inlinedAt: !10)
!11 = !DILocation(line: 4294967295, scope: !7)
!12 = !DILocalVariable(name: "sound", scope: !3)
!13 = !DINamespace(name: "outer", scope: null)
!14 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "nested", scope: !14, elements: !4, templateParams: !4)
!15 = distinct !DITemplateValueParameter(tag: DW_TAG_GNU_template_parameter_pack, value: !4)
!16 = !{!17}
!17 = distinct !DIMacroFile(file: !1, nodes: !16)
!18 = distinct !DINamespace(name: "round", scope: !18)
