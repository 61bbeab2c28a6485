// Mach-O output assembles and links, with unwinding tables and a line table.
// REQUIRES: clang-22
// DEFINE: %{arch} = x86_64
// DEFINE: %{build} = clang++ --target=%{arch}-apple-macos13 -g -O1 -S -emit-llvm %s -o a.ll && llc a.ll -filetype=obj -assembler=clang-22
// DEFINE: %{link} = ld64.lld -arch %{arch} -platform_version macos 13.0 13.0 -dylib -undefined dynamic_lookup a.o -o a.dylib
// DEFINE: %{check} = llvm-dwarfdump --verify a.o && llvm-nm -m a.o | FileCheck %s && llvm-objdump --unwind-info a.dylib | grep LSDA
// RUN: %{build} && %{link} && %{check}
// REDEFINE: %{arch} = arm64
// RUN: %{build} && %{link} && %{check}

extern "C" {
int outside(const char *);
// CHECK-DAG: (undefined) weak external _optional
__attribute__((weak_import)) int optional(int);
// CHECK-DAG: (__DATA,__bss) external _zeros
int zeros[100];
// CHECK-DAG: (__DATA,__thread_vars) non-external _counter
thread_local int counter = 3;
// CHECK-DAG: (__DATA,__thread_bss) non-external _blank$tlv$init
thread_local int blank;
// CHECK-DAG: (__DATA,__data) private external _address
__attribute__((visibility("hidden"))) int hidden = outside("constructor") + 1, *address = &hidden;
// CHECK-DAG: (__DATA,__mine) non-external [no dead strip] {{.*}}kept
__attribute__((used, section("__DATA,__mine"))) static int kept = 1;
// CHECK-DAG: (__TEXT,__text) weak external _choose
__attribute__((weak)) double choose(int n, double x) {
  try {
    switch (n) {
    case 0: return outside("a") * 1.25;
    case 1: return optional ? optional(n) : x;
    case 2: return counter++;
    case 3: return blank++;
    case 4: return zeros[hidden];
    }
  } catch (int n) {
    return n;
  }
  return x;
}
}
