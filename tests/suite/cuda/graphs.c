/* Calls can be captured in a CUDA graph, which owns all that they point to for as long as it lives. */
#include "api/context.h"
#include "suite/cuda/runtime.h"

#include <omp.h>
#include <pthread.h>

enum { WITH_AND_WITHOUT_SIDE_STREAMS = ON_CUDA | ON_CUDA_SHRUNK, DESTRUCTOR_SECONDS = 10 };

static void begin_capture(cudaStream_t stream)
{
    expect_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
}

static void call_in(cudaStream_t stream, const trial *t)
{
    crout_status status = crout_set_stream(ctx, stream);
    status = status == CROUT_OK ? run_trial(ctx, t, NULL) : status;
    expect(status == CROUT_OK, "%s", crout_last_error());
}

/* The executable graph alone is left, or NULL. */
static cudaGraphExec_t end_capture(cudaStream_t stream)
{
    cudaGraph_t graph = NULL;
    cudaGraphExec_t executable = NULL;
    if (expect_cuda(cudaStreamEndCapture(stream, &graph))) {
        expect_cuda(cudaGraphInstantiateWithFlags(&executable, graph, 0));
        cudaGraphDestroy(graph);
    }
    return executable;
}

static void destroy_graph(void *executable)
{
    cudaGraphExecDestroy(executable);
}

static cudaGraphExec_t until_case_end(cudaGraphExec_t executable)
{
    if (executable)
        at_case_end(destroy_graph, executable);
    return executable;
}

static cudaGraphExec_t captured(const trial *t, cudaStream_t stream)
{
    begin_capture(stream);
    call_in(stream, t);
    return until_case_end(end_capture(stream));
}

static void expect_replay(cudaGraphExec_t graph, cudaStream_t stream, trial *t, trial data, crout_status verdict)
{
    refill_trial(t, data);
    if (graph && expect_cuda(cudaGraphLaunch(graph, stream)) && expect_status(verdict, crout_wait(ctx)) &&
        verdict == CROUT_OK)
        expect_trial_result(t);
}

TEST(replay_on_new_data, ON_DEVICE_DATA)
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
            trial spoilt = t;
            spoilt.a = wide_filled(t.a.type, t.a.rows, t.a.cols, t.a.count, NAN);
            if (kind >= TRY_TRSM)
                expect_replay(graph, stream, &t, spoilt, CROUT_NOT_FINITE);
            expect_replay(graph, stream, &t, data_like(&t), CROUT_OK);
        }
}

/* Two solves that have run once in a new context, and now have new data, and a stream for each. */
typedef struct two_calls {
    trial calls[2];
    cudaStream_t streams[2];
} two_calls;

static two_calls warmed_up_pair(void)
{
    two_calls pair;
    use_new_context();
    FOR_EACH (c, pair.calls) {
        pair.streams[c] = use_new_stream();
        pair.calls[c] = solve_with_scratch();
        expect_ok(run_trial(ctx, &pair.calls[c], NULL));
        refill_trial(&pair.calls[c], data_like(&pair.calls[c]));
    }
    return pair;
}

static void expect_both_results(const two_calls *pair)
{
    FOR_EACH (c, pair->calls)
        expect_trial_result(&pair->calls[c]);
}

TEST(scratch_outlives_growth_and_trimming, ON_CUDA)
{
    if (!begin_case(20, "solve"))
        return;
    two_calls pair = warmed_up_pair();
    trial *t = pair.calls;
    cudaGraphExec_t graph = captured(t, pair.streams[0]);
    expect_trial_of(trial_data(TRY_SOLVE, CROUT_C128, t->a.rows, 2, 1), BY_ROWS);
    expect_ok(crout_trim(ctx));
    EXPECT(statistics_of(ctx).scratch_bytes >= packed_bytes(t->in_a));
    expect_replay(graph, pair.streams[0], t, data_like(t), CROUT_OK);
}

TEST(a_replay_runs_beside_another_or_a_plain_call, WITH_AND_WITHOUT_SIDE_STREAMS)
{
    for (int graphs = 1; graphs <= 2; graphs++) {
        if (!begin_case(20, "%d graphs", graphs))
            continue;
        two_calls pair = warmed_up_pair();
        cudaGraphExec_t first = captured(&pair.calls[0], pair.streams[0]);
        cudaGraphExec_t second = graphs == 2 ? captured(&pair.calls[1], pair.streams[0]) : NULL;
        gate *g = close_gate_of_both(pair.streams[0], pair.streams[1]);
        if (first)
            expect_cuda(cudaGraphLaunch(first, pair.streams[0]));
        if (second)
            expect_cuda(cudaGraphLaunch(second, pair.streams[1]));
        else
            call_in(pair.streams[1], &pair.calls[1]);
        g->open = true;
        expect_both_results(&pair);
    }
}

TEST(calls_of_one_capture_in_one_stream_or_two, WITH_AND_WITHOUT_SIDE_STREAMS)
{
    for (int forks = 0; forks < 2; forks++) {
        if (!begin_case(20, "forks %d", forks))
            continue;
        two_calls pair = warmed_up_pair();
        cudaStream_t origin = pair.streams[0], branch = pair.streams[forks];
        expect_ok(crout_trim(ctx));
        begin_capture(origin);
        order_streams(origin, branch);
        call_in(origin, &pair.calls[0]);
        int64_t for_one_call = statistics_of(ctx).scratch_bytes;
        call_in(branch, &pair.calls[1]);
        EXPECT(statistics_of(ctx).scratch_bytes == for_one_call);
        order_streams(branch, origin);
        cudaGraphExec_t graph = until_case_end(end_capture(origin));
        if (graph && expect_cuda(cudaGraphLaunch(graph, origin)))
            expect_both_results(&pair);
    }
}

TEST(other_work_goes_on_during_a_capture, WITH_AND_WITHOUT_SIDE_STREAMS)
{
    for (int captures = 1; captures <= 2; captures++) {
        if (!begin_case(20, "%d captures", captures))
            continue;
        two_calls pair = warmed_up_pair();
        /* The global mode might forbid instantiating one graph while the other is still being captured. */
        for (int c = 0; c < captures; c++)
            expect_cuda(cudaStreamBeginCapture(pair.streams[c], captures == 1 ? cudaStreamCaptureModeGlobal
                                                                              : cudaStreamCaptureModeRelaxed));
        FOR_EACH (c, pair.calls)
            call_in(pair.streams[c], &pair.calls[c]);
        cudaGraphExec_t graphs[2] = {NULL, NULL};
        for (int c = 0; c < captures; c++)
            graphs[c] = until_case_end(end_capture(pair.streams[c]));
        for (int c = 0; c < captures; c++)
            if (graphs[c])
                expect_cuda(cudaGraphLaunch(graphs[c], pair.streams[c]));
        expect_both_results(&pair);
    }
}

/* CUDA runs a user object's destructor on a thread of its own, some time after the graph has gone. */
static void expect_all_scratch_back(void)
{
    double start = omp_get_wtime();
    do
        EXPECT(crout_trim(ctx) == CROUT_OK);
    while (statistics_of(ctx).scratch_bytes > 0 && omp_get_wtime() - start < DESTRUCTOR_SECONDS);
    EXPECT(statistics_of(ctx).scratch_bytes == 0);
}

TEST(scratch_comes_back_after_the_last_replay, ON_CUDA)
{
    if (!begin_case(20, "solve"))
        return;
    two_calls pair = warmed_up_pair();
    cudaStream_t stream = pair.streams[0];
    begin_capture(stream);
    call_in(stream, &pair.calls[0]);
    cudaGraphExec_t graph = end_capture(stream);
    if (!graph)
        return;
    gate *g = close_gate(stream);
    expect_cuda(cudaGraphLaunch(graph, stream));
    expect_cuda(cudaGraphExecDestroy(graph));
    g->open = true;
    expect_ok(crout_trim(ctx));
    expect_trial_result(&pair.calls[0]);
    expect_all_scratch_back();
}

TEST(an_invalidated_capture_leaves_nothing_behind, WITH_AND_WITHOUT_SIDE_STREAMS)
{
    if (!begin_case(20, "solve"))
        return;
    two_calls pair = warmed_up_pair();
    cudaStream_t stream = pair.streams[0];
    cudaGraph_t graph = NULL;
    begin_capture(stream);
    call_in(stream, &pair.calls[0]);
    EXPECT(cudaStreamSynchronize(stream) != cudaSuccess);
    EXPECT(run_trial(ctx, &pair.calls[1], NULL) == CROUT_DEVICE_FAILED && strstr(crout_last_error(), "invalidated"));
    EXPECT(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated);
    (void)cudaGetLastError();
    expect_all_scratch_back();
    expect_trial(&pair.calls[1]);
    expect_replay(captured(pair.calls, stream), stream, pair.calls, data_like(pair.calls), CROUT_OK);
}

typedef struct capture_request {
    const trial *call;
    cudaStream_t stream;
    cudaGraphExec_t graph;
    void *verdicts;
    uint64_t verdicts_id;
} capture_request;

static void *capture_with_default_context(void *argument)
{
    capture_request *request = argument;
    queue *q = NULL;
    apply_configuration(NULL);
    EXPECT(crout_set_stream(NULL, request->stream) == CROUT_OK && run_trial(NULL, request->call, NULL) == CROUT_OK);
    if (EXPECT(context_enter(context_or_default(NULL), 0, &q) == CROUT_OK)) {
        request->verdicts = cuda_verdict_place(q);
        request->verdicts_id = cuda_allocation_id(request->verdicts);
        (void)context_leave(q);
    }
    begin_capture(request->stream);
    EXPECT(run_trial(NULL, request->call, NULL) == CROUT_OK);
    request->graph = end_capture(request->stream);
    return NULL;
}

/* A bad matrix makes the replay write to the place for verdicts, which is the last of the graph's memory to go. */
TEST(a_graph_outlives_its_thread_and_context, WITH_AND_WITHOUT_SIDE_STREAMS)
{
    if (!begin_case(20, "solve"))
        return;
    trial t = solve_with_scratch(), spoilt = t;
    spoilt.a = wide_filled(t.a.type, t.a.rows, t.a.cols, 1, NAN);
    capture_request request = {.call = &t, .stream = use_new_stream()};
    pthread_t thread;
    if (pthread_create(&thread, NULL, capture_with_default_context, &request) != 0)
        abandon_case("no thread could be started");
    pthread_join(thread, NULL);
    expect_ok(crout_trim(ctx));
    if (!request.graph || !EXPECT(cuda_is_still_allocated(request.verdicts, request.verdicts_id)))
        return;
    /* These would take the place of freed scratch memory, and are checked to be unchanged when the case ends. */
    for (int i = 0; i < 3; i++)
        input_of(t.a, BY_ROWS);
    refill_trial(&t, spoilt);
    expect_cuda(cudaGraphLaunch(request.graph, request.stream));
    EXPECT(wide_is_all_nan(fetched(t.result)));
    expect_replay(request.graph, request.stream, &t, data_like(&t), CROUT_OK);

    expect_cuda(cudaGraphExecDestroy(request.graph));
    for (double start = omp_get_wtime(); cuda_is_still_allocated(request.verdicts, request.verdicts_id);)
        if (!expect_ok(crout_trim(ctx)) || !EXPECT(omp_get_wtime() - start < DESTRUCTOR_SECONDS))
            break;
}

TEST(a_capture_refuses_host_memory_and_waiting, ON_CUDA)
{
    if (!begin_case(20, "solve"))
        return;
    two_calls pair = warmed_up_pair();
    cudaStream_t stream = pair.streams[0];
    begin_capture(stream);
    call_in(stream, pair.calls);
    EXPECT(run_trial(ctx, pair.calls, blank_reports(1)) == CROUT_BAD_ARGUMENT && strstr(crout_last_error(), "graph"));
    EXPECT(crout_wait(ctx) == CROUT_BAD_ARGUMENT && strstr(crout_last_error(), "captured"));
    expect_replay(until_case_end(end_capture(stream)), stream, pair.calls, data_like(pair.calls), CROUT_OK);
}
