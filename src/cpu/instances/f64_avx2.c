#define KERNELS f64_avx2
#define REAL_BYTES 8
#define PARTS 1
#define VECTOR_BYTES 32
#include "cpu/typed/instance.h"
