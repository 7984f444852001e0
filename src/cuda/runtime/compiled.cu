// Only nvcc knows which targets it was given.
#include "cuda/runtime/compiled.h"

extern "C" int min_compiled_capability()
{
#ifdef __CUDA_ARCH_LIST__
    constexpr int ascending[] = {__CUDA_ARCH_LIST__};
    return ascending[0] / 10;
#else
    return 0;
#endif
}
