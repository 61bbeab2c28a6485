// Runs the calls of the ABI sweep. Each line of input is a signature's index, a pairing and the source in
// hexadecimal. Each line of output is what was seen.
#include <stdio.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
static LONG CALLBACK crash(EXCEPTION_POINTERS *e) { ExitProcess(1); }
#endif

enum { capacity = 1 << 15 };

struct functions {
  void (*caller)(void *);
  void *callee, *relay;
};

extern struct functions ours[], theirs[];
_Alignas(64) unsigned char source[capacity], seen[capacity];
void *relayed;

// Apple's name for it, for code that was retargeted.
void *_memcpy(void *to, const void *from, size_t size) { return memcpy(to, from, size); }

static int digit(char c) { return c <= '9' ? c - '0' : c - 'a' + 10; }

int main(void) {
  static char text[2 * capacity + 1];
  char caller, callee;
#ifdef _WIN32
  AddVectoredExceptionHandler(1, crash); // or a debugger starts
#endif
  for (int i; scanf("%d %c%c %s", &i, &caller, &callee, text) == 4;) {
    size_t size = strlen(text) / 2;
    for (size_t k = 0; k < size; k++) {
      source[k] = digit(text[2 * k]) << 4 | digit(text[2 * k + 1]);
      seen[k] = ~source[k];
    }
    unsigned char sum = 0;
    for (size_t k = 0; k < size; k++) sum += source[k];
    relayed = theirs[i].callee;
    void *target = callee == 'o' ? ours[i].callee : callee == 'r' && ours[i].relay ? ours[i].relay : relayed;
#ifdef __x86_64__
    __asm__ volatile("emms"); // a faulty call may have left something on the x87 stack
#endif
    (caller == 'o' ? ours : theirs)[i].caller(target);
    for (size_t k = 0; k < size; k++) {
      sum -= source[k];
      text[2 * k] = "0123456789abcdef"[seen[k] >> 4];
      text[2 * k + 1] = "0123456789abcdef"[seen[k] & 15];
    }
    puts(sum == 0 ? text : "spoilt");
    fflush(stdout);
  }
  return 0;
}
