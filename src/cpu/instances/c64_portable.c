#define KERNELS c64_portable
#define REAL_BYTES 4
#define PARTS 2
#define VECTOR_BYTES 16
#include "cpu/typed/instance.h"
