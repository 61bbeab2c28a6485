; Code, with each kind of reference that it makes and each table that describes it.
source_filename = "functions.c"

$shared = comdat any

@counter = internal global i32 0
@elsewhere = external global [4 x i64]
@hidden = external hidden global i16
@maybe = extern_weak global i8
@text = private unnamed_addr constant [6 x i8] c"hello\00"
@local_tls = internal thread_local global i32 1
@zero_tls = thread_local global i64 0
@other_tls = external thread_local global i32
@initial_tls = external thread_local(initialexec) global i32
@typeinfo = external constant ptr
@labels = constant [2 x ptr] [ptr blockaddress(@computed, %left), ptr blockaddress(@computed, %right)]

declare void @use(ptr)
declare void @eager() nonlazybind
declare i32 @__gxx_personality_v0(...)
declare i32 @watch(...)

define internal i32 @near(i32 %x) noinline nounwind uwtable {
  store volatile i32 7, ptr @counter
  ret i32 %x
}

define i32 @neighbour(i32 %x) uwtable !dbg !3 {
  %y = add i32 %x, 1, !dbg !5
  %z = tail call i32 @near(i32 %y), !dbg !6
  ret i32 %z, !dbg !6
}

define linkonce_odr double @shared(double %x, <4 x float> %v, ptr %p) unnamed_addr comdat !dbg !4 {
  %w = fmul <4 x float> %v, <float 1.0, float 2.0, float 3.0, float 5.0>, !dbg !7
  store <4 x float> %w, ptr %p, !dbg !7
  %y = fadd double %x, 1.234567, !dbg !8
  %n = call i32 @near(i32 0), !dbg !8
  ret double %y, !dbg !7
}

define void @addresses() {
  call void @use(ptr getelementptr (i64, ptr @elsewhere, i64 2))
  call void @use(ptr getelementptr (i8, ptr @text, i64 1))
  call void @use(ptr @maybe)
  store volatile i16 3, ptr @hidden
  call void @use(ptr @local_tls)
  call void @use(ptr @zero_tls)
  call void @use(ptr @other_tls)
  call void @use(ptr @initial_tls)
  call void @eager()
  call void @addresses()
  ret void
}

define i32 @choose(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %x, %entry ], [ %a, %one ], [ %b, %two ], [ %c, %three ], [ %d, %four ]
  switch i32 %i, label %done [ i32 1, label %one i32 2, label %two i32 3, label %three i32 4, label %four i32 6, label %one ]
one:
  %a = call i32 @near(i32 1)
  br label %loop
two:
  %b = call i32 @neighbour(i32 2)
  br label %loop
three:
  %c = load volatile i32, ptr @counter
  br label %loop
four:
  %d = load volatile i32, ptr @elsewhere
  br label %loop
done:
  %r = tail call i32 @near(i32 %i)
  ret i32 %r
}

define i32 @computed(ptr %to) {
  indirectbr ptr %to, [label %left, label %right]
left:
  ret i32 1
right:
  ret i32 2
}

define i32 @catches() personality ptr @__gxx_personality_v0 {
  invoke void @use(ptr null) to label %fine unwind label %pad
fine:
  call void @use(ptr @text)
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } cleanup catch ptr @typeinfo catch ptr null filter [1 x ptr] [ptr @typeinfo]
  %selector = extractvalue { ptr, i32 } %e, 1
  ret i32 %selector
}

define void @watched() uwtable personality ptr @watch {
  call void @use(ptr null)
  ret void
}

define void @roomy() prefix i32 99 {
  %buffer = alloca [70000 x i8]
  call void @use(ptr %buffer)
  ret void
}

define i64 @framed(i64 %a, i64 %b, i64 %c, double %d) "frame-pointer"="all" {
  call void @use(ptr null)
  %ab = xor i64 %a, %b
  %abc = mul i64 %ab, %c
  call void @use(ptr null)
  %e = fptosi double %d to i64
  %r = add i64 %abc, %e
  ret i64 %r
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!9, !10}
!llvm.ident = !{!11}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "functions.c", directory: "/source")
!2 = !DIFile(filename: "/usr/include/other.h", directory: "/source")
!3 = distinct !DISubprogram(name: "neighbour", file: !1, line: 3, unit: !0, spFlags: DISPFlagDefinition)
!4 = distinct !DISubprogram(name: "shared", file: !2, line: 300, unit: !0, spFlags: DISPFlagDefinition)
!5 = !DILocation(line: 4, column: 3, scope: !3)
!6 = !DILocation(line: 90, column: 300, scope: !3)
!7 = !DILocation(line: 301, column: 1, scope: !4)
!8 = !DILocation(line: 2, column: 9, scope: !4)
!9 = !{i32 2, !"Debug Info Version", i32 3}
!10 = !{i32 8, !"PIC Level", i32 2}
!11 = !{!"a compiler"}
