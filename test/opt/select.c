// RUN: clang --target=x86_64-linux-gnu -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -O2 -S | FileCheck %s
struct node { struct node *left, *right; int key; };
void use(int);

// CHECK-LABEL: @descend(
// CHECK-NOT: br i1
// CHECK: select
// CHECK: load ptr
// CHECK-NOT: load ptr
struct node *descend(struct node *n, int key) { return key < n->key ? n->left : n->right; }

// Only one of the two may be readable, and each may be far from the other.
// CHECK-LABEL: @two_objects(
// CHECK: br i1
int two_objects(int c, int *p, int *q) { return c ? *p : *q; }

// CHECK-LABEL: @both_store(
// CHECK-NOT: br i1
// CHECK: store
// CHECK-NOT: store
void both_store(float *a, int i, float x) {
  if (x < 0) a[i] = x * 2;
  else a[i] = x;
}

// CHECK-LABEL: @overwritten(
// CHECK-NOT: br i1
// CHECK: store
// CHECK-NOT: store
void overwritten(int *p, int x, int c) {
  *p = x;
  if (c) *p = 7;
}

// CHECK-LABEL: @read_between(
// CHECK: store i32 %1
// CHECK: br i1
// CHECK: load i32
void read_between(int *p, int x, int c, int *q) {
  *p = x;
  if (c) *p = *q + 1;
}

// CHECK-LABEL: @either(
// CHECK-NOT: br i1
// CHECK: ret
long either(long n, unsigned char c) {
  if (c >= '0' && c <= '9' || c == '.') n++;
  return n;
}

// CHECK-LABEL: @vowels(
// CHECK-NOT: switch
// CHECK-NOT: br i1
// CHECK: ret
long vowels(long n, char c) {
  if (c == 'a' || c == 'e' || c == 'i' || c == 'o' || c == 'u') n++;
  return n;
}
