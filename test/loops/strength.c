// RUN: clang --target=x86_64-linux-gnu -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | llc -O2 | FileCheck %s --check-prefixes=CHECK,X86
// RUN: clang --target=aarch64-linux-gnu -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | llc -O2 | FileCheck %s --check-prefixes=CHECK,ARM

// CHECK-LABEL: walk:
// ARM: ldrb {{w[0-9]+}}, [{{x[0-9]+}}], #1
// ARM-NOT: add {{x}}
// ARM: ret
unsigned walk(const unsigned char *p, long n) {
  unsigned hash = 0;
  for (long i = 0; i < n; i++) hash = hash * 33 ^ p[i];
  return hash;
}

// CHECK-LABEL: one_counter:
// X86: xorq {{%r.*}}, 800({{%r.*}},{{%r.*}},8)
// X86-NEXT: {{incq|addq}}
// X86-NEXT: jne
void one_counter(long *a, long *b) {
#pragma clang loop unroll(disable) vectorize(disable)
  for (int i = 0; i < 100; i++) a[i] ^= b[i];
}

// CHECK-LABEL: rows:
// CHECK-NOT: {{mul|madd}}
// CHECK: .cfi_endproc
void rows(volatile int *a, long width, long height) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) a[y * width + x] = 0;
}
