/* Calls on device data keep to the caller's stream and never wait for the host. */
#include "suite/cuda/runtime.h"

#include <fenv.h>
#include <omp.h>
#include <pthread.h>

static void copy_in_stream(view to, view from, cudaStream_t stream)
{
    if (from.data)
        expect_cuda(cudaMemcpyAsync(to.data, from.data, (size_t)packed_bytes(from), cudaMemcpyDeviceToDevice, stream));
}

/* The inputs arrive behind the gate, and the result is taken by the same stream right after the call. */
TEST(in_stream_order_without_a_host_wait, ON_DEVICE_DATA)
{
    FOR_EACH_TRIAL (kind)
        FOR_EACH (s, shapes) {
            if (!begin_shape(kind, s))
                continue;
            test_layout layout = draw_bits() % 2 ? BY_ROWS : BY_COLS;
            trial t = placed_trial(kind, draw_type(), shapes[s][0], shapes[s][1], shapes[s][2], layout);
            trial later = data_like(&t);
            place_trial(&later, layout);
            view reports = records_for(sizeof(crout_report), t.a.count);
            crout_set(ctx, CROUT_SETTING_CHECK, shapes[s][3]);
            cudaStream_t stream = use_new_stream();
            expect_ok(run_trial(ctx, &t, reports.data));

            gate *g = close_gate(stream);
            copy_in_stream(t.in_a, later.in_a, stream);
            copy_in_stream(t.in_b, later.in_b, stream);
            crout_status status = run_trial(ctx, &t, reports.data);
            copy_in_stream(later.result, t.result, stream);
            g->open = true;
            expect_cuda(cudaStreamSynchronize(stream));
            expect(!atomic_load(&g->timed_out), "the call waited for the stream");
            expect_ok(status);
            refill_trial(&t, later);
            t.result = later.result;
            expect_trial_result(&t);
        }
}

TEST(a_new_stream_is_ordered_after_the_old, ON_CUDA)
{
    if (!begin_case(50, "lu, then lu_solve"))
        return;
    trial t = placed_trial(TRY_LU_SOLVE, CROUT_F64, 50, 2, 1, BY_COLS);
    cudaStream_t second = new_stream(), first = use_new_stream();
    expect_ok(run_trial(ctx, &t, NULL));
    refill_trial(&t, data_like(&t));
    gate *g = close_gate(first);
    EXPECT(crout_lu(ctx, t.in_a, t.factors, t.pivots, NULL) == CROUT_OK);
    EXPECT(crout_set_stream(ctx, second) == CROUT_OK);
    EXPECT(crout_lu_solve(ctx, 0, t.factors, t.pivots, t.in_b, t.result, NULL) == CROUT_OK);
    for (double start = omp_get_wtime(); omp_get_wtime() - start < 0.01;)
        EXPECT(cudaStreamQuery(second) == cudaErrorNotReady);
    g->open = true;
    expect_ok(crout_wait(ctx));
    expect(!atomic_load(&g->timed_out), "a call waited for the stream");
    expect_trial_result(&t);
}

static void expect_held_up(cudaStream_t stream)
{
    for (double start = omp_get_wtime(); omp_get_wtime() - start < 0.02;)
        expect(cudaStreamQuery(stream) == cudaErrorNotReady, "a stream ran ahead of the context's earlier work");
}

/* CUDA gives the next stream the handle of one that was destroyed with its work pending. */
TEST(a_reused_handle_is_a_new_stream, ON_CUDA | ON_CUDA_SHRUNK)
{
    if (!begin_case(20, "solve"))
        return;
    use_new_context();
    trial first = solve_with_scratch(), second = solve_with_scratch();
    cudaStream_t keeper = new_stream(), old = NULL;
    expect_ok(run_trial(ctx, &first, NULL));
    refill_trial(&first, data_like(&first));
    expect_cuda(cudaStreamCreateWithFlags(&old, cudaStreamNonBlocking));
    gate *g = close_gate_of_both(keeper, old);
    EXPECT(crout_set_stream(ctx, old) == CROUT_OK && run_trial(ctx, &first, NULL) == CROUT_OK);
    expect(!atomic_load(&g->timed_out), "a call waited for the stream");
    expect_cuda(cudaStreamDestroy(old));
    /* Under compute-sanitizer, destroying a stream waits for its work, and so outlasts the gate. */
    bool is_pending = !atomic_load(&g->timed_out);

    cudaStream_t next = new_stream();
    EXPECT(next == old || !IS_EMULATED);
    EXPECT(crout_set_stream(ctx, next) == CROUT_OK);
    if (is_pending)
        expect_held_up(next);
    EXPECT(run_trial(ctx, &second, NULL) == CROUT_OK);
    g->open = true;
    if (expect_ok(crout_wait(ctx)) && expect_trial_result(&first))
        expect_trial_result(&second);
    crout_set_stream(ctx, NULL);
}

static void *run_in_own_default_stream(void *call)
{
    EXPECT(run_trial(ctx, call, NULL) == CROUT_OK);
    expect_held_up(cudaStreamPerThread);
    return NULL;
}

TEST(each_thread_has_its_own_per_thread_stream, ON_CUDA)
{
    if (!begin_case(20, "add"))
        return;
    use_new_context();
    trial first = placed_trial(TRY_ADD, CROUT_F32, 4, 4, 1, BY_ROWS), second = first;
    EXPECT(crout_set_stream(ctx, cudaStreamPerThread) == CROUT_OK);
    expect_trial(&first);
    gate *g = close_gate(cudaStreamPerThread);
    EXPECT(run_trial(ctx, &first, NULL) == CROUT_OK);
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_in_own_default_stream, &second) != 0)
        abandon_case("no thread could be started");
    pthread_join(thread, NULL);
    g->open = true;
    expect_ok(crout_wait(ctx));
}

TEST(trimming_leaves_a_destroyed_stream_alone, ON_CUDA)
{
    if (!begin_case(20, "solve"))
        return;
    use_new_context();
    cudaStream_t stream = NULL;
    expect_cuda(cudaStreamCreate(&stream));
    trial t = solve_with_scratch();
    EXPECT(crout_set_stream(ctx, stream) == CROUT_OK && run_trial(ctx, &t, NULL) == CROUT_OK);
    expect_cuda(cudaStreamDestroy(stream));
    EXPECT(crout_trim(ctx) == CROUT_OK && statistics_of(ctx).scratch_bytes == 0);
    expect_trial_result(&t);
}

typedef struct stalled_call {
    gate *gate;
    int calls;
    bool cancels;
} stalled_call;

static int open_gate_when_called_again(const char *doing, double fraction, void *data)
{
    stalled_call *call = data;
    expect(fraction >= 0 && fraction <= 1, "%s was at %g", doing, fraction);
    volatile double one = 1, tiny = 0x1p-80;
    expect(one + tiny == 1, "the callback's rounding mode stayed with the work");
    fesetround(FE_UPWARD);
    if (++call->calls == 3)
        call->gate->open = true;
    return call->calls == 3 && call->cancels;
}

/* The GPU makes no headway until the callback has run three times, as in a batch that takes long for its operations. */
TEST(the_callback_is_called_while_staged_work_waits, ON_CUDA_HOST)
{
    const trial_kind kinds[] = {TRY_ADD, TRY_DET};
    FOR_EACH (k, kinds)
        for (int cancels = 0; cancels < 2; cancels++) {
            if (!begin_case(3, "%s, cancels %d", trial_names[kinds[k]], cancels))
                continue;
            use_new_context();
            cudaStream_t stream = use_new_stream();
            trial t = placed_trial(kinds[k], CROUT_F64, 3, 3, 1500, BY_ROWS);
            crout_set(ctx, CROUT_SETTING_GPU_MEMORY, 100 << 10);
            expect_ok(run_trial(ctx, &t, NULL));
            expect_ok(run_trial(ctx, &t, NULL));
            stalled_call call = {close_gate(stream), 0, cancels};
            crout_set_progress(ctx, open_gate_when_called_again, &call);
            crout_status status = run_trial(ctx, &t, NULL);
            crout_set_progress(ctx, NULL, NULL);
            fesetround(FE_TONEAREST);
            expect(!atomic_load(&call.gate->timed_out), "the callback was called %d times", call.calls);
            if (expect_status(cancels ? CROUT_CANCELLED : CROUT_OK, status) && !cancels)
                expect_trial_result(&t);
        }
}

TEST(two_contexts_factor_at_once, ON_CUDA | ON_CUDA_PORTABLE | NOT_WHEN_SMALL)
{
    if (!begin_case(600, "lu_solve"))
        return;
    trial calls[2];
    wide alone[2];
    crout_context *contexts[2];
    FOR_EACH (c, calls) {
        contexts[c] = use_new_context();
        use_new_stream();
        calls[c] = placed_trial(TRY_LU_SOLVE, c ? CROUT_F32 : CROUT_F64, 1200, 1, 1, BY_COLS);
        expect_trial(&calls[c]);
        alone[c] = fetched(calls[c].result);
    }
    for (int round = 0; round < 6; round++)
        EXPECT(run_trial(contexts[round % 2], &calls[round % 2], NULL) == CROUT_OK);
    FOR_EACH (c, calls)
        if (expect_ok(crout_wait(contexts[c])))
            expect_same_bits(fetched(calls[c].result), alone[c], "X");
}
