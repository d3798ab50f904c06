// Calls the runtime as compiled code does. The argument names the scenario.
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void tahr_gpu_use_simulator(void), tahr_gpu_use_driver(void), mgpuSetDefaultDevice(int32_t);
void *mgpuModuleLoad(const void *, size_t), *mgpuModuleLoadJIT(const char *, int), mgpuModuleUnload(void *);
void *mgpuModuleGetFunction(void *, const char *);
void mgpuLaunchKernel(void *, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int32_t, void *, void **, void **, size_t);
void *mgpuStreamCreate(void), mgpuStreamDestroy(void *), mgpuStreamSynchronize(void *), mgpuStreamWaitEvent(void *, void *);
void *mgpuEventCreate(void), mgpuEventDestroy(void *), mgpuEventSynchronize(void *), mgpuEventRecord(void *, void *);
void *mgpuMemAlloc(uint64_t, void *, _Bool), mgpuMemFree(void *, void *), mgpuMemcpy(void *, void *, size_t, void *);
void mgpuMemset16(void *, uint16_t, size_t, void *), mgpuMemset32(void *, uint32_t, size_t, void *);
void mgpuMemHostRegister(void *, uint64_t), mgpuMemHostUnregister(void *);
void mgpuMemHostRegisterMemRef(int64_t, void *, int64_t), mgpuMemHostUnregisterMemRef(int64_t, void *, int64_t);

enum { N = 100, BYTES = N * sizeof(float) };
static float x[N], y[N];
static char kernels[4096], counter[4096];

static void read_text(const char *path, char *text) {
  FILE *file = fopen(path, "r");
  if (!file || !fread(text, 1, 4095, file)) exit(2);
  fclose(file);
}

static void *kernel(const char *name) { return mgpuModuleGetFunction(mgpuModuleLoadJIT(kernels, 2), name); }

static void saxpy(uint32_t n, float *from, float *to, void *stream) {
  float a = 2;
  void *arguments[] = {&n, &a, &from, &to};
  mgpuLaunchKernel(kernel("saxpy"), (n + 63) / 64, 1, 1, 64, 1, 1, 0, stream, arguments, NULL, 4);
}

static float *upload(float *values, void *stream) {
  float *device = mgpuMemAlloc(BYTES, stream, 0);
  mgpuMemcpy(device, values, BYTES, stream);
  return device;
}

static void print_sum(const float *values) {
  float sum = 0;
  for (int i = 0; i < N; i++) sum += values[i];
  printf("%g\n", sum);
}

static void *on_one_stream(void *unused) {
  void *stream = mgpuStreamCreate();
  float *device_x = upload(x, stream), *device_y = upload(y, stream);
  saxpy(N, device_x, device_y, stream);
  mgpuMemcpy(y, device_y, BYTES, stream);
  mgpuStreamSynchronize(stream);
  print_sum(y);
  mgpuMemFree(device_x, stream);
  mgpuMemFree(device_y, stream);
  mgpuStreamDestroy(stream);
  return unused;
}

static void on_two_streams(int waits) {
  void *first = mgpuStreamCreate(), *second = mgpuStreamCreate(), *event = mgpuEventCreate();
  float *device_x = upload(x, first), *device_y = upload(y, second);
  mgpuEventRecord(event, first);
  if (waits) mgpuStreamWaitEvent(second, event);
  saxpy(N, device_x, device_y, second);
  mgpuMemcpy(y, device_y, BYTES, second);
  mgpuEventRecord(event, second);
  mgpuEventSynchronize(event);
  print_sum(y);
  mgpuEventDestroy(event);
}

static void fills_and_copies(void) {
  uint32_t words[3], *first = mgpuMemAlloc(12, NULL, 0), *second = mgpuMemAlloc(12, NULL, 0);
  mgpuMemset32(first, 0x11223344, 3, NULL);
  mgpuMemset16(first + 1, 0xabcd, 3, NULL);
  mgpuMemcpy(second, first, 12, NULL);
  mgpuMemcpy(words, second, 12, NULL);
  mgpuMemcpy(words, words + 2, 2, NULL);
  printf("%x %x %x\n", words[0], words[1], words[2]);
  void *nothing = mgpuMemAlloc(0, NULL, 0);
  mgpuMemcpy(nothing, NULL, 0, NULL);
  mgpuMemset32(nothing, 0, 0, NULL);
  mgpuMemFree(nothing, NULL);
}

static void in_host_memory(void) {
  // A view that starts at the last element and runs backwards.
  struct { float *allocated, *aligned; int64_t offset, size, stride; } view = {x, x, N - 1, N, -1};
  float *shared = mgpuMemAlloc(BYTES, NULL, 1);
  memcpy(shared, y, BYTES);
  mgpuMemHostRegister(x + 10, 40);
  mgpuMemHostRegisterMemRef(1, &view, sizeof(float));
  mgpuMemHostUnregister(x + 10);
  saxpy(N, x, shared, NULL);
  mgpuStreamSynchronize(NULL);
  print_sum(shared);
  mgpuMemHostUnregisterMemRef(1, &view, sizeof(float));
  mgpuMemFree(shared, NULL);
}

static void count(void *module) {
  mgpuLaunchKernel(mgpuModuleGetFunction(module, "count"), 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL, 0);
  mgpuStreamSynchronize(NULL);
  printf("host\n");
}

static void module_state(void) {
  void *first = mgpuModuleLoad(counter, strlen(counter)), *again = mgpuModuleLoad(counter, strlen(counter) + 1);
  count(first);
  mgpuModuleUnload(first);
  count(again);
  count(mgpuModuleLoadJIT(strdup(counter), 0));
  mgpuModuleUnload(again);
  count(mgpuModuleLoadJIT(counter, 0));
}

int main(int count, char **arguments) {
  read_text("kernels.ptx", kernels);
  read_text("counter.ptx", counter);
  for (int i = 0; i < N; i++) x[i] = i, y[i] = 1;
  for (int index = 1; index < count; index++) {
#define SCENARIO(name) if (!strcmp(arguments[index], name))
    SCENARIO("use-simulator") tahr_gpu_use_simulator();
    SCENARIO("use-driver") tahr_gpu_use_driver();
    SCENARIO("one-stream") on_one_stream(NULL);
    SCENARIO("two-streams") on_two_streams(1);
    SCENARIO("missing-wait") on_two_streams(0);
    SCENARIO("fills") fills_and_copies();
    SCENARIO("host-memory") in_host_memory();
    SCENARIO("module-state") module_state();
    SCENARIO("load-and-unload") mgpuModuleUnload(mgpuModuleLoadJIT(strdup(kernels), 2));
    SCENARIO("roomy") mgpuLaunchKernel(kernel("roomy"), 1, 1, 1, 1, 1, 1, 65536, NULL, NULL, NULL, 0);
    SCENARIO("other-thread") {
      pthread_t thread;
      pthread_create(&thread, NULL, on_one_stream, NULL);
      pthread_join(thread, NULL);
    }
    SCENARIO("overrun") saxpy(N + 1, upload(x, NULL), upload(y, NULL), NULL);
    SCENARIO("host-pointer") saxpy(N, x, upload(y, NULL), NULL);
    SCENARIO("wait") mgpuStreamSynchronize(NULL);
    SCENARIO("huge-block") mgpuLaunchKernel(kernel("roomy"), 1, 1, 1, 2048, 1, 1, 0, NULL, NULL, NULL, 0);
    SCENARIO("negative-grid") mgpuLaunchKernel(kernel("roomy"), -1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL, 0);
    SCENARIO("missing-kernel") kernel("daxpy");
    SCENARIO("bad-text") mgpuModuleLoadJIT(".version 7.0\n.target sm_80\n.address_size 64\n.entry k() { frob; }", 2);
    SCENARIO("null-module") mgpuModuleLoadJIT(NULL, 2);
    SCENARIO("too-much-memory") mgpuMemAlloc(1ull << 60, NULL, 0);
    SCENARIO("no-such-device") mgpuSetDefaultDevice(7);
    SCENARIO("stale-stream") {
      void *stream = mgpuStreamCreate();
      mgpuStreamDestroy(stream);
      mgpuStreamSynchronize(stream);
    }
  }
}
