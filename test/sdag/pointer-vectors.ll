; A vector of pointers crosses a call as it is: only short vectors of integers are widened.
; RUN: llc < %s -mtriple=x86_64-linux-gnu | FileCheck %s
; RUN: llc < %s -mtriple=aarch64-linux-gnu | FileCheck %s
; RUN: llc < %s -mtriple=nvptx64 | FileCheck %s

; CHECK: second
; CHECK: ret
define <2 x ptr> @second(<2 x ptr> %a, <2 x ptr> %b) {
  ret <2 x ptr> %b
}
