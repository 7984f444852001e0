/* The emulator's driver is linked in, and hands out its functions by name. */
#ifndef CROUT_CUDA_RUNTIME_DRIVER_SYMBOL_H
#define CROUT_CUDA_RUNTIME_DRIVER_SYMBOL_H

#ifdef __cplusplus
extern "C"
#endif
    void *
    driver_symbol(const char *name);

#endif
