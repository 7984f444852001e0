/* What happens when the GPU is taken away: by a reset, by a fork, or by others who fill its memory. */
#include "base/memory.h"
#include "suite/cuda/runtime.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANARIES = 8, CANARY_BYTES = 4096, CHILD_SECONDS = 60 };

/* Large kernels, which need their limit on shared memory raised, and then pieces, which need the copy streams. */
static void expect_work_of_each_kind(void)
{
    expect_trial_of(trial_data(TRY_INV, CROUT_F64, 128, 0, 1), BY_ROWS);
    expect_trial_of(trial_data(TRY_SOLVE, CROUT_F64, 140, 40, 1), BY_ROWS);
    crout_set(ctx, CROUT_SETTING_GPU_MEMORY, 64 << 10);
    expect_trial_of(trial_data(TRY_ADD, CROUT_F64, 100, 100, 1), BY_ROWS);
    crout_set(ctx, CROUT_SETTING_GPU_MEMORY, 0);
}

TEST(everything_works_again_after_a_reset, ON_CUDA_HOST)
{
    if (!begin_case(1, "reset") || !IN_OWN_PROCESS(""))
        return;
    trial t = placed_trial(TRY_SOLVE, CROUT_F64, 9, 1, 1, BY_ROWS);
    crout_context *idle = NULL;
    crout_factors *factors = NULL;
    cudaStream_t stream = NULL;
    expect_ok(crout_context_create(0, &idle));
    expect_ok(crout_factor(idle, t.in_a, &factors, NULL));
    expect_cuda(cudaStreamCreate(&stream));
    expect_ok(crout_set_stream(ctx, stream));
    expect_work_of_each_kind();

    expect_cuda(cudaDeviceReset());
    expect_work_of_each_kind();
    /* These are likely to get the addresses that the idle context and the factors still know. */
    void *canaries[CANARIES];
    FOR_EACH (c, canaries)
        expect_cuda(cudaMalloc(&canaries[c], CANARY_BYTES));
    expect_refusal(crout_factors_solve(ctx, 0, factors, t.in_b, t.result, NULL), "reset");
    crout_factors_free(factors);
    crout_context_free(idle);
    expect_trial(&t);
    FOR_EACH (c, canaries)
        expect_cuda(cudaFree(canaries[c]));

    expect_cuda(cudaDeviceReset());
    EXPECT(crout_wait(ctx) == CROUT_OK && crout_trim(ctx) == CROUT_OK && statistics_of(ctx).scratch_bytes == 0);
    expect_trial(&t);
}

static void start_gpu_and_use_auto(void)
{
    expect_trial_of(trial_data(TRY_ADD, CROUT_F32, 2, 2, 1), BY_ROWS);
    crout_set(ctx, CROUT_SETTING_DEVICE, CROUT_AUTO);
    slow_down_cpu();
}

static bool expect_on_cpu(const trial *t)
{
    return expect_trial(t) && EXPECT(statistics_of(ctx).device == CROUT_CPU);
}

static bool expect_each_operation_on_cpu(int64_t n)
{
    bool good = true;
    FOR_EACH_TRIAL (kind) {
        trial t = placed_trial(kind, CROUT_C128, n, n, 1, BY_ROWS);
        good &= expect_on_cpu(&t);
    }
    trial t = placed_trial(TRY_SOLVE, CROUT_C128, n, 1, 1, BY_ROWS);
    crout_factors *factors = NULL;
    good &= expect_ok(crout_factor(ctx, t.in_a, &factors, NULL)) &&
            expect_ok(crout_factors_solve(ctx, 0, factors, t.in_b, t.result, NULL)) && expect_trial_result(&t);
    crout_factors_free(factors);
    return good;
}

static bool expect_fork_named(crout_status status)
{
    return EXPECT(status == CROUT_NO_DEVICE && strstr(crout_last_error(), "forked"));
}

static bool work_as_child(const trial *t, crout_context *on_gpu, crout_factors *factors, view uploaded)
{
    bool good = expect_each_operation_on_cpu(160) && EXPECT(crout_gpu_count() == 0) &&
                expect_fork_named(run_trial(on_gpu, t, NULL)) &&
                expect_fork_named(crout_set(ctx, CROUT_SETTING_DEVICE, 0)) &&
                expect_fork_named(crout_factors_solve(ctx, 0, factors, t->in_b, t->result, NULL)) &&
                expect_ok(crout_set_stream(ctx, NULL)) && expect_ok(crout_trim(ctx));
    crout_free(uploaded);
    crout_factors_free(factors);
    crout_context_free(on_gpu);
    return good;
}

TEST(a_forked_child_uses_the_cpu, ON_CUDA_HOST)
{
    if (!begin_case(1, "fork"))
        return;
    use_new_context();
    use_new_stream();
    start_gpu_and_use_auto();
    trial t = placed_trial(TRY_SOLVE, CROUT_C128, 160, 1, 1, BY_ROWS);
    crout_context *on_gpu = NULL;
    crout_factors *factors = NULL;
    view uploaded;
    EXPECT(expect_trial(&t) && statistics_of(ctx).device == 0);
    expect_ok(crout_context_create(0, &on_gpu));
    expect_ok(crout_factor(on_gpu, t.in_a, &factors, NULL));
    expect_ok(crout_upload(on_gpu, t.in_b, &uploaded));

    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        /* The suite's handlers would start it again in the child. */
        const int signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGALRM};
        FOR_EACH (s, signals)
            signal(signals[s], SIG_DFL);
        alarm(CHILD_SECONDS);
        _exit(!work_as_child(&t, on_gpu, factors, uploaded));
    }
    EXPECT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    if (expect_ok(crout_factors_solve(on_gpu, 0, factors, uploaded, t.result, NULL)))
        expect_trial_result(&t);
    crout_free(uploaded);
    crout_factors_free(factors);
    crout_context_free(on_gpu);
}

TEST(auto_starts_again_on_the_cpu_when_streaming_fails, ON_CUDA_HOST)
{
    if (!begin_case(1, "solve"))
        return;
    use_new_context();
    start_gpu_and_use_auto();
    trial t = placed_trial(TRY_SOLVE, CROUT_C128, 400, 1, 1, BY_ROWS);
    expect_ok(crout_trim(ctx));
    crout_set(ctx, CROUT_SETTING_GPU_MEMORY, 2 << 20);
    fail_allocation_after(3);
    crout_status status = run_trial(ctx, &t, NULL);
    EXPECT(fail_allocation_after(-1) < 0);
    if (expect_ok(status) && expect_trial_result(&t))
        EXPECT(statistics_of(ctx).device == CROUT_CPU);
}

/* Filling a real card would break the tests that run beside this one. */
TEST(auto_uses_the_cpu_on_a_full_card, ON_CUDA_HOST)
{
    if (!begin_case_if(IS_EMULATED, "40 MiB") || !IN_OWN_PROCESS("CROUT_EMULATOR_MEGABYTES=40"))
        return;
    start_gpu_and_use_auto();
    /* This would fit, but couldn't start again if the driver ran out of memory halfway. */
    trial in_place = trial_data(TRY_INV, CROUT_C128, 300, 0, 1);
    in_place.in_a = in_place.result = in_out_of(in_place.a, BY_ROWS);
    expect_on_cpu(&in_place);

    size_t available = 0, total = 0;
    void *ballast = NULL;
    expect_cuda(cudaMemGetInfo(&available, &total));
    expect_cuda(cudaMalloc(&ballast, available - (100 << 10)));
    expect_each_operation_on_cpu(160);
    expect_cuda(cudaFree(ballast));
}
