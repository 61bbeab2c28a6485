define i32 @twice(i32 %x) {
  %y = mul i32 %x, 2
  ret i32 %y
}

define i32 @zero(i32 %x) {
  %y = sub i32 %x, %x
  ret i32 %y
}
