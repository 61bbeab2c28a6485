; Bitcode has one record for a constant that a variable and a function both use. It must outlast the search of the bodies.
; RUN: llvm-as %s -o %t.bc && opt -S %t.bc | FileCheck %s

; CHECK: @labels = global [2 x ptr] [ptr blockaddress(@f, %one), ptr blockaddress(@f, %two)]
@labels = global [2 x ptr] [ptr blockaddress(@f, %one), ptr blockaddress(@f, %two)]

; CHECK: select i1 %c, ptr blockaddress(@f, %one), ptr blockaddress(@f, %two)
define i32 @f(i1 %c) {
  %slot = alloca i32
  %to = select i1 %c, ptr blockaddress(@f, %one), ptr blockaddress(@f, %two)
  indirectbr ptr %to, [label %one, label %two]
one:
  ret i32 1
two:
  ret i32 2
}
