/* Calls the functions of layers.mg, as C or as C++: cc caller.c layers.o */
#include <stdio.h>
#include <stdlib.h>

#include "layers.h"

static TahrMemRef2 matrix(double *data, int64_t rows, int64_t columns) {
  TahrMemRef2 described = {data, data, 0, {rows, columns}, {columns, 1}};
  return described;
}

static void show_and_free(TahrMemRef2 result) {
  const double *data = (const double *)result.aligned + result.offset;
  printf("%dx%d:", (int)result.sizes[0], (int)result.sizes[1]);
  for (int64_t i = 0; i < result.sizes[0] * result.sizes[1]; i++) printf(" %g", data[i]);
  printf("\n");
  free(result.allocated);
}

int main(void) {
  double x[] = {1, 2, 3, 4}, w[] = {1, 0.5, -1, 1}, b[] = {0, 0};
  TahrMemRef2 input = matrix(x, 2, 2), weights = matrix(w, 2, 2), bias = matrix(b, 1, 2), result;
  _mlir_ciface_dense(&result, &input, &weights, &bias);
  show_and_free(result);
  /* Without the prefix, each descriptor's fields are passed one by one. */
  show_and_free(centre(x, x, 0, 2, 2, 2, 1));
  return 0;
}
