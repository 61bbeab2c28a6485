; What each late pass does to a function, as its dump shows it.
; RUN: llc -mtriple=x86_64-linux-gnu -print-after=layout,frame,expand,peephole %s -o %t.s 2>&1 | FileCheck %s
; RUN: FileCheck %s --check-prefix=VECTORS < %t.s

; CHECK: @count after layout
; CHECK: branch.64 if ne after cmp.32 [rdi+8], 0
; CHECK: @count after frame
; CHECK: push.64 rax
; CHECK-NEXT: unwind
; CHECK: @count after expand
; CHECK: add.32 [rdi+8], -1
; CHECK-NEXT: cmp.32 [rdi+8], 0
; CHECK-NEXT: j bb{{[0-9]}} if
; CHECK: @count after peephole
; CHECK: dec.32 [rdi+8]
; CHECK-NOT: cmp
; CHECK: j bb{{[0-9]}} if
define void @count(ptr %object) {
  %field = getelementptr i8, ptr %object, i64 8
  %old = load i32, ptr %field
  %new = add i32 %old, -1
  store i32 %new, ptr %field
  %more = icmp ne i32 %new, 0
  br i1 %more, label %done, label %free
free:
  notail call void @release(ptr %object)
  br label %done
done:
  ret void
}

; VECTORS-LABEL: microsoft:
; VECTORS: movups %xmm6, [[#%d,AT:]](%rsp)
; VECTORS-NEXT: .cfi_offset %xmm6, -48
define win64cc void @microsoft() uwtable {
  call void @release(ptr null)
  ret void
}

declare void @release(ptr)
