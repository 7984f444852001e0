/* Scratch memory from the caller's allocator. */
#include "suite/cuda/runtime.h"

enum { MAX_BLOCKS = 256 };

/* Like a framework's cache, it lends a block again at once. It also wipes a block whenever that changes hands, in the
 * stream's order, so that work which is out of that order gives a wrong result. */
typedef struct pool {
    struct {
        char *memory;
        size_t bytes;
        bool is_lent;
    } blocks[MAX_BLOCKS];
    int count, loans, outstanding, refuses_after;
    size_t misalignment;
    void *stream;
} pool;

static void *lend(size_t bytes, int device, void *stream, void *user_data)
{
    pool *p = user_data;
    int i = 0;
    EXPECT(device == config->device && stream == p->stream);
    while (i < p->count && (p->blocks[i].is_lent || p->blocks[i].bytes != bytes))
        i++;
    if (p->loans == p->refuses_after || !EXPECT(i < MAX_BLOCKS))
        return NULL;
    if (i == p->count && expect_cuda(cudaMalloc((void **)&p->blocks[i].memory, bytes + p->misalignment)))
        p->blocks[p->count++].bytes = bytes;
    p->blocks[i].is_lent = true;
    p->loans++, p->outstanding++;
    expect_cuda(cudaMemsetAsync(p->blocks[i].memory, 0xff, bytes, stream));
    return p->blocks[i].memory + p->misalignment;
}

static void take_back(void *memory, size_t bytes, int device, void *stream, void *user_data)
{
    pool *p = user_data;
    int i = 0;
    while (i < p->count && p->blocks[i].memory + p->misalignment != memory)
        i++;
    if (!EXPECT(i < p->count && p->blocks[i].is_lent && p->blocks[i].bytes == bytes && device == config->device))
        return;
    p->blocks[i].is_lent = false;
    p->outstanding--;
    expect_cuda(cudaMemsetAsync(memory, 0xff, bytes, stream));
}

static void free_pool(void *argument)
{
    pool *p = argument;
    crout_set_allocator(ctx, NULL);
    for (int i = 0; i < p->count; i++)
        cudaFree(p->blocks[i].memory);
}

static pool *use_new_pool(void)
{
    pool *p = case_memory(sizeof *p);
    p->refuses_after = -1;
    p->stream = use_new_stream();
    at_case_end(free_pool, p);
    expect_ok(crout_trim(ctx));
    expect_ok(crout_set_allocator(ctx, &(crout_allocator){.allocate = lend, .release = take_back, .user_data = p}));
    return p;
}

TEST(every_operation_gives_back_what_it_borrows, ON_DEVICE_DATA | ON_CUDA_HOST | ON_CUDA_STREAMED)
{
    FOR_EACH_TRIAL (kind)
        FOR_EACH (s, shapes) {
            if (!begin_shape(kind, s))
                continue;
            trial t = placed_trial(kind, draw_type(), shapes[s][0], shapes[s][1], shapes[s][2], ANY_DENSE);
            pool *p = use_new_pool();
            crout_set(ctx, CROUT_SETTING_CHECK, shapes[s][3]);
            expect_trial(&t);
            EXPECT(p->outstanding == 0 && statistics_of(ctx).scratch_bytes == 0);
            EXPECT((p->loans > 0) == (statistics_of(ctx).peak_scratch_bytes > 0));
        }
}

TEST(borrowing_does_not_wait_for_the_stream, ON_CUDA | ON_CUDA_SHRUNK)
{
    if (!begin_case(1, "solve"))
        return;
    trial t = solve_with_scratch();
    pool *p = use_new_pool();
    expect_ok(run_trial(ctx, &t, NULL));
    int first_loans = p->loans;
    gate *g = close_gate(p->stream);
    crout_status status = run_trial(ctx, &t, NULL);
    g->open = true;
    EXPECT(status == CROUT_OK && first_loans > 0 && p->loans == 2 * first_loans);
    expect_ok(crout_wait(ctx));
    expect(!atomic_load(&g->timed_out), "the call waited for the stream");
    expect_trial_result(&t);
}

TEST(a_refusal_at_any_point_loses_nothing, ON_CUDA | ON_CUDA_SHRUNK)
{
    if (!begin_case(1, "solve"))
        return;
    trial t = solve_with_scratch();
    pool *p = use_new_pool();
    crout_status status = CROUT_NO_MEMORY;
    int allowed = 0;
    for (; status == CROUT_NO_MEMORY && allowed < MAX_BLOCKS; allowed++) {
        p->refuses_after = p->loans + allowed;
        status = run_trial(ctx, &t, NULL);
        EXPECT(p->outstanding == 0);
    }
    if (EXPECT(allowed > 1) && expect_ok(status))
        expect_trial_result(&t);
}

TEST(bad_allocators_are_refused, ON_CUDA)
{
    if (!begin_case(1, "solve"))
        return;
    trial t = solve_with_scratch();
    expect_refusal(crout_set_allocator(ctx, &(crout_allocator){.allocate = lend}), "both");
    expect_refusal(crout_set_allocator(ctx, &(crout_allocator){lend, take_back, NULL, {1}}), "reserved");
    pool *p = use_new_pool();
    p->misalignment = 16;
    expect_refusal(run_trial(ctx, &t, NULL), "aligned");
    EXPECT(p->outstanding == 0);
    expect_ok(crout_set_allocator(ctx, NULL));
    expect_trial(&t);
    EXPECT(p->loans == 1);
}
