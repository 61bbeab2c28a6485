// Inline assembly as C programs write it. The program exits with the line of a check that fails.
// REQUIRES: x86_64-linux
// RUN: clang -O2 -S -emit-llvm %s -o %t.ll
// RUN: llc -verify-machineinstrs %t.ll -o %t.s && gcc %t.s -o %t && %t
// RUN: llc -filetype=obj %t.ll -o %t.o && gcc %t.o -o %t && %t
// RUN: llc -x86-asm-syntax=intel -mattr=+avx %t.ll -o %t.s && gcc -c %t.s -o %t.o && clang -c %t.s -o %t.o
// RUN: clang -O0 -S -emit-llvm %s -o - | llc -O0 -verify-machineinstrs -o %t.s && clang %t.s -o %t && %t

#define EXPECT(c) if (!(c)) return __LINE__
#define KEEP __attribute__((noinline))

long word = 5;
typedef float floats __attribute__((vector_size(16)));

KEEP long tied(long a, long b) { asm("addq %1, %0" : "+r"(a) : "rm"(b) : "cc"); return a; }
KEEP long early(long a, long b) { long r; asm("movq %1, %0; subq %2, %0" : "=&r"(r) : "r"(a), "r"(b)); return r; }
KEEP int views(int x) { asm("xchgb %b0, %h0; rolw $4, %w0; bswap %k0; shlq $0, %q0" : "+Q"(x)); return x; }
KEEP int constants(void) { int r; asm("leal %c1+%n2(,%%rax,1), %0; addl %3, %0" : "=r"(r) : "i"(40), "n"(2), "I"(3), "a"(1L)); return r; }
KEEP long inMemory(long *p) { asm volatile("incq %0; addq $2, %H0" : "+m"(*p) : : "memory"); return p[0] + p[1]; }
KEEP int flags(unsigned a, unsigned b) { int below, equal; asm("cmpl %3, %2" : "=@ccb"(below), "=@ccz"(equal) : "r"(a), "r"(b)); return 2 * below + equal; }
KEEP long symbol(void) { long r; asm("movq %a1, %0" : "=r"(r) : "Ws"(&word)); return r; }
KEEP floats vectors(floats a, float b) { asm("addss %1, %0" : "+x"(a) : "x"(b)); return a; }
KEEP long anywhere(long x) { long r; asm("incq %0" : "=g"(r) : "0"(x)); asm("addq $2, %0" : "=g"(x) : "0"(40L)); return r + x; }
KEEP float complex(void) { _Complex float z; asm("movq %1, %0" : "=r"(z) : "r"(1L << 62)); return __imag__ z; }
KEEP long across(double d) { long r; asm("movq %1, %0" : "=r"(r) : "r"(d)); return r; }

KEEP long systemCall(long number, long a, long b, long c, long d) {
  register long fourth asm("r10") = d;
  asm volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(fourth) : "rcx", "r11", "memory");
  return number;
}

KEEP long clobbers(long a, long b, long c) {
  asm volatile("xorl %%ebx, %%ebx; xorl %%edi, %%edi; xorl %%r12d, %%r12d" ::: "rbx", "rdi", "r12");
  return a * b + c;
}

KEEP int jumps(int x) {
  int doubled;
  asm goto("leal (%q1,%q1), %0; testl %1, %1; js %l2; jz %l3" : "=&r"(doubled) : "r"(x) : "cc" : negative, zero);
  return doubled;
negative:
  return doubled - 1;
zero:
  return 77;
}

KEEP long double root(long double x) { asm("fsqrt" : "+t"(x)); return x; }
KEEP double scale(double x, double n) { double r; asm("fscale" : "=t"(r) : "0"(x), "u"(n)); return r; }
KEEP float logTimes(float x, float y) { float r; asm("fyl2x" : "=t"(r) : "0"(x), "u"(y) : "st(1)"); return r; }
KEEP long rounded(long double x) { long r; asm("fistpll %0" : "=m"(r) : "t"(x) : "st"); return r; }
KEEP double parts(double x) { double fraction, exponent; asm("fxtract" : "=t"(fraction), "=u"(exponent) : "0"(x)); return fraction + exponent; }

typedef unsigned __int128 wide;
KEEP wide product(long a, long b) { wide p; asm("mulq %2" : "=A"(p) : "a"(a), "r"(b) : "cc"); return p; }
KEEP wide carried(wide x) { asm("addq $-1, %%rax; adcq $0, %%rdx" : "+A"(x)); return x; }
KEEP wide swapped(wide x) { asm("pshufd $0x4e, %0, %0" : "+x"(x)); return x; }
KEEP wide lowHalf(wide x) { asm("incq %0" : "+r"(x)); return x; }
KEEP long spilled(wide x) { long r; asm("movq %H1, %0" : "=r"(r) : "rm"(x)); return r; }
KEEP void *threadWord(void *__seg_fs *p) { void *r; asm("movq %1, %0" : "=r"(r) : "m"(p[1])); return r; }

#define EACH(F) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) F(12) F(13) F(14) F(15) F(16) F(17) F(18)
#define DECLARE(n) long v##n = one * n;
#define ADD(n) "addq %" #n ", %0\n"
#define IN_MEMORY(n) "m"(v##n),
#define ANYWHERE(n) "rm"(v##n),
KEEP long many(long one) {
  long sum = 0;
  EACH(DECLARE)
  asm(EACH(ADD) : "+&r"(sum) : EACH(IN_MEMORY) "i"(0));
  asm(EACH(ADD) : "+&r"(sum) : EACH(ANYWHERE) "i"(0) : "rax", "rbx", "r12");
  return sum;
}

int main(void) {
  long pair[2] = {1, 10};
  EXPECT(tied(3, 4) == 7 && early(9, 4) == 5);
  EXPECT(views(0x1234) == 0x23410000);
  EXPECT(constants() == 42);
  EXPECT(inMemory(pair) == 14);
  EXPECT(flags(1, 2) == 2 && flags(2, 2) == 1 && flags(3, 2) == 0);
  EXPECT(symbol() == 5);
  EXPECT(vectors((floats){1, 2}, 4)[0] == 5);
  EXPECT(anywhere(5) == 48);
  EXPECT(complex() == 2);
  EXPECT(across(2.0) == 1L << 62);
  EXPECT(systemCall(3, -1, 0, 0, 0) == -9); // close(-1) gives EBADF
  EXPECT(clobbers(pair[0], pair[1], word) == 29);
  EXPECT(product(1L << 40, 1L << 41) == (wide)1 << 81 && carried(2) == ((wide)1 << 64) + 1);
  EXPECT(swapped(5) == (wide)5 << 64 && lowHalf(((wide)3 << 64) + 1) == ((wide)3 << 64) + 2 && spilled((wide)9 << 64) == 9);
  EXPECT(threadWord((void *__seg_fs *)-8) == __builtin_thread_pointer());
  EXPECT(many(word) == 5 * 18 * 19);
  EXPECT(jumps(4) == 8 && jumps(-4) == -9 && jumps(0) == 77);
  for (int i = 0; i < 9; i++) { // anything left on the x87 stack would overflow it
    EXPECT(root(16) == 4 && scale(3, 2) == 12 && logTimes(8, 2) == 6);
    EXPECT(rounded(6.75) == 7 && parts(12) == 4.5);
  }
}
