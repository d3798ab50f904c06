// As much of cuBLAS as benches/gpu.py calls, over the driver's copies. With -DWRONG its products are off by one.
#include <dlfcn.h>
#include <stdlib.h>

static int copy(void *to, const void *from, size_t bytes) {
    void *driver = dlopen("libcuda.so", RTLD_NOW);
    int (*start)(void *, const void *, size_t, void *) = dlsym(driver, "cuMemcpyAsync");
    int (*finish)(void *) = dlsym(driver, "cuStreamSynchronize");
    return start(to, from, bytes, NULL) || finish(NULL);
}

#ifndef WRONG
#define WRONG 0
#endif

int cublasCreate_v2(void **handle) { return !(*handle = malloc(1)); }
int cublasDestroy_v2(void *handle) { return free(handle), 0; }

#define GEMM(name, T)                                                                                                  \
    int name(void *handle, int turns_a, int turns_b, int m, int n, int k, const T *alpha, const T *a, int lda,         \
             const T *b, int ldb, const T *beta, T *c, int ldc) {                                                      \
        T x[lda * k], y[ldb * n], z[ldc * n];                                                                          \
        if (!handle || turns_a || turns_b || *beta != 0 || copy(x, a, sizeof x) || copy(y, b, sizeof y)) return 7;     \
        for (int i = 0; i < m; i++)                                                                                    \
            for (int j = 0; j < n; j++) {                                                                              \
                z[i + j * ldc] = WRONG;                                                                                \
                for (int l = 0; l < k; l++) z[i + j * ldc] += *alpha * x[i + l * lda] * y[l + j * ldb];                \
            }                                                                                                          \
        return copy(c, z, sizeof z);                                                                                   \
    }

GEMM(cublasSgemm_v2, float)
GEMM(cublasDgemm_v2, double)
