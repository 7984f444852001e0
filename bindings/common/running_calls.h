/* Keeps a process's exit apart from the calls that its daemon threads are making. Exit handlers free the BLAS's buffers
 * and shut CUDA down, which would crash a thread that is still computing. */
#ifndef CROUT_BINDINGS_RUNNING_CALLS_H
#define CROUT_BINDINGS_RUNNING_CALLS_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* These two enclose each use of the library. Once the exit has begun, begin_call never returns. */
void begin_call(void);
void end_call(void);

/* Whether the exit has begun. A progress callback then cancels its call. */
bool is_exiting(void);

/* The exit handler: waits a few seconds at most for the running calls to end. */
void end_running_calls(void);

/* Blocks this thread until the process ends. */
__attribute__((noreturn)) void park_thread(void);

#ifdef __cplusplus
}
#endif

#endif
