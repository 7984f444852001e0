/* GPU memory for the tests, straight from the CUDA runtime. A fault abandons the case. */
#ifndef CROUT_TESTS_DEVICE_H
#define CROUT_TESTS_DEVICE_H

#include "base/view.h"

/* Aligned to 256 bytes, not initialised, and given back when the case ends. */
void *gpu_case_memory(size_t bytes);
/* Both wait for the copy; reading first waits for all the work on the GPU. */
void gpu_write(void *to, const void *from, size_t bytes);
void gpu_read(void *to, const void *from, size_t bytes);
void gpu_pin_for_case(void *memory, size_t bytes);
bool gpu_is_alive(void);

#endif
