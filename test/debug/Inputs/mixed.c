// Some of everything that the passes do: aggregates, inlining, threading, tables, loops and vectors.
int use(long);
void fill(void *);

struct range { long from, to; };

static struct range widen(struct range r, long by) { return (struct range){r.from - by, r.to + by}; }
static int unused(int x) { return x * 12345; }

static int kind(int c) {
  int result;
  switch (c) {
  case 0: result = 7; break;
  case 1: result = 3; break;
  case 2: result = 11; break;
  case 3: result = 5; break;
  default: result = 0;
  }
  return result;
}

long spans(struct range *all, int count, int flag) {
  long total = 0;
  int (*never)(int) = unused;
  for (int i = 0; i < count; i++) {
    struct range r = flag ? widen(all[i], i) : all[i];
    long dead = r.from * 977 + 31;
    int found = 0;
    if (r.to > r.from)
      found = 1, use(r.to);
    if (found)
      total += r.to - r.from + kind(i & 7);
  }
  return total;
}

float dot(float *restrict a, float *restrict b, int *c, long n) {
  float sum = 0, scratch[8];
  for (int i = 0; i < 8; i++)
    scratch[i] = a[i] * b[i];
  for (long i = 0; i < n; i++)
    c[i] = c[i] * 3 + 1;
  for (long i = 0; i < 1000; i++)
    sum += a[3 * i];
  fill(scratch);
  return sum + scratch[2];
}

int tails(int x, int y) {
  __int128 product = (__int128)x * y;
  if (x > y)
    return use(x), use(1), use(2), 0;
  if (product >> 64)
    return use(y), use(1), use(2), 0;
  return x ? tails(x - 1, y + x) : use(y);
}
