; A mask of one lane cannot choose between scalars.
; RUN: opt < %s -passes=instcombine -S | FileCheck %s

; CHECK:      [[CHOSEN:%.*]] = select <1 x i1> %c, <1 x double>
; CHECK-NEXT: bitcast <1 x double> [[CHOSEN]] to double
define double @f(<1 x i1> %c) {
  %chosen = select <1 x i1> %c, <1 x double> splat (double 2.0), <1 x double> zeroinitializer
  %r = bitcast <1 x double> %chosen to double
  ret double %r
}
