#define KERNELS f32_avx2
#define REAL_BYTES 4
#define PARTS 1
#define VECTOR_BYTES 32
#include "cpu/typed/instance.h"
