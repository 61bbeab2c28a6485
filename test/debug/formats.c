// Every format and CPU gets DWARF that verifies, as an object and as text, with a line table for each unit.
// RUN: echo 'int other(int v) { static int seen; return seen += v; }' > b.c
// RUN: for triple in aarch64-linux-gnu x86_64-apple-macos13 arm64-apple-macos13 x86_64-w64-windows-gnu; do \
// RUN:   clang --target=$triple -gdwarf-5 -O2 -S -emit-llvm %s b.c && llc -filetype=obj formats.ll b.ll -o a.o && \
// RUN:   llvm-dwarfdump --verify --quiet a.o && llvm-dwarfdump a.o | FileCheck %s --check-prefixes=CHECK,BOTH && \
// RUN:   llc formats.ll && clang --target=$triple -c formats.s && llvm-dwarfdump --verify --quiet formats.o && \
// RUN:   llvm-dwarfdump formats.o | FileCheck %s || exit; \
// RUN:   if [ $triple = aarch64-linux-gnu ]; then aarch64-linux-gnu-gcc -Wa,--fatal-warnings -c formats.s || exit; fi; \
// RUN: done

// CHECK: DW_TAG_compile_unit
// CHECK: DW_AT_stmt_list (0x00000000)
// CHECK: DW_AT_name ("twice_over")
// CHECK: DW_TAG_formal_parameter
// CHECK: DW_AT_name ("first_argument")
// CHECK: DW_AT_location
// CHECK-NEXT: DW_OP_reg{{0 W0|5 RDI|2 RCX}}
// CHECK-NEXT: DW_OP_{{reg|fbreg}}
// CHECK: DW_TAG_inlined_subroutine
// CHECK-NEXT: DW_AT_abstract_origin ({{.*}} "helper")
// CHECK: DW_AT_call_line ([[#@LINE+12]])
// CHECK: DW_TAG_call_site
// CHECK: DW_AT_call_origin ({{.*}} "use")
// CHECK: DW_AT_name ("counter")
// CHECK: DW_AT_location (DW_OP_addr
// BOTH: DW_TAG_compile_unit
// BOTH: DW_AT_name ("b.c")
// BOTH-NOT: DW_AT_stmt_list (0x00000000)
// BOTH: DW_AT_name ("other")
int use(int), counter;
_Thread_local int per_thread;
static int helper(int x) { return use(x) + counter + per_thread; }
int twice_over(int first_argument) { return helper(first_argument) * first_argument; }
