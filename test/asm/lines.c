// gdb stops at a line and prints a backtrace, whichever assembler made the program.
// REQUIRES: x86_64-linux
// DEFINE: %{debug} = gdb -batch -nx -ex 'break lines.c:15' -ex run -ex backtrace -ex 'break last' -ex continue ./a | FileCheck %s
// RUN: clang -g -O0 -S -emit-llvm %s -o a.ll && llc -O0 a.ll
// RUN: gcc -Wa,--fatal-warnings a.s -o a && %{debug}
// RUN: clang -g -O1 -S -emit-llvm %s -o a.ll && llc -function-sections a.ll
// RUN: gcc a.s -o a && %{debug}
// RUN: clang a.s -o a && %{debug}
// RUN: clang -c a.s && llvm-dwarfdump --verify a.o

volatile int sink;

__attribute__((noinline)) static void inner(int n) {
  sink = n;
  sink += 2;
  // CHECK: #0 {{.*}}inner (n={{(n@entry=)?}}1) at {{.*}}lines.c:[[@LINE-1]]
}

__attribute__((noinline)) void outer(int n) {
  inner(n);
  // CHECK: #1 {{.*}}outer (n={{(n@entry=)?}}1) at {{.*}}lines.c:[[@LINE-1]]
  sink = n;
}

__attribute__((noinline)) void last(void) { sink = 0; }

int main(int argc, char **argv) {
  outer(argc);
  // CHECK: #2 {{.*}}main (argc={{.*}}) at {{.*}}lines.c:[[@LINE-1]]
  last();
  // CHECK: Breakpoint 2, last () at {{.*}}lines.c:25
}
