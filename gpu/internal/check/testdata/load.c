// Keeps the first GPU that CUDA sees busy, and holds 1 GiB on it, until stdin
// closes. It needs the driver's libcuda.so.1, and no CUDA toolkit.
#include <dlfcn.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

static void *cuda;

static void *find(const char *name) {
  void *function = cuda ? dlsym(cuda, name) : NULL;
  if (!function) {
    fprintf(stderr, "libcuda.so.1 or its %s cannot be loaded\n", name);
    exit(1);
  }
  return function;
}

#define CALL(name, types, ...)                                 \
  do {                                                         \
    int code = ((int(*) types)find(#name))(__VA_ARGS__);       \
    if (code) {                                                \
      fprintf(stderr, #name " gave CUDA error %d\n", code);    \
      return 1;                                                \
    }                                                          \
  } while (0)

int main(void) {
  const size_t bytes = 1 << 30;
  int device;
  void *context;
  unsigned long long memory;
  cuda = dlopen("libcuda.so.1", RTLD_NOW);
  CALL(cuInit, (unsigned), 0);
  CALL(cuDeviceGet, (int *, int), &device, 0);
  CALL(cuDevicePrimaryCtxRetain, (void **, int), &context, device);
  CALL(cuCtxSetCurrent, (void *), context);
  CALL(cuMemAlloc_v2, (unsigned long long *, size_t), &memory, bytes);
  puts("loaded");
  fflush(stdout);
  for (struct pollfd in = {0, POLLIN, 0}; !poll(&in, 1, 0);) {
    for (unsigned i = 0; i < 100; i++) CALL(cuMemsetD32_v2, (unsigned long long, unsigned, size_t), memory, i, bytes / 4);
    CALL(cuCtxSynchronize, (void));
  }
  return 0;
}
