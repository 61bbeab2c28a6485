; RUN: gollc -mtriple=aarch64-linux-gnu -verify-machineinstrs %s -o - | FileCheck %s

; The same number in lanes of another width is another constant.
; CHECK-LABEL: ones:
; CHECK: movi {{v[0-9]+}}.16b, #1
; CHECK: movi {{v[0-9]+}}.8h, #1
define <8 x i16> @ones(<16 x i8> %x) {
  %bytes = add <16 x i8> %x, splat (i8 1)
  %cast = bitcast <16 x i8> %bytes to <8 x i16>
  %halves = add <8 x i16> %cast, splat (i16 1)
  ret <8 x i16> %halves
}
