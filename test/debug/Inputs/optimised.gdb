define next_stop
  continue
  up-silently
end
define trip
  next_stop
  printf "trip %d sum %d\n", i, sum
end

break stop
run
backtrace
next_stop
info locals
next_stop
printf "spilled: %d %d %d %d %d %d %d %d %d\n", a, b, c, d, e, f, g, h, i
continue
backtrace
set suppress-cli-notifications on
trip
trip
trip
trip
trip
next_stop
info locals
awatch table[3]
continue
printf "counter %d\n", i
