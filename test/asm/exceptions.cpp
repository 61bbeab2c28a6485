// Catches, cleanups, filters and calls with no landing pad, in the same functions.
// REQUIRES: x86_64-linux
// RUN: clang++ -std=c++14 -O1 -S -emit-llvm %s -o a.ll
// RUN: llc a.ll && g++ a.s -o a && ./a | FileCheck %s
// RUN: llc a.ll -O0 -function-sections && clang++ a.s -Wl,--gc-sections -o a && ./a | FileCheck %s
// RUN: llc a.ll -relocation-model=static && g++ -static a.s -o a && ./a | FileCheck %s
// RUN: clang++ --target=aarch64-linux-gnu -std=c++14 -O1 -S -emit-llvm %s -o - | llc -o a.s
// RUN: aarch64-linux-gnu-g++ a.s -o a && qemu-aarch64 a | FileCheck %s
// CHECK:      none 0
// CHECK-NEXT: undo
// CHECK-NEXT: undo
// CHECK-NEXT: int 1
// CHECK-NEXT: undo
// CHECK-NEXT: local 2
// CHECK-NEXT: undo
// CHECK-NEXT: unexpected
// CHECK-NEXT: int 7
// CHECK-NEXT: other
#include <cstdio>
#include <exception>

namespace {
struct Local { int n; };
struct Undo { ~Undo() { puts("undo"); } };
}

__attribute__((noinline)) void fail(int kind) {
  if (kind == 1) throw kind;
  if (kind == 2) throw Local{kind};
  if (kind == 3) throw 3.0;
}

__attribute__((noinline)) void early(int kind) {
  if (kind == 4) throw 'x';
}

__attribute__((noinline)) void filtered(int kind) throw(int, Local) {
  Undo undo;
  fail(kind);
  printf("none %d\n", kind);
}

template <int> __attribute__((noinline)) void attempt(int kind) {
  early(kind);
  try {
    filtered(kind);
  } catch (int n) {
    printf("int %d\n", n);
  } catch (Local &local) {
    printf("local %d\n", local.n);
  }
}

int main() {
  std::set_unexpected([] { puts("unexpected"); throw 7; });
  for (int kind = 0; kind < 5; kind++) {
    try {
      attempt<0>(kind);
    } catch (...) {
      puts("other");
    }
  }
}
