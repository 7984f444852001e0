/* Which GPU a call uses, the kinds of memory that it takes there, and the state in which it leaves CUDA. */
#include "cuda/runtime/driver_symbol.h"
#include "suite/cuda/runtime.h"

static void back_to_first_device(void *unused)
{
    (void)unused;
    cudaSetDevice(0);
}

/* With one GPU this shows little, so the emulator is run with two. */
TEST(the_current_one_is_left_as_found, ON_CUDA | ON_CUDA_HOST)
{
    FOR_EACH_TRIAL (kind) {
        if (!begin_case(9, "%s", trial_names[kind]))
            continue;
        trial t = placed_trial(kind, draw_type(), 9, 2, 1, ANY_DENSE);
        int chosen = crout_gpu_count() - 1, current = -1;
        at_case_end(back_to_first_device, NULL);
        EXPECT(cudaSetDevice(chosen) == cudaSuccess);
        (void)cudaGetLastError();
        view made;
        if (expect_ok(crout_allocate(0, CROUT_F32, 2, 2, 1, &made)))
            crout_free(made);
        expect_ok(run_trial(ctx, &t, NULL));
        EXPECT(cudaGetDevice(&current) == cudaSuccess && current == chosen);
        EXPECT(cudaGetLastError() == cudaSuccess);
        back_to_first_device(NULL);
        expect_trial_result(&t);
    }
}

static bool has_context(int device)
{
    int (*get_state)(int device, unsigned *flags, int *is_active) = NULL;
    void *symbol = driver_symbol("cuDevicePrimaryCtxGetState");
    memcpy(&get_state, &symbol, sizeof symbol);
    unsigned flags = 0;
    int is_active = 0;
    EXPECT(get_state && get_state(device, &flags, &is_active) == 0);
    return is_active;
}

static trial worth_a_gpu(void)
{
    slow_down_cpu();
    return placed_trial(TRY_SOLVE, CROUT_C128, 160, 1, 1, BY_ROWS);
}

TEST(work_on_one_gpu_starts_no_other, ON_CUDA_HOST)
{
    if (!begin_case_if(crout_gpu_count() > 1, "two GPUs") || !IN_OWN_PROCESS(""))
        return;
    use_new_context();
    crout_device_info info;
    view made;
    expect_ok(crout_set(ctx, CROUT_SETTING_DEVICE, 1));
    expect_ok(crout_describe_device(1, &info));
    trial t = placed_trial(TRY_INV, CROUT_F32, 9, 0, 1, BY_ROWS);
    if (expect_trial(&t) && expect_ok(crout_upload(ctx, t.in_a, &made))) {
        expect_ok(crout_inv(ctx, made, made, blank_reports(1)));
        crout_free(made);
    }
    expect_ok(crout_trim(ctx));
    EXPECT(crout_default_gpu() == 0 && has_context(1) && !has_context(0));
}

TEST(auto_and_uploads_follow_the_current_gpu, ON_CUDA_HOST)
{
    for (int from_last = 0; from_last < 2; from_last++) {
        if (!begin_case_if(crout_gpu_count() > from_last, from_last ? "the last GPU but one" : "the last GPU"))
            continue;
        int device = crout_gpu_count() - 1 - from_last;
        use_new_context();
        expect_trial_of(trial_data(TRY_ADD, CROUT_F32, 2, 2, 1), BY_ROWS); /* which pays for the start-up */
        crout_set(ctx, CROUT_SETTING_DEVICE, CROUT_AUTO);
        at_case_end(back_to_first_device, NULL);
        expect_cuda(cudaSetDevice(device));
        trial t = worth_a_gpu();
        view made;
        EXPECT(crout_default_gpu() == device);
        if (expect_trial(&t))
            EXPECT(statistics_of(ctx).device == device);
        if (expect_ok(crout_upload(ctx, t.in_b, &made)))
            EXPECT(made.device == device);
        crout_free(made);
    }
}

static void free_view(void *made)
{
    crout_free(*(view *)made);
}

static view copied_to(int device, view host)
{
    view *made = case_memory(sizeof *made);
    if (expect_ok(crout_allocate(device, host.type, host.rows, host.cols, 1, made))) {
        at_case_end(free_view, made);
        expect_ok(crout_copy(ctx, host, *made));
    }
    return *made;
}

TEST(each_gpu_has_its_own_stream, ON_CUDA_HOST)
{
    if (!begin_case_if(crout_gpu_count() > 1, "two GPUs"))
        return;
    use_new_context();
    crout_set(ctx, CROUT_SETTING_DEVICE, CROUT_AUTO);
    trial t = placed_trial(TRY_INV, CROUT_F64, 9, 0, 1, BY_ROWS);
    cudaStream_t streams[2];
    view a[2], x[2];
    at_case_end(back_to_first_device, NULL);
    for (int device = 0; device < 2; device++) {
        a[device] = copied_to(device, t.in_a);
        x[device] = copied_to(device, t.in_a);
        expect_ok(crout_inv(ctx, a[device], x[device], NULL));
        expect_ok(crout_copy(ctx, a[device], x[device]));
        expect_cuda(cudaSetDevice(device));
        streams[device] = new_stream();
    }
    for (int device = 0; device < 2; device++)
        expect_ok(crout_set_stream(ctx, streams[device]));
    for (int device = 0; device < 2; device++) {
        /* Behind the gate the stream copies A over X, so an inverse that strays from the stream is lost. */
        expect_cuda(cudaSetDevice(device));
        gate *g = close_gate(streams[device]);
        expect_cuda(cudaMemcpyAsync(x[device].data, a[device].data, (size_t)packed_bytes(a[device]), cudaMemcpyDefault,
                                    streams[device]));
        expect_cuda(cudaSetDevice(1 - device));
        EXPECT(crout_inv(ctx, a[device], x[device], NULL) == CROUT_OK);
        g->open = true;
        expect_cuda(cudaStreamSynchronize(streams[device]));
        if (expect_ok(crout_copy(ctx, x[device], t.result)))
            expect_trial_result(&t);
    }
    crout_set_stream(ctx, NULL);
}

TEST(waiting_leaves_the_destroyed_stream_of_another_gpu_alone, ON_CUDA_HOST)
{
    if (!begin_case_if(crout_gpu_count() > 1, "two GPUs"))
        return;
    use_new_context();
    crout_set(ctx, CROUT_SETTING_DEVICE, CROUT_AUTO);
    view singular = copied_to(1, input_of(wide_zeros(CROUT_F32, 3, 3, 1), BY_ROWS));
    cudaStream_t gone = NULL, kept = new_stream();
    expect_cuda(cudaSetDevice(1));
    expect_cuda(cudaStreamCreate(&gone));
    back_to_first_device(NULL);
    EXPECT(crout_set_stream(ctx, gone) == CROUT_OK && crout_inv(ctx, singular, singular, NULL) == CROUT_OK);
    expect_cuda(cudaStreamDestroy(gone));
    EXPECT(crout_set_stream(ctx, kept) == CROUT_OK && crout_wait(ctx) == CROUT_SINGULAR);
    crout_set_stream(ctx, NULL);
}

static void expect_too_old(crout_status status)
{
    EXPECT(status == CROUT_NO_DEVICE && strstr(crout_last_error(), "6.1") && strstr(crout_last_error(), "7.5"));
}

TEST(old_cards_are_neither_chosen_nor_counted, ON_CUDA_HOST)
{
    if (!begin_case_if(IS_EMULATED, "GPUs 0 and 2 are old") ||
        !IN_OWN_PROCESS("CROUT_EMULATOR_DEVICES=3 CROUT_EMULATOR_OLD_DEVICES=5"))
        return;
    EXPECT(crout_gpu_count() == 2 && crout_default_gpu() == 1);
    trial t = worth_a_gpu();
    crout_device_info info;
    view made;
    for (int old = 0; old < 3; old += 2) {
        expect_too_old(crout_set(ctx, CROUT_SETTING_DEVICE, old));
        expect_too_old(crout_describe_device(old, &info));
        expect_too_old(crout_allocate(old, CROUT_F32, 1, 1, 1, &made));
    }
    crout_set(ctx, CROUT_SETTING_DEVICE, CROUT_AUTO);
    if (expect_ok(crout_upload(ctx, t.in_b, &made)))
        EXPECT(made.device == 1);
    crout_free(made);
    if (expect_trial(&t))
        EXPECT(statistics_of(ctx).device == 1 && !has_context(0) && !has_context(2));
}

static void free_managed(void *memory)
{
    cudaFree(memory);
}

TEST(managed_reports_count_as_device_memory, ON_CUDA)
{
    if (!begin_case(4, "inv"))
        return;
    void *memory = NULL;
    if (!expect_cuda(cudaMallocManaged(&memory, sizeof(crout_report), cudaMemAttachGlobal)))
        return;
    at_case_end(free_managed, memory);
    view a = input_of(wide_zeros(CROUT_F32, 4, 4, 1), BY_ROWS), x = output_of(CROUT_F32, 4, 4, 1, BY_ROWS);
    EXPECT(crout_inv(ctx, a, x, memory) == CROUT_OK);
    EXPECT(crout_wait(ctx) == CROUT_SINGULAR);
    expect_verdict(*(crout_report *)memory, CROUT_SINGULAR, 0);

    /* Beside host data the call still waits, and still checks. */
    put_operands_on(CROUT_CPU);
    crout_set(ctx, CROUT_SETTING_CHECK, -1);
    trial t = placed_trial(TRY_INV, CROUT_F64, 4, 0, 1, BY_ROWS);
    EXPECT(run_trial(ctx, &t, memory) == CROUT_OK && ((crout_report *)memory)->rcond > 0);
}

TEST(ordinary_memory_is_device_data_where_the_gpu_can_read_it, ON_CUDA_HOST)
{
    if (!begin_case(4, "inv"))
        return;
    int reads_any_memory = 0;
    expect_cuda(cudaDeviceGetAttribute(&reads_any_memory, cudaDevAttrPageableMemoryAccess, 0));
    trial t = placed_trial(TRY_INV, CROUT_F32, 4, 0, 1, BY_ROWS);
    crout_status status = crout_inv(ctx, crout_on_device(t.in_a, 0), t.result, NULL);
    if (!reads_any_memory)
        expect_refusal(status, "memory");
    else if (expect_ok(status))
        expect_trial_result(&t);
    if (IS_EMULATED && IN_OWN_PROCESS("CROUT_EMULATOR_READS_ANY_MEMORY=1"))
        EXPECT(reads_any_memory);
}
