#include "memref.h"

void printI64(int64_t), printU64(uint64_t), printF32(float), printF64(double), printF16(uint16_t),
    printBF16(uint16_t), printString(const char *), printOpen(void), printClose(void), printComma(void),
    printNewline(void), printFlops(double);

#define LIST(function, type, ...)              \
  do {                                         \
    type values[] = {__VA_ARGS__};             \
    printf("%s ", #function);                  \
    printOpen();                               \
    for (size_t i = 0; i < COUNT(values); i++) \
      i ? printComma() : (void)0, function(values[i]); \
    printClose();                              \
    printNewline();                            \
  } while (0)

int main(void) {
  LIST(printI64, int64_t, 0, -1, INT64_MIN, INT64_MAX);
  LIST(printU64, uint64_t, 0, UINT64_MAX);
  LIST(printF32, float, 0, -0.0f, NAN, -NAN, INFINITY, -INFINITY, 0.1f, 16777216, 1e-45f, 3.4028235e38f);
  LIST(printF64, double, 0, -0.0, NAN, -NAN, INFINITY, -INFINITY, 5e-324, -1.7976931348623157e308);
  LIST(printF64, double, 100000, 999999, 999999.5, 1e6, 1234565, 1234575, 1e-4, 9.999995e-5, 1e-5, 2.5, 1.0 / 3);
  LIST(printF16, uint16_t, 0, 0x8000, 1, 0x3ff, 0x400, 0x3c00, 0xc248, 0x7bff, 0x7c00, 0xfc00, 0x7e00, 0xfc01);
  LIST(printBF16, uint16_t, 0, 0x8000, 1, 0x3f80, 0xc049, 0x7f7f, 0x7f80, 0xff80, 0x7fc0, 0xffc0);
  printString("100%d ");
  puts("between");
  printString("after\n");
  printFlops(1234567890.123);
  printFlops(0);
  printFlops(-INFINITY);
  printFlops(NAN);
}
