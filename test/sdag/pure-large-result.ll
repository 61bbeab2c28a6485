; A result too large for registers comes back through memory, even from a function that writes none.
; REQUIRES: x86_64-linux
; RUN: llc -mtriple=x86_64-linux-gnu %s -o %t.s && gcc %t.s -o %t && %t
; RUN: llc -mtriple=x86_64-linux-gnu -O0 %s -o %t.s && gcc %t.s -o %t && %t
; RUN: llc -mtriple=aarch64-linux-gnu %s -o %t.s && aarch64-linux-gnu-gcc %t.s -o %t && qemu-aarch64 %t

define [12 x i64] @last(i64 %x) noinline nounwind willreturn memory(none) {
  %r = insertvalue [12 x i64] zeroinitializer, i64 %x, 11
  ret [12 x i64] %r
}

define i32 @main() {
  %all = call [12 x i64] @last(i64 123456789)
  %x = extractvalue [12 x i64] %all, 11
  %wrong = icmp ne i64 %x, 123456789
  %status = zext i1 %wrong to i32
  ret i32 %status
}
