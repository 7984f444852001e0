/* What the tests that call the CUDA runtime share. Whatever these make is destroyed when the case ends. */
#ifndef CROUT_TESTS_SUITE_CUDA_RUNTIME_H
#define CROUT_TESTS_SUITE_CUDA_RUNTIME_H

#include "support/harness.h"

#include <cuda_runtime_api.h>
#include <stdatomic.h>

#ifdef CROUT_EMULATED
enum { IS_EMULATED = true };
#else
enum { IS_EMULATED = false };
#endif

bool expect_cuda(cudaError_t error);
crout_statistics statistics_of(crout_context *context);
/* A case that is skipped unless the machine has what it needs. */
bool begin_case_if(bool is_possible, const char *label);

/* On the current device. It doesn't wait for the default stream, so work that strays there is out of order. */
cudaStream_t new_stream(void);
/* Also makes it the stream of ctx. */
cudaStream_t use_new_stream(void);

typedef struct gate {
    atomic_bool open, timed_out;
} gate;

/* Holds up the stream until the gate is opened, which the host can do only if no call waits for the stream. */
gate *close_gate(cudaStream_t stream);
/* One gate for two streams, which start at the same moment when it is opened. */
gate *close_gate_of_both(cudaStream_t one, cudaStream_t other);
/* Makes `later` wait for what is in `earlier` now. */
void order_streams(cudaStream_t earlier, cudaStream_t later);

/* n, columns, count, and whether checked: one launch, look-ahead on several streams, few right-hand sides, a batch. */
extern const int shapes[6][4];
bool begin_shape(trial_kind kind, int s);

/* New random data of the trial's shapes. */
trial data_like(const trial *t);
/* A solve that takes scratch memory and, where the configuration allows its size, the side streams too. */
trial solve_with_scratch(void);

/* Until the case ends, the CPU has one thread, so that CROUT_AUTO prefers a GPU for matrices of order 160 in c128. */
void slow_down_cpu(void);

/* Runs the calling test again in a new process, with these variables set, and expects it to pass there. It is true in
 * that process, and false in this one. */
#define IN_OWN_PROCESS(variables) in_own_process(__func__ + strlen("test_"), variables)
bool in_own_process(const char *test_name, const char *variables);

#endif
