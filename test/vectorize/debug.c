// Debug information changes no code, and a variable does not keep its first value while the vector loop runs.
// RUN: clang --target=x86_64-linux-gnu -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.g.ll
// RUN: clang --target=x86_64-linux-gnu -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: llc -O2 %t.g.ll -o - | grep -P '^\t[a-z]' > %t.g.s && llc -O2 %t.ll -o - | grep -P '^\t[a-z]' | diff - %t.g.s
// RUN: opt -O2 -S %t.g.ll | FileCheck %s

// CHECK: #dbg_value(i32 0, ![[#SUM:]]
// CHECK: #dbg_value({{.*}}poison, ![[#SUM]]
// CHECK: load <
int total(const int *a, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += a[i];
  return sum;
}

void nest(float *restrict to, const float *from, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 3; j++) to[i] += from[i + j];
  for (int i = 0; i < n; i++) to[n + i] = 0;
}
