; RUN: llc < %s -mtriple=x86_64-linux-gnu -remarks=^shift-of -o /dev/null 2>&1 | FileCheck %s --check-prefixes=CHECK,X86
; RUN: llc < %s -mtriple=aarch64-linux-gnu -remarks=^shift-of -o /dev/null 2>&1 | FileCheck %s --check-prefixes=CHECK,A64

define void @lookups(i64 %x, ptr %table) {
  %i = xor i64 %x, 1
; CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: shift-of-logic: kept: the shift folds into an address
  %p = getelementptr i64, ptr %table, i64 %i
  store i64 0, ptr %p
  %j = xor i64 %x, 2
  %q = getelementptr i64, ptr %table, i64 %j
  store i64 1, ptr %q
  ret void
}

define i64 @narrowed(i32 %x) {
  %narrow = lshr i32 %x, 20
  %wide = zext i32 %narrow to i64
; X86: :[[#@LINE+2]]:{{[0-9]+}}: remark: shift-of-extension: fired
; A64: :[[#@LINE+1]]:{{[0-9]+}}: remark: shift-of-extension: kept: the target prefers the wide shift
  %shifted = shl i64 %wide, 5
  ret i64 %shifted
}
