; The width is that of the data, also where the same register holds the sum.
; RUN: llc -mtriple=x86_64-linux-gnu -mattr=+crc32 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK: crc32w %{{ax|di}}, %eax
define i32 @same(i32 %x) {
  %low = trunc i32 %x to i16
  %r = call i32 @llvm.x86.sse42.crc32.32.16(i32 %x, i16 %low)
  ret i32 %r
}
