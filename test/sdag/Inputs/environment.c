// Prints results and raised exceptions under each rounding mode.
#include <fenv.h>
#include <math.h>
#include <stdio.h>

#define TRY(expression) do { \
    feclearexcept(FE_ALL_EXCEPT); \
    double result = expression; \
    int raised = fetestexcept(FE_ALL_EXCEPT); \
    printf("%s = %a, raising%s%s%s\n", #expression, result, raised & FE_INEXACT ? " inexact" : "", \
           raised & FE_INVALID ? " invalid" : "", raised & FE_DIVBYZERO ? " division" : ""); \
  } while (0)

volatile double one = 1, zero = 0, missing = NAN;

int main(void) {
  const int modes[] = {FE_UPWARD, FE_DOWNWARD};
  for (int i = 0; i < 2; i++) {
    fesetround(modes[i]);
    double x = one;
    TRY(x / 3);
    TRY(1.0 / 3);
    TRY((float)(x / 3));
    TRY(rint(x / 2));
    TRY((x / zero, 0));
    TRY(missing < x);
    TRY(missing == x);
    TRY((unsigned long)(x * 5));
    TRY(sqrt(x + x));
  }
}
