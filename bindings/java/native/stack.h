/* A stack for the library. Java threads may have 256 KB or less, and a BLAS or the GPU's driver can need far more. */
#ifndef CROUT_JAVA_STACK_H
#define CROUT_JAVA_STACK_H

#include <stdbool.h>

/* Runs `work` on this thread, but on a large stack that it keeps. `work` must not call into the JVM.
 * Returns false if there is no memory for the stack. */
bool run_on_large_stack(void (*work)(void *), void *argument);

#endif
