; A function goes only if it was used, is used no more, and is of no use to another module.
; RUN: llc < %s -mtriple=x86_64-linux-gnu | FileCheck %s --implicit-check-not=inlined --implicit-check-not=elsewhere: --implicit-check-not=unused_hidden
; RUN: llc < %s -mtriple=x86_64-linux-gnu -O0 | FileCheck %s --check-prefix=O0

; O0: inlined:
define internal i32 @inlined() alwaysinline {
  ret i32 1
}

; CHECK: never_called:
define internal void @never_called() {
  ret void
}

; CHECK: in_table:
define internal i32 @in_table() alwaysinline {
  ret i32 2
}

define available_externally i32 @elsewhere() noinline {
  ret i32 3
}

declare hidden void @unused_hidden()

; CHECK: user:
; CHECK: elsewhere@PLT
define i32 @user() {
  %a = call i32 @inlined()
  %b = call i32 @in_table()
  %c = call i32 @elsewhere()
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  ret i32 %abc
}

@table = global ptr @in_table
