#include "memref.h"

void memrefCopy(int64_t, Unranked *, Unranked *);

static int16_t source[12], target[12];

static void copy(const char *label, int64_t element_size, Unranked *from, Unranked *to) {
  for (int i = 0; i < 12; i++)
    source[i] = 1000 + i, target[i] = i;
  memrefCopy(element_size, from, to);
  printf("%s:", label);
  for (int i = 0; i < 12; i++)
    printf(" %d", target[i]);
  puts("");
}

int main(void) {
  copy("rank 0", 2, UNRANKED(0, source, 3, 0), UNRANKED(0, target, 5, 0));
  copy("contiguous", 2, UNRANKED(3, source, 0, 2, 2, 3, 6, 3, 1), UNRANKED(3, target, 0, 2, 2, 3, 6, 3, 1));
  copy("rows", 2, UNRANKED(2, source, 1, 3, 2, 4, 1), UNRANKED(2, target, 2, 3, 2, 3, 1));
  copy("transposed", 2, UNRANKED(2, source, 0, 3, 4, 1, 3), UNRANKED(2, target, 0, 3, 4, 4, 1));
  copy("unit dimension", 2, UNRANKED(2, source, 0, 3, 1, 2, 99), UNRANKED(2, target, 0, 3, 1, 1, 1));
  copy("reversed", 2, UNRANKED(1, source, 11, 5, -2), UNRANKED(1, target, 0, 5, 1));
  copy("broadcast", 2, UNRANKED(2, source, 0, 3, 2, 0, 1), UNRANKED(2, target, 0, 3, 2, 2, 1));
  copy("six-byte elements", 6, UNRANKED(1, source, 1, 2, 2), UNRANKED(1, target, 0, 2, 1));
  copy("empty", 2, UNRANKED(2, 0, 0, 3, 0, 1, 1), UNRANKED(2, target, 0, 3, 0, 1, 1));
  copy("overlapping down", 2, UNRANKED(1, target, 2, 6, 1), UNRANKED(1, target, 0, 6, 1));
  copy("overlapping up", 2, UNRANKED(1, target, 0, 6, 1), UNRANKED(1, target, 2, 6, 1));
}
