#include "memref.h"

void printMemrefF32(int64_t, Descriptor *), printMemrefF64(int64_t, Descriptor *),
    printMemrefI32(int64_t, Descriptor *), printMemrefI64(int64_t, Descriptor *),
    printMemrefInd(int64_t, Descriptor *), printMemrefC32(int64_t, Descriptor *),
    printMemrefC64(int64_t, Descriptor *);
void _mlir_ciface_printMemrefI8(Unranked *), _mlir_ciface_printMemrefI16(Unranked *),
    _mlir_ciface_printMemrefF16(Unranked *), _mlir_ciface_printMemrefBF16(Unranked *),
    _mlir_ciface_printMemrefF32(Unranked *), _mlir_ciface_printMemrefShapeF32(Unranked *);
void _mlir_ciface_printMemref0dF32(Descriptor *), _mlir_ciface_printMemref1dF32(Descriptor *),
    _mlir_ciface_printMemref2dF32(Descriptor *), _mlir_ciface_printMemref3dF32(Descriptor *),
    _mlir_ciface_printMemref4dF32(Descriptor *), _mlir_ciface_printMemref1dI64(Descriptor *),
    _mlir_ciface_printMemrefVector4x4xf32(Descriptor *);

int main(void) {
  ANNOUNCE_BUFFER();
  for (int i = 0; i < 100; i++)
    LOAD_AT(4 * i, float, i);

  puts("ranks");
  printMemrefF32(0, MEMREF(buffer, 7, 0));
  printMemrefF32(1, MEMREF(buffer, 0, 4, 1));
  printMemrefF32(2, MEMREF(buffer, 0, 3, 3, 3, 1));
  printMemrefF32(3, MEMREF(buffer, 0, 3, 2, 3, 6, 3, 1));
  printMemrefF32(4, MEMREF(buffer, 0, 2, 3, 2, 2, 12, 4, 2, 1));

  puts("dimensions of size 1");
  printMemrefF32(1, MEMREF(buffer, 0, 1, 1));
  printMemrefF32(2, MEMREF(buffer, 0, 3, 1, 1, INT64_MAX));
  printMemrefF32(4, MEMREF(buffer, 0, 1, 2, 1, 2, 4, 2, 2, 1));

  puts("strided, reversed, broadcast");
  _mlir_ciface_printMemrefF32(UNRANKED(2, buffer, 5, 2, 3, 2, 10));
  _mlir_ciface_printMemrefF32(UNRANKED(2, buffer, 20, 3, 3, -5, 0));

  puts("ranked");
  _mlir_ciface_printMemref0dF32(MEMREF(buffer, 1, 0));
  _mlir_ciface_printMemref1dF32(MEMREF(buffer, 1, 2, 1));
  _mlir_ciface_printMemref2dF32(MEMREF(buffer, 1, 1, 2, 2, 1));
  _mlir_ciface_printMemref3dF32(MEMREF(buffer, 1, 1, 1, 2, 2, 2, 1));
  _mlir_ciface_printMemref4dF32(MEMREF(buffer, 1, 1, 1, 1, 2, 2, 2, 2, 1));
  _mlir_ciface_printMemrefVector4x4xf32(MEMREF(buffer, 0, 2, 2, 2, 1));

  puts("shapes");
  _mlir_ciface_printMemrefShapeF32(UNRANKED(2, buffer, 3, 0, 5, 5, 1));
  _mlir_ciface_printMemrefShapeF32(UNRANKED(0, 0, 0, 0));

  puts("element types");
  LOAD(float, NAN, -NAN, INFINITY, -INFINITY, -0.0f, 1e6f);
  printMemrefF32(1, MEMREF(buffer, 0, 6, 1));
  printMemrefC32(1, MEMREF(buffer, 1, 2, 1));
  LOAD(double, 1e-5, 0.1234567, -1e300, 123456);
  printMemrefF64(1, MEMREF(buffer, 0, 4, 1));
  printMemrefC64(1, MEMREF(buffer, 0, 2, 1));
  LOAD(int64_t, -1, INT64_MIN);
  printMemrefI64(1, MEMREF(buffer, 0, 2, 1));
  _mlir_ciface_printMemref1dI64(MEMREF(buffer, 0, 2, 1));
  printMemrefInd(1, MEMREF(buffer, 0, 2, 1));
  LOAD(int32_t, -1, INT32_MAX);
  printMemrefI32(1, MEMREF(buffer, 0, 2, 1));
  LOAD(uint16_t, 0x3c00, 0xc000, 0x7c00);
  _mlir_ciface_printMemrefI16(UNRANKED(1, buffer, 0, 3, 1));
  _mlir_ciface_printMemrefF16(UNRANKED(1, buffer, 0, 3, 1));
  _mlir_ciface_printMemrefBF16(UNRANKED(1, buffer, 0, 3, 1));
  LOAD(char, 'h', 'i', '!');
  _mlir_ciface_printMemrefI8(UNRANKED(1, buffer, 0, 3, 1));
}
