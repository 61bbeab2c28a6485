// Darwin's output assembles with clang and links with ld64.lld, with a compact unwind entry for a plain frame.
// RUN: clang --target=arm64-apple-macos12 -O2 -S -emit-llvm %s -o - | llc -verify-machineinstrs | tee %t.s | FileCheck %s
// RUN: clang --target=arm64-apple-macos12 -c %t.s -o %t.o && llvm-objdump --unwind-info %t.o | FileCheck %s --check-prefix=UNWIND
// RUN: ld64.lld -arch arm64 -platform_version macos 12 12 -dylib -undefined dynamic_lookup %t.o -o %t.dylib
extern int elsewhere;
int here[4];
__thread int mine;
int use(void *, ...);

// CHECK-LABEL: _saves:
// CHECK:       stp x29, x30,
// UNWIND:      compact encoding: 0x04000001
int saves(int a, int b) { return use(0) * a + b; }

// CHECK-LABEL: _globals:
// CHECK-DAG:   _elsewhere@GOTPAGEOFF]
// CHECK-DAG:   _here@PAGEOFF+8]
// CHECK-DAG:   _mine@TLVPPAGEOFF]
double globals(void) { return (elsewhere + here[2] + mine) * 3.14159; }

// CHECK-LABEL: _guarded:
// CHECK:       ___stack_chk_guard@GOTPAGE
// CHECK:       str x{{[0-9]+}}, [sp]
// CHECK:       bl ___stack_chk_fail
int guarded(long x) {
  char buffer[64];
  return use(buffer, x);
}

// CHECK-LABEL: _table:
// CHECK:       LJTI{{.*}}@PAGE
int table(int x) {
  switch (x) {
  case 0: use(0);
  case 1: use(here);
  case 2: use(&elsewhere);
  case 3: use(here, 1);
  case 4: use(here, 2);
  case 5: use(here, 3);
  case 6: use(here, 4);
  }
  return 0;
}

// CHECK-LABEL: _crowded:
// CHECK-NOT:   {{[wx]18}}
// CHECK:       ret
#define FOUR(F, n) F(n##0) F(n##1) F(n##2) F(n##3)
#define MANY(F) FOUR(F, 1) FOUR(F, 2) FOUR(F, 3) FOUR(F, 4) FOUR(F, 5) FOUR(F, 6) FOUR(F, 7)
#define LOAD(n) long v##n = *p;
#define STORE(n) *p = v##n;
void crowded(volatile long *p) { MANY(LOAD) MANY(STORE) }
