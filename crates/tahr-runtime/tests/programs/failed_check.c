#include "memref.h"

void printI64(int64_t), tahr_check_failed_values(const char *, int64_t, int64_t);

// A program's own definition takes the place of the runtime's.
void printComma(void) { printf(" then "); }

int main(void) {
  printI64(1);
  printComma();
  printI64(2);
  tahr_check_failed_values("a.mlir:1:2: error: index {} is out of bounds for size {}", -1, 4);
  puts("not reached");
}
