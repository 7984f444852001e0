#define KERNELS f32_portable
#define REAL_BYTES 4
#define PARTS 1
#define VECTOR_BYTES 16
#include "cpu/typed/instance.h"
