// Declarations shared by the test programs.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  void *allocated, *aligned;
  int64_t offset, sizes_then_strides[8];
} Descriptor;

typedef struct {
  int64_t rank;
  Descriptor *descriptor;
} Unranked;

// MEMREF(data, offset, sizes..., strides...)
#define MEMREF(data, offset, ...) (&(Descriptor){0, data, offset, {__VA_ARGS__}})
#define UNRANKED(rank, ...) (&(Unranked){rank, MEMREF(__VA_ARGS__)})
#define COUNT(array) (sizeof(array) / sizeof *(array))

// Printed memrefs all live here, so that one address has to be masked in the output.
static _Alignas(64) unsigned char buffer[4096];
#define ANNOUNCE_BUFFER() printf("buffer %p\n", (void *)buffer)
#define LOAD_AT(byte, type, ...) memcpy(buffer + (byte), (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))
#define LOAD(...) LOAD_AT(0, __VA_ARGS__)
