#define KERNELS c128_avx2
#define REAL_BYTES 8
#define PARTS 2
#define VECTOR_BYTES 32
#include "cpu/typed/instance.h"
