// Debuggers show C++'s classes, templates and namespaces, and the library's strings and vectors.
// REQUIRES: x86_64-linux, lldb-22
// RUN: clang -g -fstandalone-debug -std=c++11 -S -emit-llvm %s -o a.ll && llc -O0 -filetype=obj a.ll && g++ a.o -o a
// RUN: llvm-dwarfdump --verify --quiet a.o
// RUN: gdb -batch -nx -ex 'set print object' -ex 'break zoo::Cat::speak' -ex run -ex 'p *this' -ex 'p times' -ex 'p Cat::lives' -ex up \
// RUN:   -ex 'p animal' -ex 'p name' -ex 'p sizes' -ex 'p mood' -ex 'p member' -ex 'p ring.size()' -ex 'ptype ring' -ex 'p keeper' ./a | FileCheck %s
// RUN: lldb-22 -b -x -o 'b zoo::Cat::speak' -o run -o 'frame variable *this' -o up -o 'frame variable name sizes mood ring' ./a | FileCheck %s --check-prefix=LLDB
#include <string>
#include <vector>

namespace zoo {
struct Animal {
  int legs = 4;
  virtual int speak(int times) const = 0;
};

class Cat : public virtual Animal {
  long whiskers = 24;

public:
  static const int lives = -9;
  int speak(int times) const override { return times * lives; }
};

enum class Mood : unsigned char { Calm, Hungry = 200 };

template <typename T, int N> struct Ring {
  T items[N];
  int size() const { return N; }
};

int keeper = 7;
} // namespace zoo

using namespace zoo;

// CHECK: = (zoo::Cat) {<zoo::Animal> = {{.*}}legs = 4}, {{.*}}whiskers = 24, static lives = -9
// CHECK: = 2
// CHECK: = -9
// CHECK: = (zoo::Cat &) {{.*}}whiskers = 24
// CHECK: = "Tom"
// CHECK: = std::vector of length 3, capacity 3 = {1, 2, 3}
// CHECK: = zoo::Mood::Hungry
// CHECK: = &zoo::Animal::legs
// CHECK: = 2
// CHECK: type = struct zoo::Ring<short, 2> [with T = short] {
// CHECK: int size(void) const;
// CHECK: = 7

// LLDB: legs = 4
// LLDB: whiskers = 24
// LLDB: name = "Tom"
// LLDB: sizes = size=3
// LLDB: [2] = 3
// LLDB: (zoo::Mood) mood = Hungry
// LLDB: (zoo::Ring<short, 2>) ring = {
// LLDB: [1] = 6
int main() {
  Cat cat;
  Animal &animal = cat;
  std::string name = "Tom";
  std::vector<int> sizes = {1, 2, 3};
  Mood mood = Mood::Hungry;
  int Animal::*member = &Animal::legs;
  Ring<short, 2> ring = {{5, 6}};
  return cat.speak(ring.size()) != -18;
}
