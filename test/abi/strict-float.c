// Under strict floating point, each operation raises the exceptions that gcc's does, in every rounding mode.
// REQUIRES: x86_64-linux
// RUN: gcc -O0 -frounding-math -fno-builtin %s -lm -o %t.gcc && %t.gcc > %t.want
// RUN: clang -O2 -ffp-model=strict -fno-math-errno -S -emit-llvm %s -o - | llc -o %t.s && gcc %t.s -lm -o %t && %t | diff %t.want -
#include <fenv.h>
#include <math.h>
#include <stdio.h>

static volatile double reals[] = {0, -0.0, 0.5, 1, -1, 2.5, 3e9, 0x1p63, 0x1.8p63, INFINITY, NAN};
static volatile unsigned long integers[] = {0, 1, 0xffffffff, 0x8000000000000000, 0x8000008000000001, -1};

#define SHOW(type, format, expression) do { \
    feclearexcept(FE_ALL_EXCEPT); \
    volatile type result = expression; \
    int raised = fetestexcept(FE_ALL_EXCEPT); \
    printf("%d %d %s %x " format "\n", mode, i, #expression, raised, result); \
  } while (0)

int main(void) {
  static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
  for (int mode = 0; mode < 4; mode++) {
    fesetround(modes[mode]);
    for (int i = 0; i < sizeof reals / sizeof *reals; i++) {
      double x = reals[i], one = reals[3];
      float f = x;
      long double l = x;
      SHOW(double, "%a", fmax(x, one));
      SHOW(double, "%a", fmin(one, x));
      SHOW(double, "%a", nearbyint(x));
      SHOW(double, "%a", rint(x));
      SHOW(int, "%d", x == one);
      SHOW(int, "%d", x < one);
      SHOW(int, "%d", l != one);
      SHOW(int, "%d", isless(x, one));
      SHOW(int, "%d", !!isinf(x));
      if (i < 9 && i != 4) {
        SHOW(unsigned long, "%lx", (unsigned long)x);
        SHOW(unsigned long, "%lx", (unsigned long)f);
        SHOW(unsigned long, "%lx", (unsigned long)l);
        SHOW(double, "%a", floor(x));
        SHOW(double, "%a", round(x));
      }
      if (i < 7) {
        SHOW(long, "%lx", lrint(x));
        SHOW(long, "%lx", lround(x));
      }
    }
    for (int i = 0; i < sizeof integers / sizeof *integers; i++) {
      SHOW(double, "%a", (double)integers[i]);
      SHOW(float, "%a", (float)integers[i]);
      SHOW(long double, "%La", (long double)integers[i]);
      SHOW(float, "%a", (float)(unsigned)integers[i]);
    }
  }
}
