#include "memref.h"

int64_t verifyMemRefF32(int64_t, Descriptor *, Descriptor *), verifyMemRefF64(int64_t, Descriptor *, Descriptor *),
    verifyMemRefI32(int64_t, Descriptor *, Descriptor *), verifyMemRefC32(int64_t, Descriptor *, Descriptor *),
    _mlir_ciface_verifyMemRefF16(Unranked *, Unranked *), _mlir_ciface_verifyMemRefBF16(Unranked *, Unranked *);

#define SHOW(label, count) printf("%s: %lld\n", label, (long long)(count))

int main(void) {
  ANNOUNCE_BUFFER();
  float floats[] = {1, 1.0000005f, 1.00001f, INFINITY, NAN, -0.0f};
  float expected_floats[] = {1, 1, 1, INFINITY, NAN, 0};
  SHOW("f32", verifyMemRefF32(1, MEMREF(floats, 0, 6, 1), MEMREF(expected_floats, 0, 6, 1)));
  SHOW("complex", verifyMemRefC32(1, MEMREF(floats, 0, 1, 1), MEMREF(expected_floats, 0, 1, 1)));
  SHOW("rank 0", verifyMemRefF32(0, MEMREF(floats, 2, 0), MEMREF(expected_floats, 2, 0)));

  double doubles[] = {1 + 1e-13, 1 + 1e-11}, expected_doubles[] = {1, 1};
  SHOW("f64", verifyMemRefF64(1, MEMREF(doubles, 0, 2, 1), MEMREF(expected_doubles, 0, 2, 1)));

  uint16_t halves[] = {0x3c00, 0x3c01, 0x8000, 0x7fff}, expected_halves[] = {0x3c00, 0x3c00, 0, 0x7fff};
  SHOW("f16", _mlir_ciface_verifyMemRefF16(UNRANKED(1, halves, 0, 4, 1), UNRANKED(1, expected_halves, 0, 4, 1)));
  SHOW("bf16", _mlir_ciface_verifyMemRefBF16(UNRANKED(1, halves, 0, 4, 1), UNRANKED(1, expected_halves, 0, 4, 1)));

  int32_t counting[32], zeros[32] = {0};
  for (int i = 0; i < 32; i++)
    counting[i] = i;
  SHOW("many", verifyMemRefI32(2, MEMREF(counting, 1, 3, 4, 10, 2), MEMREF(zeros, 1, 3, 4, 10, 2)));
  SHOW("empty", verifyMemRefI32(2, MEMREF(counting, 1, 3, 0, 1, 1), MEMREF(zeros, 1, 3, 0, 1, 1)));
  SHOW("layout", verifyMemRefI32(1, MEMREF(buffer, 0, 2, 1), MEMREF(buffer, 0, 3, 1)));
}
