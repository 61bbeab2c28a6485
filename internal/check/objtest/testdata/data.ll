; Each kind of variable, symbol and section that both formats have.
$pair = comdat any
$unnamed = comdat nodeduplicate

@byte = global i8 1
@aligned = global i32 2, align 64
@zeros = global [5000 x i8] zeroinitializer
@sparse = global { i8, [100000 x i8], i8 } { i8 1, [100000 x i8] zeroinitializer, i8 2 }
@common = common global i64 0, align 16
@local = internal global i64 0
@weak = weak hidden global i16 3
@first = linkonce_odr global i32 4, comdat($pair)
@second = linkonce_odr unnamed_addr constant ptr @first, comdat($pair)
@member = global i8 5, comdat($unnamed)
@string = private unnamed_addr constant [4 x i8] c"abc\00"
@literal = private unnamed_addr constant i64 6
@"odd name" = constant x86_fp80 0xK3FFF8000000000000000
@pointers = constant [6 x ptr] [ptr @string, ptr getelementptr (i8, ptr @string, i64 2), ptr @literal, ptr @local, ptr @outside, ptr @alias]
@relative = constant [3 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr @string to i64), i64 ptrtoint (ptr @relative to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @near to i64), i64 ptrtoint (ptr @relative to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @function to i64), i64 ptrtoint (ptr @relative to i64)) to i32)]
@near = internal constant i8 7
@outside = external global i8
@alias = alias i8, getelementptr (i8, ptr @aligned, i64 1)
@same = alias i8, ptr @byte
@companion = internal global i32 9, comdat($pair), !associated !{ptr @first}
@orphan = global i32 9, !associated !{ptr @outside}
@kept = internal global i32 8
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 200, ptr @start, ptr null }, { i32, ptr, ptr } { i32 65535, ptr @start, ptr @first }]

declare void @function()

define internal void @start() nounwind {
  ret void
}

!llvm.linker.options = !{!0}
!llvm.dependent-libraries = !{!1}
!llvm.module.flags = !{!2}
!2 = !{i32 2, !"SDK Version", [2 x i32] [i32 14, i32 2]}
!llvm.commandline = !{!1}
!0 = !{!"-framework", !"Cocoa"}
!1 = !{!"m"}
