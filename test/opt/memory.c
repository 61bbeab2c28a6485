// RUN: clang --target=x86_64-linux-gnu -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -O2 -S | FileCheck %s
void *malloc(unsigned long), free(void *), *memcpy(void *, const void *, unsigned long);
unsigned long strlen(const char *);
void keep(int *), other(void);
struct large { long words[40]; };

// CHECK-LABEL: @by_restrict(
// CHECK: ret i32 1
int by_restrict(int *restrict p, int *q) { return *p = 1, *q = 2, *p; }

// CHECK-LABEL: @by_type(
// CHECK: ret i32 1
int by_type(int *p, float *q) { return *p = 1, *q = 2, *p; }

// CHECK-LABEL: @escaped(
// CHECK: call void @other
// CHECK-NEXT: load i32
int escaped(void) {
  int x;
  keep(&x), x = 1, other();
  return x;
}

// CHECK-LABEL: @dead_store(
// CHECK-NEXT: store i32 2
// CHECK-NEXT: store i32 3
void dead_store(int *p, int *q) { *p = 1, *q = 2, *p = 3; }

// CHECK-LABEL: @one_copy(
// CHECK-NEXT: call void @llvm.memcpy{{.*}} %0, {{.*}} %1, i64 320
// CHECK-NEXT: ret
void one_copy(struct large *restrict to, struct large *from) {
  struct large between = *from;
  *to = between;
}

// CHECK-LABEL: @part_of_a_copy(
// CHECK-NOT: alloca
// CHECK: lshr i64 %0, 32
int part_of_a_copy(long x) {
  int halves[2];
  memcpy(halves, &x, 8);
  return halves[1];
}

// CHECK-LABEL: @no_allocation(
// CHECK-NEXT: ret i64 5
long no_allocation(void) {
  long *p = malloc(8);
  if (!p) return 0;
  *p = strlen("hello");
  long length = *p;
  free(p);
  return length;
}

// CHECK-LABEL: @table(
// CHECK-NOT: switch i32
// CHECK: getelementptr {{.*}} @switch.table
long table(int x) {
  switch (x) {
  case 0: return 1000;
  case 1: return 17;
  case 2: return -5;
  case 3: return 9;
  default: return 0;
  }
}

struct ring { int items[256], count; };
// CHECK-LABEL: @by_range(
// CHECK: ret i32 1
int by_range(struct ring *r, long i) { return r->count = 1, ((int *)r)[i & 255] = 2, r->count; }

// CHECK-LABEL: @in_range(
// CHECK: load i32
int in_range(struct ring *r, long i) { return r->count = 1, ((int *)r)[i & 256] = 2, r->count; }

// A pair of floats that is passed as a vector is still two variables.
// CHECK-LABEL: @by_value(
// CHECK-NOT: i64 {{%.*}}, 32
// CHECK: fadd <4 x float>
// CHECK-NEXT: store <4 x float>
struct four { float x, y, z, w; };
static struct four sum(struct four a, struct four b) { return (struct four){a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
void by_value(struct four *out, const struct four *in) { *out = sum(in[0], in[1]); }

// CHECK-LABEL: @least_of_three(
// CHECK-NOT: {{alloca|load}}
// CHECK: ret i32
int least_of_three(int a, int b, int c) {
  int all[] = {a, b, c}, *least = all;
  for (int *p = all + 1; p != all + 3; p++)
    if (*p < *least) least = p;
  return *least;
}
