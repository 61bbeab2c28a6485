// Both sides of calls that exhaust the registers in every way. With CALLEE it defines the
// functions, and otherwise check, which returns the line of the first call that goes wrong.
#include <stdarg.h>

typedef struct { float x, y, z; } Floats;
typedef struct { double d[4]; } Doubles;
typedef struct { long a, b; } Pair;
typedef struct { long a[5]; } Large;
typedef struct { char c[3]; } Bytes;
typedef char Tiny __attribute__((vector_size(4)));
typedef int Short __attribute__((vector_size(8)));
typedef int Long __attribute__((vector_size(16)));

#define SEVEN(T) T a0, T a1, T a2, T a3, T a4, T a5, T a6
#define ONES 1, 1, 1, 1, 1, 1, 1

#ifdef CALLEE
#define BODY(...) { __VA_ARGS__; }
#else
#define BODY(...) ;
#endif

long packed(SEVEN(long), long a7, signed char b, unsigned short c, _Bool d, int e, char f, long g) BODY(return b + c + d + e + f + g)
long extended(signed char a, unsigned short b) BODY(return (long)a * b)
signed char narrow(int a) BODY(return a)
long wideInRegisters(int a, __int128 b, int c) BODY(return a + (long)b + (long)(b >> 64) + c)
long wideOnStack(SEVEN(long), __int128 b, char c, __int128 d) BODY(return (long)(b >> 64) + c + (long)d)
long pairOnStack(SEVEN(long), Pair p, int after) BODY(return p.a - p.b + after)
long floats(SEVEN(double), Floats f, float after, Doubles d, _Float16 h) BODY(return f.x + f.z + after + d.d[3] + h)
long vectors(SEVEN(float), Short a, Short b, float c, Long d) BODY(return a[1] + b[1] + c + d[3])
Tiny tiny(Tiny t) BODY(return t + t)
Doubles spread(Floats f, Bytes b) BODY(return (Doubles){{f.x, f.y, f.z, b.c[2]}})
Large large(Large l, long n) BODY(l.a[4] += n; return l)
long variadic(SEVEN(int), int a7, int named, ...) BODY(
  va_list list, copy; va_start(list, named); va_copy(copy, list);
  long sum = named + va_arg(list, int); sum += va_arg(list, double); sum += va_arg(list, __int128) >> 64;
  sum += va_arg(list, Floats).z; sum += va_arg(list, Pair).b; sum += va_arg(list, Long)[2]; sum += va_arg(list, Large).a[4];
  return sum + va_arg(copy, int))
long early(int n, ...) BODY(va_list list; va_start(list, n); long sum = 0; while (n--) sum += va_arg(list, long) * va_arg(list, double); return sum)
__attribute__((preserve_most)) void most(volatile long *p) BODY(*p = packed(ONES, 1, 1, 1, 1, 1, 1, 1))

#ifndef CALLEE
#define EXPECT(c) if (!(c)) return __LINE__
int check(void) {
  __int128 wide = (__int128)30 << 64 | 400;
  Floats f = {1, 2, 30};
  Large l = {{0, 0, 0, 0, 9}};
  EXPECT(packed(ONES, 1, -2, 60000, 1, -40, 5, 600) == 60564);
  EXPECT(extended(narrow(0x1fe), 60000) == -120000);
  EXPECT(wideInRegisters(1, wide, 5000) == 5431);
  EXPECT(wideOnStack(ONES, wide, 2, wide) == 432);
  EXPECT(pairOnStack(ONES, (Pair){50, 8}, 100) == 142);
  EXPECT(floats(ONES, f, 400, (Doubles){{0, 0, 0, 5000}}, 8) == 5439);
  EXPECT(vectors(ONES, (Short){0, 1}, (Short){0, 20}, 300, (Long){0, 0, 0, 4000}) == 4321);
  EXPECT(tiny((Tiny){1, 2, 3, 4})[2] == 6);
  EXPECT(spread(f, (Bytes){{0, 0, 7}}).d[3] == 7 && spread(f, (Bytes){}).d[2] == 30);
  EXPECT(large(l, 3).a[4] == 12 && l.a[4] == 9);
  EXPECT(variadic(ONES, 1, 1, -2, 100.0, wide, f, (Pair){0, 2000}, (Long){0, 0, 30000}, l) == 32166);
  EXPECT(early(2, 3L, 4.0, 5L, 6.0) == 42);
  volatile long v[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  long a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], g = v[5];
  most(v);
  EXPECT(a + b + c + d + e + g + v[0] == 27);
  return 0;
}
#endif
