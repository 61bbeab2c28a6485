; A front end that writes SSA gets the whole optimiser, at every level.
; RUN: gollc -O1 %s -o - | FileCheck %s --check-prefixes=ALL,SCALAR
; RUN: gollc -O2 %s -o - | FileCheck %s --check-prefixes=ALL,VECTOR
; RUN: gollc -O3 %s -o - | FileCheck %s --check-prefixes=ALL,VECTOR
; RUN: gollc -Os %s -o - | FileCheck %s --check-prefixes=ALL,SCALAR
; RUN: gollc -Oz %s -o - | FileCheck %s --check-prefixes=ALL,SCALAR
; RUN: sed 's/nounwind/optsize/' %s | gollc -O2 -o - | FileCheck %s --check-prefixes=ALL,SCALAR
; RUN: gollc -rewrite-limit=0 %s -o - | FileCheck %s --check-prefix=CALLS
; RUN: gollc -stats -time-passes -print-after=loop-vectorize %s -o %t.s 2>&1 | FileCheck %s --check-prefix=NAMES
; RUN: gollc -print-after=loop-rotate,indvars -verify-machineinstrs %s -o %t.s 2>&1 | FileCheck %s --check-prefix=LOOPS
; RUN: sed 's/nounwind/noinline/' %s | gollc -remarks=inline -o %t.s 2>&1 | FileCheck %s --check-prefix=REMARK

; What LLVM has optimised is only folded, unless -O3 asks for more.
; RUN: sed 's/nounwind/local_unnamed_addr/' %s | gollc -O2 -o - | FileCheck %s --check-prefix=CALLS
; RUN: sed 's/nounwind/local_unnamed_addr/' %s | gollc -O3 -o - | FileCheck %s --check-prefixes=ALL,VECTOR

; ALL-LABEL: sum:
; ALL-NOT: call
; VECTOR: paddd
; SCALAR-NOT: paddd
; CALLS: call{{.*}} at
; NAMES-DAG: add <8 x i32>
; NAMES-DAG: {{[0-9]}} {{ *}}vectorize-loop
; NAMES-DAG: gvn
; LOOPS: loop-rotate
; LOOPS: icmp slt i64 %next, %n
; LOOPS: indvars
; REMARK: remark: inline: kept: an attribute forbids it
target triple = "x86_64-linux-gnu"

define i32 @at(ptr %items, i64 %i) nounwind {
  %p = getelementptr inbounds i32, ptr %items, i64 %i
  %item = load i32, ptr %p
  ret i32 %item
}

define i32 @sum(ptr %items, i64 %n) nounwind {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %total = phi i32 [ 0, %entry ], [ %more, %body ]
  %goes = icmp slt i64 %i, %n
  br i1 %goes, label %body, label %done
body:
  %item = call i32 @at(ptr %items, i64 %i)
  %more = add i32 %total, %item
  %next = add i64 %i, 1
  br label %test
done:
  ret i32 %total
}
