#define KERNELS f64_portable
#define REAL_BYTES 8
#define PARTS 1
#define VECTOR_BYTES 16
#include "cpu/typed/instance.h"
