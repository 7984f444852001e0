/* Calls on device data keep to the caller's stream, never wait for the host, and can be captured in a graph. */
#include "support/harness.h"

#include <cuda_runtime_api.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>

enum { GATE_SECONDS = 2 };

/* n, columns, count, and whether checked: one launch, look-ahead on several streams, few right-hand sides, a batch. */
static const int shapes[][4] = {{14, 3, 1, 0},  {600, 300, 1, 0}, {300, 1, 1, 0},
                                {12, 2, 40, 0}, {140, 2, 1, 1},   {12, 2, 40, 1}};

static bool expect_cuda(cudaError_t error)
{
    return expect(error == cudaSuccess, "CUDA says '%s'", cudaGetErrorString(error));
}

static void destroy_stream(void *stream)
{
    cudaStreamDestroy(stream);
}

/* It doesn't wait for the default stream, so work that strays there is out of order. */
static cudaStream_t new_stream(void)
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

static cudaStream_t use_new_stream(void)
{
    cudaStream_t stream = new_stream();
    expect_ok(crout_set_stream(ctx, stream));
    at_case_end(back_to_default_stream, ctx);
    return stream;
}

typedef struct gate {
    atomic_bool open, timed_out;
} gate;

static void wait_at_gate(void *argument)
{
    gate *g = argument;
    double start = omp_get_wtime();
    while (!atomic_load(&g->open) && omp_get_wtime() - start < GATE_SECONDS)
        sched_yield();
    atomic_store(&g->timed_out, !atomic_load(&g->open));
}

/* Holds up the stream until the gate is opened, which the host can do only if no call waits for the stream. */
static gate *close_gate(cudaStream_t stream)
{
    gate *g = case_memory(sizeof *g);
    expect_cuda(cudaLaunchHostFunc(stream, wait_at_gate, g));
    return g;
}

static void copy_in_stream(view to, view from, cudaStream_t stream)
{
    if (from.data)
        expect_cuda(cudaMemcpyAsync(to.data, from.data, (size_t)packed_bytes(from), cudaMemcpyDeviceToDevice, stream));
}

static trial data_like(const trial *t)
{
    trial data = trial_data(t->kind, t->a.type, t->a.rows, t->b.cols, t->a.count);
    data.flags = t->flags;
    return data;
}

static bool begin_shape(trial_kind kind, int s)
{
    bool costly = shapes[s][0] > 100 && (kind == TRY_ADD || kind == TRY_LU_SOLVE || kind == TRY_INV_TRIANGULAR);
    bool same_as_before = shapes[s][1] == 1 && (kind == TRY_LU || kind == TRY_INV);
    bool nothing_to_check = shapes[s][3] && kind < TRY_SOLVE;
    return !costly && !same_as_before && !nothing_to_check && !(kind == TRY_DET && shapes[s][0] > 300) &&
           begin_case(shapes[s][0], "%s, check %d", trial_names[kind], shapes[s][3]);
}

/* The inputs arrive behind the gate, and the result is taken by the same stream right after the call. */
TEST(in_stream_order_without_a_host_wait, ON_DEVICE_DATA | NOT_WHEN_SMALL)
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

TEST(a_new_stream_is_ordered_after_the_old, ON_CUDA | NOT_WHEN_SMALL)
{
    if (!begin_case(50, "lu, then lu_solve"))
        return;
    trial t = placed_trial(TRY_LU_SOLVE, CROUT_F64, 50, 2, 1, BY_COLS);
    cudaStream_t second = new_stream(), first = use_new_stream();
    expect_trial(&t);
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

static void destroy_graph(void *graph)
{
    cudaGraphExecDestroy(graph);
}

/* Of a call that has run once before, or NULL. */
static cudaGraphExec_t captured(const trial *t, cudaStream_t stream)
{
    cudaGraph_t graph = NULL;
    cudaGraphExec_t runnable = NULL;
    expect_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    crout_status status = run_trial(ctx, t, NULL);
    expect(status == CROUT_OK, "while capturing: %s", crout_last_error());
    if (!expect_cuda(cudaStreamEndCapture(stream, &graph)))
        return NULL;
    if (expect_cuda(cudaGraphInstantiateWithFlags(&runnable, graph, 0)))
        at_case_end(destroy_graph, runnable);
    cudaGraphDestroy(graph);
    return runnable;
}

static void expect_replay(cudaGraphExec_t graph, cudaStream_t stream, trial *t, trial data, crout_status verdict)
{
    refill_trial(t, data);
    if (expect_cuda(cudaGraphLaunch(graph, stream)) && expect_status(verdict, crout_wait(ctx)) && verdict == CROUT_OK)
        expect_trial_result(t);
}

TEST(graphs_replay_on_new_data, ON_DEVICE_DATA | NOT_WHEN_SMALL)
{
    FOR_EACH_TRIAL (kind)
        FOR_EACH (s, shapes) {
            if (!begin_shape(kind, s))
                continue;
            use_new_context();
            crout_set(ctx, CROUT_SETTING_CHECK, shapes[s][3]);
            cudaStream_t stream = use_new_stream();
            trial t = placed_trial(kind, draw_type(), shapes[s][0], shapes[s][1], shapes[s][2], ANY_DENSE);
            cudaGraphExec_t graph = expect_ok(run_trial(ctx, &t, NULL)) ? captured(&t, stream) : NULL;
            if (!graph)
                continue;
            trial spoilt = t;
            spoilt.a = wide_filled(t.a.type, t.a.rows, t.a.cols, t.a.count, NAN);
            if (kind >= TRY_TRSM)
                expect_replay(graph, stream, &t, spoilt, CROUT_NOT_FINITE);
            expect_replay(graph, stream, &t, data_like(&t), CROUT_OK);
        }
}

TEST(captured_scratch_outlives_growth_and_trimming, ON_CUDA | NOT_WHEN_SMALL)
{
    if (!begin_case(400, "solve"))
        return;
    use_new_context();
    cudaStream_t stream = use_new_stream();
    trial t = placed_trial(TRY_SOLVE, CROUT_F64, 200, 2, 1, BY_ROWS);
    cudaGraphExec_t graph = expect_trial(&t) ? captured(&t, stream) : NULL;
    expect_trial_of(trial_data(TRY_SOLVE, CROUT_C128, 400, 2, 1), BY_ROWS);
    expect_ok(crout_trim(ctx));
    crout_statistics statistics = {0};
    expect_ok(crout_get_statistics(ctx, &statistics));
    if (graph && EXPECT(statistics.scratch_bytes >= packed_bytes(t.in_a)))
        expect_replay(graph, stream, &t, data_like(&t), CROUT_OK);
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
