#define KERNELS f32_avx512
#define REAL_BYTES 4
#define PARTS 1
#define VECTOR_BYTES 64
#include "cpu/typed/instance.h"
