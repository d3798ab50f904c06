#include "memref.h"
#include <time.h>

void *rtsrand(uint64_t), rtdrand(void *), _mlir_ciface_shuffle(Descriptor *, void *);
uint64_t rtrand(void *, uint64_t);
void _mlir_ciface_stdSortI64(uint64_t, Descriptor *), _mlir_ciface_stdSortF32(uint64_t, Descriptor *),
    _mlir_ciface_stdSortF64(uint64_t, Descriptor *);
void *mlirAlloc(uint64_t), *mlirAlignedAlloc(uint64_t, uint64_t), mlirFree(void *), mlirAlignedFree(void *);
double rtclock(void);
int64_t _mlir_ciface_nanoTime(void);

static uint64_t numbers[70001];

// Shows the first numbers, and a hash of them all.
static void show(const char *label, uint64_t parameter, size_t count) {
  uint64_t hash = 0;
  printf("%s %llu:", label, (unsigned long long)parameter);
  for (size_t i = 0; i < count; i++) {
    hash = hash * 31 + numbers[i];
    if (i < 3)
      printf(" %llu", (unsigned long long)numbers[i]);
  }
  printf(" hash %llx\n", (unsigned long long)hash);
}

int main(void) {
  void *generator = rtsrand(0x10000002a);
  uint64_t bounds[] = {0, 1, 100, 3000000000, UINT32_MAX, 1ull << 32, 1000000000000, UINT64_MAX};
  for (size_t i = 0; i < COUNT(bounds); i++) {
    for (int j = 0; j < 2000; j++)
      numbers[j] = rtrand(generator, bounds[i]);
    show("rtrand", bounds[i], 2000);
  }
  int64_t lengths[] = {0, 1, 2, 3, 10, 11, 65535, 65536, 70001};
  for (size_t i = 0; i < COUNT(lengths); i++) {
    _mlir_ciface_shuffle(MEMREF(numbers, 0, lengths[i], 1), generator);
    show("shuffle", lengths[i], lengths[i]);
  }
  rtdrand(generator);

  long long integers[] = {9, 5, -7, 3, 0};
  _mlir_ciface_stdSortI64(3, MEMREF(integers, 1, 4, 1));
  printf("%lld %lld %lld %lld %lld\n", integers[0], integers[1], integers[2], integers[3], integers[4]);
  float floats[] = {2.5, -INFINITY, -1};
  _mlir_ciface_stdSortF32(3, MEMREF(floats, 0, 3, 1));
  printf("%g %g %g\n", floats[0], floats[1], floats[2]);
  double doubles[] = {0.0, -0.0, -1};
  _mlir_ciface_stdSortF64(3, MEMREF(doubles, 0, 3, 1));
  printf("%g %g %g\n", doubles[0], doubles[1], doubles[2]);

  char *plain = mlirAlloc(16), *aligned = mlirAlignedAlloc(4096, 4096);
  puts(strcpy(plain, strcpy(aligned, (uintptr_t)aligned % 4096 ? "misaligned" : "aligned")));
  mlirFree(plain);
  mlirAlignedFree(aligned);

  // Only the units and the epoch are checked.
  printf("clocks %d %d\n", fabs(rtclock() - time(0)) < 86400, fabs(_mlir_ciface_nanoTime() / 1e9 - time(0)) < 86400);
}
