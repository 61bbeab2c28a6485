; Prints a greeting and a sum:  gollc hello.ll && gcc hello.s -o hello && ./hello

@format = private unnamed_addr constant [28 x i8] c"Hello! 1 + ... + %d is %d.\0A\00"

declare i32 @printf(ptr, ...)

define i32 @sum(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %before = phi i32 [ 0, %entry ], [ %total, %loop ]
  %total = add i32 %before, %i
  %next = add i32 %i, 1
  %more = icmp sle i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %total
}

define i32 @main() {
  %total = call i32 @sum(i32 100)
  call i32 (ptr, ...) @printf(ptr @format, i32 100, i32 %total)
  ret i32 0
}
