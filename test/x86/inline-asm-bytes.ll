; High bytes as operands, and operands that leave a naked function's arguments alone.
; REQUIRES: x86_64-linux
; RUN: llc -verify-machineinstrs -filetype=obj %s -o %t.o && gcc %t.o -o %t && %t
; RUN: llc -O0 -verify-machineinstrs %s -o %t.s && gcc %t.s -o %t && %t
target triple = "x86_64-pc-linux-gnu"

@table = internal global [2 x i64] [i64 0, i64 1000]

define i64 @naked(i64, i64, i64, i64) naked noinline nounwind {
  call void asm sideeffect "leaq (%rdx,%rcx), %rax; addq $0, %rax; ret", "*m"(ptr elementtype(i64) getelementptr (i64, ptr @table, i64 1))
  unreachable
}

define i32 @divide(i8 %high, i8 %low, i8 %by) noinline {
  %both = call {i8, i8} asm "divb $4", "={al},={ah},{ah},{al},q"(i8 %high, i8 %low, i8 %by)
  %quotient = extractvalue {i8, i8} %both, 0
  %remainder = extractvalue {i8, i8} %both, 1
  %more = call i8 asm "incb $0", "={ch},0"(i8 %remainder)
  %q = zext i8 %quotient to i32
  %r = zext i8 %more to i32
  %hundreds = mul i32 %q, 100
  %result = add i32 %hundreds, %r
  ret i32 %result
}

define i32 @main() {
  %sum = call i64 @naked(i64 1, i64 2, i64 4, i64 8)
  %divided = call i32 @divide(i8 1, i8 3, i8 10)
  %a = icmp ne i64 %sum, 1012
  %b = icmp ne i32 %divided, 2510
  %wrong = or i1 %a, %b
  %status = zext i1 %wrong to i32
  ret i32 %status
}
