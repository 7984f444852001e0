#include "suite/cuda/runtime.h"

#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { GATE_SECONDS = 2 };

bool expect_cuda(cudaError_t error)
{
    return expect(error == cudaSuccess, "CUDA says '%s'", cudaGetErrorString(error));
}

crout_statistics statistics_of(crout_context *context)
{
    crout_statistics statistics = {0};
    EXPECT(crout_get_statistics(context, &statistics) == CROUT_OK);
    return statistics;
}

bool begin_case_if(bool is_possible, const char *label)
{
    return begin_case(is_possible ? 1 : INT64_MAX, "%s", label);
}

static void destroy_stream(void *stream)
{
    cudaStreamDestroy(stream);
}

cudaStream_t new_stream(void)
{
    cudaStream_t stream = NULL;
    expect_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    at_case_end(destroy_stream, stream);
    return stream;
}

static void back_to_default_stream(void *context)
{
    crout_set_stream(context, NULL);
}

cudaStream_t use_new_stream(void)
{
    cudaStream_t stream = new_stream();
    expect_ok(crout_set_stream(ctx, stream));
    at_case_end(back_to_default_stream, ctx);
    return stream;
}

static void wait_at_gate(void *argument)
{
    gate *g = argument;
    double start = omp_get_wtime();
    while (!atomic_load(&g->open) && omp_get_wtime() - start < GATE_SECONDS)
        sched_yield();
    atomic_store(&g->timed_out, !atomic_load(&g->open));
}

static void open_gate_and_wait(void *argument)
{
    gate *g = argument;
    g->open = true;
    cudaDeviceSynchronize();
}

gate *close_gate(cudaStream_t stream)
{
    gate *g = case_memory(sizeof *g);
    at_case_end(open_gate_and_wait, g);
    expect_cuda(cudaLaunchHostFunc(stream, wait_at_gate, g));
    return g;
}

void order_streams(cudaStream_t earlier, cudaStream_t later)
{
    cudaEvent_t event = NULL;
    if (!expect_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming)))
        return;
    expect_cuda(cudaEventRecord(event, earlier));
    expect_cuda(cudaStreamWaitEvent(later, event, 0));
    cudaEventDestroy(event);
}

gate *close_gate_of_both(cudaStream_t one, cudaStream_t other)
{
    gate *g = close_gate(one);
    order_streams(one, other);
    return g;
}

const int shapes[6][4] = {{14, 3, 1, 0},  {600, 300, 1, 0}, {300, 1, 1, 0},
                          {12, 2, 40, 0}, {140, 2, 1, 1},   {12, 2, 40, 1}};

bool begin_shape(trial_kind kind, int s)
{
    bool costly = shapes[s][0] > 100 && (kind == TRY_ADD || kind == TRY_LU_SOLVE || kind == TRY_INV_TRIANGULAR);
    bool same_as_before = shapes[s][1] == 1 && (kind == TRY_LU || kind == TRY_INV || kind == TRY_GRAM ||
                                                kind == TRY_CHOLESKY || kind == TRY_INV_SPD);
    bool nothing_to_check = shapes[s][3] && (kind < TRY_SOLVE || kind == TRY_CHOLESKY);
    return !costly && !same_as_before && !nothing_to_check && !(gives_determinant(kind) && shapes[s][0] > 300) &&
           begin_case(shapes[s][0], "%s, check %d", trial_names[kind], shapes[s][3]);
}

trial data_like(const trial *t)
{
    trial data = trial_data(t->kind, t->a.type, t->a.rows, t->b.cols, t->a.count);
    data.flags = t->flags;
    return data;
}

trial solve_with_scratch(void)
{
    return placed_trial(TRY_SOLVE, CROUT_F64, smaller(case_size_limit(), 600), 2, 1, BY_ROWS);
}

static void restore_threads(void *count)
{
    omp_set_num_threads(*(int *)count);
}

void slow_down_cpu(void)
{
    int *count = case_memory(sizeof *count);
    *count = omp_get_max_threads();
    at_case_end(restore_threads, count);
    omp_set_num_threads(1);
}

bool in_own_process(const char *test_name, const char *variables)
{
    if (getenv("CROUT_TEST_IN_OWN_PROCESS"))
        return true;
    char command[512], output[4096];
    snprintf(command, sizeof command, "CROUT_TEST_IN_OWN_PROCESS=1 %s /proc/%d/exe --on %s %s .%s 2>&1", variables,
             (int)getpid(), config->name, suite.size == CLASS_SMALL ? "--small" : "", test_name);
    FILE *child = popen(command, "r"); // NOLINT(cert-env33-c): the command is made of the tests' own words
    if (!child)
        abandon_case("no process could be started");
    output[fread(output, 1, sizeof output - 1, child)] = '\0';
    const char *failure = strstr(output, "FAIL ");
    failure = failure ? failure : output;
    expect(pclose(child) == 0 && strstr(output, "\n1 passed"), "in its own process: %.*s", (int)strcspn(failure, "\n"),
           failure);
    return false;
}
