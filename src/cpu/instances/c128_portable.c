#define KERNELS c128_portable
#define REAL_BYTES 8
#define PARTS 2
#define VECTOR_BYTES 16
#include "cpu/typed/instance.h"
