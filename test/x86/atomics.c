// Atomic operations of every width, raced by real threads.
// REQUIRES: x86_64-linux
// RUN: clang -O2 -mcx16 -S -emit-llvm %s -o - | llc -verify-machineinstrs -o %t.s && gcc %t.s -o %t && %t
// RUN: FileCheck %s < %t.s
// RUN: clang -O0 -mcx16 -S -emit-llvm %s -o - | llc -O0 -o %t.s && gcc %t.s -o %t && %t
#include <pthread.h>

enum { threads = 4, rounds = 20001, total = threads * rounds, order = __ATOMIC_SEQ_CST };

#define CASES(name, T)                                                                         \
  struct { T sum, tickets, seen, bits, swapped, greatest, lock, guarded; } name;               \
  static void race_##name(int id) {                                                            \
    __atomic_fetch_add(&name.sum, 3, order);                                                   \
    __atomic_fetch_sub(&name.sum, 1, order);                                                   \
    __atomic_fetch_add(&name.seen, __atomic_fetch_sub(&name.tickets, id + 1, order) & 0, order); \
    __atomic_fetch_xor(&name.bits, (T)1 << id, order);                                         \
    __atomic_fetch_max(&name.greatest, id, order);                                             \
    for (T old = 0; !__atomic_compare_exchange_n(&name.swapped, &old, old + 1, 0, order, order);) {} \
    while (__atomic_exchange_n(&name.lock, 1, order)) sched_yield();                           \
    name.guarded++;                                                                            \
    __atomic_store_n(&name.lock, 0, order);                                                    \
  }                                                                                            \
  static int right_##name(void) {                                                              \
    return __atomic_load_n(&name.sum, order) == (T)(2 * total) && name.tickets == (T)(-10 * rounds) && name.bits == 15 && \
           name.greatest == 3 && name.swapped == (T)total && name.guarded == (T)total;         \
  }

CASES(bytes, signed char)
CASES(shorts, unsigned short)
CASES(ints, int)
CASES(longs, long)
CASES(pairs, __int128)
double real;

// CHECK-LABEL: fence:
// CHECK:       lock orl $0, (%rsp)
// CHECK-NEXT:  retq
void fence(void) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  __atomic_thread_fence(__ATOMIC_ACQ_REL);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

// CHECK-LABEL: retain:
// CHECK:       lock incl (%rdi)
void retain(int *count) { __atomic_fetch_add(count, 1, __ATOMIC_RELAXED); }

static void *race(void *argument) {
  int id = (long)argument;
  for (int i = 0; i < rounds; i++) {
    race_bytes(id), race_shorts(id), race_ints(id), race_longs(id), race_pairs(id);
    __atomic_fetch_add(&real, 0.5, order);
  }
  return 0;
}

int main(void) {
  pthread_t running[threads];
  for (long i = 0; i < threads; i++) pthread_create(&running[i], 0, race, (void *)i);
  for (int i = 0; i < threads; i++) pthread_join(running[i], 0);
  return !(right_bytes() && right_shorts() && right_ints() && right_longs() && right_pairs() && real == total / 2);
}
