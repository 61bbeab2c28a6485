// RUN: clang --target=x86_64-linux-gnu -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -O2 -S | FileCheck %s
// RUN: clang --target=nvptx64 -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -O2 -S | FileCheck %s
void use(int);
void barrier(void) __attribute__((convergent));

// CHECK-LABEL: @leaves_memory(
// CHECK-NOT: alloca
// CHECK: ret float
float leaves_memory(const float *a, int n) {
  float sums[4][4] = {0}, total = 0;
  for (int k = 0; k < n; k++)
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++) sums[i][j] += a[k + i] * a[k + j];
  for (int i = 0; i < 16; i++) total += sums[i / 4][i % 4];
  return total;
}

// CHECK-LABEL: @wanted(
// CHECK-COUNT-100: call void @use
// CHECK-NEXT: ret void
void wanted(void) {
#pragma unroll
  for (int i = 0; i < 100; i++) use(i);
}

// CHECK-LABEL: @forbidden(
// CHECK: call void @use
// CHECK-NOT: call void @use
void forbidden(void) {
#pragma nounroll
  for (int i = 0; i < 2; i++) use(i);
}

// CHECK-LABEL: @by_three(
// CHECK-COUNT-3: call void @barrier
// CHECK-NOT: call void @barrier
void by_three(void) {
#pragma unroll 3
  for (int i = 0; i < 300; i++) barrier();
}

// A loop for the trips left over would put threads into different copies of the barrier.
// CHECK-LABEL: @convergent(
// CHECK: call void @barrier
// CHECK-NOT: call void @barrier
void convergent(int n) {
#pragma unroll 4
  for (int i = 0; i < n; i++) barrier();
}

// CHECK-LABEL: @small(
// CHECK: store
// CHECK-NOT: store
// CHECK: ret void
__attribute__((minsize)) void small(int *a) {
  for (int i = 0; i < 11; i++) a[i] = a[i] * 5 + i;
}

// CHECK-LABEL: @halved(
// CHECK: @use(i32 {{.*}}4)
// CHECK-NEXT: @use(i32 {{.*}}2)
// CHECK-NEXT: @use(i32 {{.*}}1)
// CHECK-NEXT: ret void
void halved(void) {
  for (int lane = 4; lane; lane /= 2) use(lane);
}

// CHECK-LABEL: @tripled(
// CHECK: @use(i32 {{.*}}1)
// CHECK-NEXT: @use(i32 {{.*}}3)
// CHECK-NEXT: @use(i32 {{.*}}9)
// CHECK-NEXT: ret void
void tripled(void) {
  for (int step = 1; step < 27; step *= 3) use(step);
}
