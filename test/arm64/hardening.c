// A freestanding program runs with branch-target identification enforced, and stops when its stack is smashed.
// RUN: clang --target=aarch64-linux-gnu -O2 -mbranch-protection=standard -fstack-protector-strong -S -emit-llvm %s -o - \
// RUN:   | llc -verify-machineinstrs | tee %t.s | FileCheck %s
// RUN: aarch64-linux-gnu-gcc -nostdlib -static %t.s -o %t && aarch64-linux-gnu-readelf -n %t | grep 'BTI, PAC'
// RUN: qemu-aarch64 %t
#define KEEP __attribute__((noinline))
long __stack_chk_guard = 0x123456789;
volatile int sum, size = 24;

KEEP static void stop(long status) {
  register long number asm("x8") = 93, argument asm("x0") = status; // exit
  asm volatile("svc #0" : : "r"(number), "r"(argument));
}

void __stack_chk_fail(void) { stop(sum != 18); }

// CHECK-LABEL: leaf:
// CHECK:       hint #34
// CHECK-NOT:   hint
// CHECK:       ret
KEEP void leaf(int n) { sum += n; }
void (*volatile pointer)(int) = leaf;

// CHECK-LABEL: sibling:
// CHECK:       br x16
KEEP void sibling(int n) { pointer(n); }

// CHECK-LABEL: table:
// CHECK:       hint #36
KEEP void table(int n) {
  switch (n) {
  case 0: sum += 1;
  case 1: sum ^= 2;
  case 2: sum += 3;
  case 3: sum ^= 4;
  case 4: sum += 5;
  case 5: sum ^= 6;
  }
}

KEEP void computed(int n) {
  static void *const labels[] = {&&first, &&second};
  goto *labels[n];
first: sum += 1;
second: sum += 2;
}

KEEP void fill(volatile char *p) { for (int i = 0; i < size; i++) p[i] = 0; }

// CHECK-LABEL: smash:
// CHECK:       hint #25
// CHECK-NEXT:  .cfi_negate_ra_state
// CHECK:       bl __stack_chk_fail
// CHECK:       hint #29
KEEP void smash(void) {
  char buffer[16];
  fill(buffer);
}

void _start(void) {
  table(size - 20), computed(size - 23), sibling(13), smash();
  stop(2);
}
