source_filename = "td.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.item = type { i32, i8, [2 x i16], %struct.item* }

@visit.next = internal unnamed_addr constant [2 x i8*] [i8* blockaddress(@visit, %more), i8* blockaddress(@visit, %done)], align 16, !dbg !0
@count = internal thread_local unnamed_addr global i32 0, align 4, !dbg !26

; Function Attrs: nofree norecurse nosync nounwind uwtable
define dso_local i32 @visit(%struct.item* nocapture noundef readonly %item) #0 !dbg !2 {
entry:
  call void @llvm.dbg.value(metadata %struct.item* %item, metadata !29, metadata !DIExpression()), !dbg !42
  call void @llvm.dbg.value(metadata i32 0, metadata !30, metadata !DIExpression()), !dbg !42
  %count.promoted = load i32, i32* @count, align 4, !tbaa !43
  br label %more, !dbg !47

more:                                             ; preds = %entry, %more
  %inc6 = phi i32 [ %count.promoted, %entry ], [ %inc, %more ], !dbg !42
  %item.addr.0 = phi %struct.item* [ %item, %entry ], [ %1, %more ]
  %total.0 = phi i32 [ 0, %entry ], [ %add1, %more ], !dbg !42
  call void @llvm.dbg.value(metadata i32 %total.0, metadata !30, metadata !DIExpression()), !dbg !42
  call void @llvm.dbg.value(metadata %struct.item* %item.addr.0, metadata !29, metadata !DIExpression()), !dbg !42
  call void @llvm.dbg.label(metadata !31), !dbg !48
  %arrayidx = getelementptr inbounds %struct.item, %struct.item* %item.addr.0, i64 0, i32 2, i64 1, !dbg !49
  %0 = load i16, i16* %arrayidx, align 2, !dbg !49, !tbaa !50
  %conv = sext i16 %0 to i32, !dbg !49
  %inc = add nsw i32 %inc6, 1, !dbg !52
  %add = add i32 %total.0, %conv, !dbg !53
  %add1 = add i32 %add, %inc6, !dbg !54
  call void @llvm.dbg.value(metadata i32 %add1, metadata !30, metadata !DIExpression()), !dbg !42
  %next = getelementptr inbounds %struct.item, %struct.item* %item.addr.0, i64 0, i32 3, !dbg !55
  %1 = load %struct.item*, %struct.item** %next, align 8, !dbg !55, !tbaa !56
  call void @llvm.dbg.value(metadata %struct.item* %1, metadata !29, metadata !DIExpression()), !dbg !42
  %tobool.not = icmp eq %struct.item* %1, null, !dbg !59
  %2 = zext i1 %tobool.not to i64
  %arrayidx2 = getelementptr inbounds [2 x i8*], [2 x i8*]* @visit.next, i64 0, i64 %2, !dbg !60
  %3 = load i8*, i8** %arrayidx2, align 8, !dbg !60, !tbaa !61
  indirectbr i8* %3, [label %more, label %done]

done:                                             ; preds = %more
  store i32 %inc, i32* @count, align 4, !dbg !52, !tbaa !43
  call void @llvm.dbg.label(metadata !32), !dbg !62
  ret i32 %add1, !dbg !63
}

; Function Attrs: mustprogress nofree nosync nounwind readnone speculatable willreturn
declare void @llvm.dbg.label(metadata) #1

; Function Attrs: nofree nosync nounwind readnone speculatable willreturn
declare void @llvm.dbg.value(metadata, metadata, metadata) #2

attributes #0 = { nofree norecurse nosync nounwind uwtable "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nofree nosync nounwind readnone speculatable willreturn }
attributes #2 = { nofree nosync nounwind readnone speculatable willreturn }

!llvm.dbg.cu = !{!23}
!llvm.module.flags = !{!36, !37, !38, !39, !40, !41}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "next", scope: !2, file: !3, line: 5, type: !33, isLocal: true, isDefinition: true)
!2 = distinct !DISubprogram(name: "visit", scope: !3, file: !3, line: 4, type: !4, scopeLine: 4, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !23, retainedNodes: !28)
!3 = !DIFile(filename: "td.c", directory: "/", checksumkind: CSK_MD5, checksum: "8961054b0d05a45346589a616e4e91b8")
!4 = !DISubroutineType(types: !5)
!5 = !{!6, !7}
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !8, size: 64)
!8 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "item", file: !3, line: 2, size: 192, elements: !9)
!9 = !{!10, !15, !17, !22}
!10 = !DIDerivedType(tag: DW_TAG_member, name: "colour", scope: !8, file: !3, line: 2, baseType: !11, size: 32)
!11 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "colour", file: !3, line: 1, baseType: !6, size: 32, elements: !12)
!12 = !{!13, !14}
!13 = !DIEnumerator(name: "red", value: -1)
!14 = !DIEnumerator(name: "green", value: 7)
!15 = !DIDerivedType(tag: DW_TAG_member, name: "flag", scope: !8, file: !3, line: 2, baseType: !16, size: 1, offset: 32, flags: DIFlagBitField, extraData: i64 32)
!16 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!17 = !DIDerivedType(tag: DW_TAG_member, name: "sizes", scope: !8, file: !3, line: 2, baseType: !18, size: 32, offset: 48)
!18 = !DICompositeType(tag: DW_TAG_array_type, baseType: !19, size: 32, elements: !20)
!19 = !DIBasicType(name: "short", size: 16, encoding: DW_ATE_signed)
!20 = !{!21}
!21 = !DISubrange(count: 2)
!22 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !8, file: !3, line: 2, baseType: !7, size: 64, offset: 128)
!23 = distinct !DICompileUnit(language: DW_LANG_C99, file: !3, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, enums: !24, globals: !25, splitDebugInlining: false, nameTableKind: None)
!24 = !{!11}
!25 = !{!0, !26}
!26 = !DIGlobalVariableExpression(var: !27, expr: !DIExpression())
!27 = distinct !DIGlobalVariable(name: "count", scope: !23, file: !3, line: 3, type: !6, isLocal: true, isDefinition: true)
!28 = !{!29, !30, !31, !32}
!29 = !DILocalVariable(name: "item", arg: 1, scope: !2, file: !3, line: 4, type: !7)
!30 = !DILocalVariable(name: "total", scope: !2, file: !3, line: 6, type: !6)
!31 = !DILabel(scope: !2, name: "more", file: !3, line: 7)
!32 = !DILabel(scope: !2, name: "done", file: !3, line: 11)
!33 = !DICompositeType(tag: DW_TAG_array_type, baseType: !34, size: 128, elements: !20)
!34 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !35)
!35 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!36 = !{i32 7, !"Dwarf Version", i32 5}
!37 = !{i32 2, !"Debug Info Version", i32 3}
!38 = !{i32 1, !"wchar_size", i32 4}
!39 = !{i32 7, !"PIC Level", i32 2}
!40 = !{i32 7, !"PIE Level", i32 2}
!41 = !{i32 7, !"uwtable", i32 1}
!42 = !DILocation(line: 0, scope: !2)
!43 = !{!44, !44, i64 0}
!44 = !{!"int", !45, i64 0}
!45 = !{!"omnipotent char", !46, i64 0}
!46 = !{!"Simple C/C++ TBAA"}
!47 = !DILocation(line: 6, column: 3, scope: !2)
!48 = !DILocation(line: 7, column: 1, scope: !2)
!49 = !DILocation(line: 8, column: 12, scope: !2)
!50 = !{!51, !51, i64 0}
!51 = !{!"short", !45, i64 0}
!52 = !DILocation(line: 8, column: 34, scope: !2)
!53 = !DILocation(line: 8, column: 27, scope: !2)
!54 = !DILocation(line: 8, column: 9, scope: !2)
!55 = !DILocation(line: 9, column: 16, scope: !2)
!56 = !{!57, !58, i64 16}
!57 = !{!"item", !45, i64 0, !44, i64 4, !45, i64 6, !58, i64 16}
!58 = !{!"any pointer", !45, i64 0}
!59 = !DILocation(line: 10, column: 14, scope: !2)
!60 = !DILocation(line: 10, column: 9, scope: !2)
!61 = !{!58, !58, i64 0}
!62 = !DILocation(line: 11, column: 1, scope: !2)
!63 = !DILocation(line: 12, column: 3, scope: !2)
