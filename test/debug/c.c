// Debuggers show C's types and scopes, in either version of DWARF and whichever assembler made the program.
// REQUIRES: x86_64-linux, lldb-22
// DEFINE: %{gdb} = gdb -batch -nx -ex 'break stop' -ex run -ex up -ex 'p *shape' -ex 'p copy' -ex 'p row' -ex 'p calls' -ex 'p colour' \
// DEFINE:   -ex 'p ninth' -ex 'p depth' -ex 'p per_thread' -ex 'p action' -ex 'info macro LIMIT' -ex 'break area:done' -ex 'ptype area' ./a | FileCheck %s
// RUN: clang -g -fdebug-macro -S -emit-llvm %s -o a.ll && llc -O0 -filetype=obj a.ll && gcc a.o -o a && %{gdb}
// RUN: llvm-dwarfdump --verify --quiet a.o && llvm-dwarfdump a.o | grep 'version = 0x0005'
// RUN: lldb-22 -b -x -o 'b stop' -o run -o up -o 'frame variable *shape copy colour depth' -o 'p calls + 1' ./a | FileCheck %s --check-prefix=LLDB
// RUN: llc -O0 a.ll && gcc -Wa,--fatal-warnings a.s -o a && %{gdb}
// RUN: clang -gdwarf-4 -fdebug-macro -S -emit-llvm %s -o a.ll && llc -O0 a.ll && clang a.s -o a && %{gdb}
// RUN: llvm-dwarfdump --verify --quiet a && llvm-dwarfdump a | grep 'version = 0x0004'

#define LIMIT (3 + 4)

enum colour { BLACK = -1, RED, GREEN = 1000 };

struct shape {
  const char *name;
  struct __attribute__((packed)) { unsigned char kind : 5, across : 6; int delta : 4; } bits;
  union { float side; int corners[2]; };
  struct shape *next;
};

static _Thread_local long per_thread = -5;

void stop(void) {}

// CHECK: = {name = {{.*}} "square", bits = {kind = 21 '\025', across = 45 '-', delta = -3}, {side = 1.5, corners = {1069547520, 0}}, next = 0x0}
// CHECK: = {name = {{.*}} "square", bits = {kind = 21
// CHECK: = {0, 1, 4}
// CHECK: = 41
// CHECK: = BLACK
// CHECK: = 9
// CHECK: = 2
// CHECK: = -4
// CHECK: = (void (*)(void)) {{.*}} <stop>
// CHECK: #define LIMIT (3 + 4)
// CHECK: Breakpoint 2 at {{.*}}c.c, line [[#@LINE+25]].
// CHECK: type = double (const struct shape *, struct shape, int, enum colour, int, int, int, int, long, ...)

// LLDB: (const shape) *shape = {
// LLDB:   name = {{.*}} "square"
// LLDB:   delta = -3
// LLDB: side = 1.5
// LLDB: (shape) copy = {
// LLDB: side = 1.5
// LLDB: (colour) colour = BLACK
// LLDB: (int) depth = 2
// LLDB: (int) {{(\$0 = )?}}42
double area(const struct shape *shape, struct shape copy, int count, enum colour colour, int a, int b, int c, int d, long ninth, ...) {
  int depth = 1, row[count];
  void (*action)(void) = stop;
  for (int i = 0; i < count; i++)
    row[i] = i * i;
  {
    static int calls = 40;
    int depth = 2;
    calls++, per_thread++;
    action();
    if (depth)
      goto done;
  }
done:
  return row[1] * shape->side;
}

int main(void) {
  struct shape square = {"square", {21, 45, -3}, {.side = 1.5}};
  return area(&square, square, 3, BLACK, 0, 0, 0, 0, 9) != 1.5;
}
