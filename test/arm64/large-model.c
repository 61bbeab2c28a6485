// In the large code model, variables lie beyond the 4 GiB that adrp spans.
// DEFINE: %{ir} = clang --target=aarch64-linux-gnu -O2 -mcmodel=large -fno-pic -S -emit-llvm %s -o -
// DEFINE: %{run} = aarch64-linux-gnu-gcc -no-pie %t.s -Wl,--section-start=.far=0x300000000 -o %t && qemu-aarch64 %t
// RUN: %{ir} | llc -verify-machineinstrs -o %t.s && FileCheck --check-prefix=STATIC %s < %t.s && %{run}
// RUN: %{ir} | sed 's/, section ".far"//' | llc -verify-machineinstrs -mtriple=arm64-apple-macos -o - | FileCheck --check-prefix=DARWIN %s
__attribute__((section(".far"))) volatile long exported[4] = {1, 2, 3, 4};
__attribute__((section(".far"))) static volatile double own = 2;

// STATIC-LABEL: main:
// STATIC:       movz [[R:x[0-9]+]], :abs_g0_nc:
// STATIC:       movk [[R]], :abs_g3:
// STATIC-NOT:   adrp {{.*}}{{own|exported}}
// DARWIN-LABEL: main:
// DARWIN:       adrp {{.*}}_own@GOTPAGE
int main(int one, char **arguments) {
  switch (one) {
  case 1: exported[3] += 10; break;
  case 2: exported[1] = 3; break;
  case 3: own = 7; break;
  case 4: exported[0]--; break;
  case 5: return 9;
  }
  return (long)(own * 10.3) + exported[3] + exported[one] != 36;
}
