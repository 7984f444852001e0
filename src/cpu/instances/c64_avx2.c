#define KERNELS c64_avx2
#define REAL_BYTES 4
#define PARTS 2
#define VECTOR_BYTES 32
#include "cpu/typed/instance.h"
