// Cases where MLIR's libraries read out of bounds, have no defined result, or lack the function.
#include "memref.h"

void printMemrefF32(int64_t, Descriptor *), printMemrefI16(int64_t, Descriptor *), printCString(const char *),
    _mlir_ciface_stdSortF32(uint64_t, Descriptor *);

int main(void) {
  ANNOUNCE_BUFFER();
  printMemrefF32(1, MEMREF(0, 0, 0, 1));
  printMemrefF32(2, MEMREF(0, 0, 0, 3, 3, 1));
  printMemrefF32(3, MEMREF(0, 0, 2, 0, 3, 0, 3, 1));

  LOAD(int16_t, -2, 7);
  printMemrefI16(1, MEMREF(buffer, 0, 2, 1));
  printCString("text\n");

  LOAD(float, 3, 50, NAN, 40, 1, 30, 2);
  _mlir_ciface_stdSortF32(100, MEMREF(buffer, 0, 4, 2));
  printMemrefF32(1, MEMREF(buffer, 0, 7, 1));
}
