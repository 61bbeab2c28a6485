// The intrinsics for transactions, waiting and the processor's own registers. Few machines can run them.
// RUN: clang -O2 -march=sapphirerapids -mrtm -mshstk -S -emit-llvm %s -o %t.ll
// RUN: llc -verify-machineinstrs %t.ll -o - | FileCheck %s
// RUN: llc -O0 -verify-machineinstrs -filetype=obj %t.ll -o %t.o
#include <x86intrin.h>

// CHECK-LABEL: transaction:
// CHECK:      movl $-1, %eax
// CHECK-NEXT: xbegin [[RESUME:.*]]
// CHECK-NEXT: [[RESUME]]:
// CHECK-NEXT: cmpl $-1, %eax
// CHECK-DAG:  xabort $7
// CHECK-DAG:  xend
unsigned transaction(int *lock) {
  unsigned status = _xbegin();
  if (status != _XBEGIN_STARTED) return status;
  if (*lock) _xabort(7);
  _xend();
  return 0;
}

// CHECK-LABEL: inside:
// CHECK:      xtest
// CHECK-NEXT: setne %al
int inside(void) { return _xtest(); }

// CHECK-LABEL: wait_until:
// CHECK-DAG:  umonitor %rdi
// CHECK-DAG:  shrq $32, %rdx
// CHECK-DAG:  movq %rdx, %rax
// CHECK:      umwait %esi
// CHECK-NEXT: setb
int wait_until(void *line, unsigned depth, unsigned long time) { return _umonitor(line), _umwait(depth, time); }

// CHECK-LABEL: keys:
// CHECK:      xorl %ecx, %ecx
// CHECK-NEXT: rdpkru
// CHECK:      xorl %edx, %edx
// CHECK-NEXT: wrpkru
void keys(unsigned more) { _wrpkru(_rdpkru_u32() | more); }

// CHECK-LABEL: bases:
// CHECK:      rdfsbase [[BASE:%r..]]
// CHECK-NEXT: wrgsbase [[BASE]]
// CHECK-NEXT: wrfsbase %edi
// CHECK-NEXT: rdpid %rax
unsigned bases(unsigned low) { return _writegsbase_u64(_readfsbase_u64()), _writefsbase_u32(low), _rdpid_u32(); }

// Without a shadow stack the instruction does nothing, and the result is 0.
// CHECK-LABEL: shadow:
// CHECK:      xorl %eax, %eax
// CHECK-NEXT: rdsspq %rax
unsigned long shadow(void) { return _get_ssp(); }

// CHECK-LABEL: lines:
// CHECK:      movdiri %edx, 4(%rdi)
// CHECK-NEXT: movdiri %rdx, 8(%rdi)
// CHECK-NEXT: movdir64b 64(%rsi), %rdi
// CHECK-NEXT: cldemote (%rsi)
// CHECK-NEXT: serialize
// CHECK-NEXT: ptwriteq %rdx
void lines(char *to, char *from, long x) {
  _directstoreu_u32(to + 4, x), _directstoreu_u64(to + 8, x), _movdir64b(to, from + 64), _cldemote(from), _serialize(), _ptwrite64(x);
}

// CHECK-LABEL: watch:
// CHECK-DAG:  movq %rdi, %rax
// CHECK-DAG:  movq %rsi, %rcx
// CHECK:      monitor
// CHECK:      mwait
void watch(void *line, unsigned extensions, unsigned hints) { _mm_monitor(line, extensions, hints), _mm_mwait(extensions, hints); }
