// A stand-in for libnvidia-ml.so.1. The nvmlstub package describes its readings and faults.
#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

typedef unsigned long long u64;
typedef uintptr_t device;  // the index plus one; 0 in calls about no GPU
typedef struct { unsigned gpu, memory; } utilization;
typedef struct { u64 total, free, used; } memory_v1;
typedef struct { unsigned version; u64 total, reserved, free, used; } memory_v2;

static const u64 GB = 1000000000;
static double loaded_at;

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec / 1e9;
}

static int fault(const char *function, device d, int *calls) {
  char name[128];
  snprintf(name, sizeof name, "NVMLSTUB_%s", function);
  const char *what = getenv(name);
  if (!what) return 0;
  const char *after = strchr(what, '@'), *only = strchr(what, '/');
  if (only && d != (device)atoi(only + 1) + 1) return 0;
  if (after && __sync_fetch_and_add(calls, 1) < atoi(after + 1)) return 0;
  while (!strncmp(what, "hang", 4)) pause();
  if (!strncmp(what, "crash", 5)) raise(SIGKILL);
  if (!strncmp(what, "socket", 6)) return 1000 + (socket(AF_INET, SOCK_STREAM, 0) < 0 ? errno : 0);
  return atoi(what);
}

#define ENTER(d)                           \
  static int calls;                        \
  int code = fault(__func__, (d), &calls); \
  if (code) return code

static unsigned milliwatts(device d) { return 100000 * d; }

const char *nvmlErrorString(int code) { return "Stub Error"; }

int nvmlInit_v2(void) {
  ENTER(0);
  loaded_at = now();
  return 0;
}

int nvmlDeviceGetCount_v2(unsigned *count) {
  ENTER(0);
  const char *gpus = getenv("NVMLSTUB_GPUS");
  *count = gpus ? atoi(gpus) : 1;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, device *d) {
  ENTER(index + 1);
  *d = index + 1;
  return 0;
}

int nvmlDeviceGetUUID(device d, char *uuid, unsigned size) {
  ENTER(d);
  snprintf(uuid, size, "GPU-stub-%d", (int)d - 1);
  return 0;
}

int nvmlDeviceGetName(device d, char *name, unsigned size) {
  ENTER(d);
  snprintf(name, size, "Stub GPU");
  return 0;
}

int nvmlDeviceGetUtilizationRates(device d, utilization *rates) {
  ENTER(d);
  *rates = (utilization){.gpu = 49 + d, .memory = 7};
  return 0;
}

int nvmlDeviceGetMemoryInfo(device d, memory_v1 *memory) {
  ENTER(d);
  *memory = (memory_v1){.total = 80 * GB, .free = 59 * GB, .used = 21 * GB};
  return 0;
}

int nvmlDeviceGetMemoryInfo_v2(device d, memory_v2 *memory) {
  ENTER(d);
  *memory = (memory_v2){memory->version, .total = 80 * GB, .reserved = GB, .free = 59 * GB, .used = 20 * GB};
  return 0;
}

int nvmlDeviceGetPowerUsage(device d, unsigned *power) {
  ENTER(d);
  *power = milliwatts(d);
  return 0;
}

int nvmlDeviceGetTotalEnergyConsumption(device d, u64 *millijoules) {
  ENTER(d);
  *millijoules = 1000000 + (now() - loaded_at) * milliwatts(d);
  return 0;
}
