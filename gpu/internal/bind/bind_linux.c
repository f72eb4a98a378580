#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>

// Every NVML argument and result is an integer, a pointer or a handle that
// wraps one, and no function takes more than eight. On amd64 and arm64 one
// signature therefore passes them all on; spare arguments are ignored.
typedef uintptr_t word;
typedef word (*function)(word, word, word, word, word, word, word, word);

// Hidden, so that dlsym finds the driver's function and not this one. go-nvml
// opens the library with RTLD_GLOBAL, and may close it: nothing is cached.
#define FORWARD_OR(name, absent)                                            \
  __attribute__((visibility("hidden"))) word name(                          \
      word a, word b, word c, word d, word e, word f, word g, word h) {     \
    function driver = (function)dlsym(RTLD_DEFAULT, #name);                 \
    return driver ? driver(a, b, c, d, e, f, g, h) : (word)(absent);        \
  }

enum { FUNCTION_NOT_FOUND = 13 };
#define FORWARD(name) FORWARD_OR(name, FUNCTION_NOT_FOUND)

FORWARD_OR(nvmlErrorString, "unknown NVML error")
#include "symbols.h"
