; An i1 is 0 or 1 in its register even when it is poison, since a logical `or` may hide that.
; RUN: llc -mtriple=x86_64-linux-gnu %s -o %t.s && gcc %t.s -o %t && %t

define i32 @either(i1 %known, i1 %asks, ptr %p) noinline {
entry:
  br i1 %asks, label %ask, label %done
ask:
  %x = load volatile i32, ptr %p
  %answer = icmp eq i32 %x, 3
  br label %done
done:
  %maybe = phi i1 [ poison, %entry ], [ %answer, %ask ]
  %any = select i1 %known, i1 true, i1 %maybe
  %result = zext i1 %any to i32
  ret i32 %result
}

define i32 @main() {
  call void asm sideeffect "mov $$-1, %eax; mov $$-1, %ecx", "~{eax},~{ecx}"()
  %one = call i32 @either(i1 true, i1 false, ptr null)
  %status = sub i32 %one, 1
  ret i32 %status
}
