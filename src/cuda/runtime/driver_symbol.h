/* Finds a function in NVIDIA's driver library. The library isn't linked, so that crout also loads without it. */
#ifndef CROUT_CUDA_RUNTIME_DRIVER_SYMBOL_H
#define CROUT_CUDA_RUNTIME_DRIVER_SYMBOL_H

#include <dlfcn.h>
#include <stddef.h>

static inline void *driver_symbol(const char *name)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    return library ? dlsym(library, name) : NULL;
}

#endif
