// Runs a kernel in the simulator, and then one that fails.
#include <stdint.h>
#include <stdio.h>

void tahr_gpu_use_simulator(void), *mgpuModuleLoadJIT(const char *, int), *mgpuModuleGetFunction(void *, const char *);
void *mgpuMemAlloc(uint64_t, void *, _Bool), mgpuMemcpy(void *, void *, size_t, void *);
void mgpuLaunchKernel(void *, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int32_t, void *, void **, void **, size_t);

static const char text[] = ".version 7.0 .target sm_80 .address_size 64\n"
                           ".entry k(.param .u64 p) { .reg .b64 %p; ld.param.u64 %p, [p]; st.u32 [%p], 42; }";

int main(void) {
  tahr_gpu_use_simulator();
  void *kernel = mgpuModuleGetFunction(mgpuModuleLoadJIT(text, 2), "k");
  int answer, *pointer = mgpuMemAlloc(sizeof answer, NULL, 0);
  void *arguments[] = {&pointer};
  mgpuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL, 1);
  mgpuMemcpy(&answer, pointer, sizeof answer, NULL);
  printf("%d", answer);
  pointer = &answer;
  mgpuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL, 1);
}
