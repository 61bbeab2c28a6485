; Symbols that are spelt like registers stay symbols for both assemblers.
; RUN: llc -mtriple=aarch64-linux-gnu %s -o %t.s
; RUN: aarch64-linux-gnu-as %t.s -o %t.o && llvm-objdump -r %t.o | FileCheck %s
; RUN: clang --target=aarch64-linux-gnu -c %t.s -o %t.o && llvm-objdump -r %t.o | FileCheck %s
; CHECK: R_AARCH64_CALL26 v3
; CHECK: R_AARCH64_ADR_GOT_PAGE X1
; CHECK: R_AARCH64_JUMP26 lr

@X1 = global i32 0
declare void @v3()
declare void @lr(ptr)

define void @sp() {
  call void @v3()
  tail call void @lr(ptr @X1)
  ret void
}
