// Says whether math functions come from the system's libm, as they do in the JIT.
#define _GNU_SOURCE
#include "memref.h"
#include <dlfcn.h>

void printNewline(void);

int main(void) {
  printf("%d %d", cbrt == dlsym(RTLD_DEFAULT, "cbrt"), fmod == dlsym(RTLD_DEFAULT, "fmod"));
  printNewline();
}
