/* One GPU standing in for others, and what each kind of card gets. The option --profile runs the whole suite so. */
#include "cuda/runtime/stream.h"
#include "suite/cuda/runtime.h"

static const struct {
    int profile;
    unsigned f32_method;
    const char *panels;
} profiles[] = {{CROUT_PROFILE_SM75, CROUT_METHOD_F16_CORES, "grid"},
                {CROUT_PROFILE_SM80, CROUT_METHOD_F16_CORES, "grid"},
                {CROUT_PROFILE_SM89, CROUT_METHOD_PLAIN, "grid"},
                {CROUT_PROFILE_SM100, CROUT_METHOD_F16_CORES, "cluster"},
                {CROUT_PROFILE_SM120, CROUT_METHOD_PLAIN, "cluster"}};

static bool can_run(int profile)
{
    crout_kernel_info kernels;
    crout_set(ctx, CROUT_SETTING_PROFILE, profile);
    return crout_describe_kernels(ctx, 0, &kernels) == CROUT_OK;
}

TEST(each_gets_its_kernels_and_right_results, ON_CUDA)
{
    FOR_EACH (p, profiles) {
        if (!begin_case(70, "sm%d", profiles[p].profile) || !can_run(profiles[p].profile))
            continue;
        crout_kernel_info kernels;
        if (expect_ok(crout_describe_kernels(ctx, 0, &kernels)))
            EXPECT(kernels.f32_method == profiles[p].f32_method && strstr(kernels.panels, profiles[p].panels));
        FOR_EACH_TRIAL (kind)
            expect_trial_of(trial_data(kind, draw_type(), smaller(case_size_limit() / 2, 300), 3, 1), ANY_DENSE);
    }
}

TEST(single_precision_keeps_off_slow_fp64, ON_CUDA)
{
    const int slow[] = {CROUT_PROFILE_SM75, CROUT_PROFILE_SM89, CROUT_PROFILE_SM120};
    FOR_EACH (p, slow)
        if (begin_case(70, "sm%d", slow[p]) && can_run(slow[p]) &&
            expect_trial_of(trial_data(TRY_MUL, CROUT_F32, 70, 70, 1), BY_COLS))
            EXPECT(crout_last_methods(ctx) == CROUT_METHOD_PLAIN);
}

TEST(streaming_leaves_room_for_the_int8_product, ON_CUDA_HOST | NOT_WHEN_SMALL)
{
    const trial_kind kinds[] = {TRY_MUL, TRY_LU};
    FOR_EACH (k, kinds) {
        if (!begin_case(600, "%s", trial_names[kinds[k]]) || !can_run(CROUT_PROFILE_SM89))
            continue;
        int64_t order = kinds[k] == TRY_MUL ? 1500 : 2200;
        crout_set(ctx, CROUT_SETTING_GPU_MEMORY, 34 << 20);
        if (expect_trial_of(trial_data(kinds[k], CROUT_F64, order, order, 1), BY_COLS))
            EXPECT(crout_last_methods(ctx) & CROUT_METHOD_INT8_CORES);
    }
}

TEST(a_card_refuses_what_it_cannot_run, ON_CUDA)
{
    if (!begin_case_if(IS_EMULATED, "an Ada card") || !IN_OWN_PROCESS("CROUT_EMULATOR_CAPABILITY=89"))
        return;
    trial t = placed_trial(TRY_SOLVE, CROUT_F32, 5, 1, 1, BY_ROWS);
    crout_set(ctx, CROUT_SETTING_PROFILE, CROUT_PROFILE_SM120);
    EXPECT(run_trial(ctx, &t, NULL) == CROUT_NO_DEVICE && strstr(crout_last_error(), "sm120") &&
           strstr(crout_last_error(), "instructions"));
    crout_set(ctx, CROUT_SETTING_PROFILE, CROUT_PROFILE_SM80);
    EXPECT(run_trial(ctx, &t, NULL) == CROUT_NO_DEVICE && strstr(crout_last_error(), "smaller"));
    crout_set(ctx, CROUT_SETTING_PROFILE, CROUT_PROFILE_SM89);
    expect_trial(&t);
}

static void free_matrix(void *made)
{
    crout_free(*(view *)made);
}

static view blank_matrix(int type, int64_t rows, int64_t cols)
{
    view *made = case_memory(sizeof *made);
    if (crout_allocate(0, type, rows, cols, 1, made) != CROUT_OK)
        abandon_case(crout_last_error());
    at_case_end(free_matrix, made);
    return *made;
}

/* The call is only captured, so the matrices need no values. */
static size_t launches_of(cudaStream_t stream, bool solves, view a, view b, view pivots)
{
    cudaGraph_t graph = NULL;
    size_t nodes = 0;
    expect_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    EXPECT((solves ? crout_solve(ctx, a, b, b, NULL) : crout_lu(ctx, a, a, pivots, NULL)) == CROUT_OK);
    if (expect_cuda(cudaStreamEndCapture(stream, &graph))) {
        expect_cuda(cudaGraphGetNodes(graph, NULL, &nodes));
        cudaGraphDestroy(graph);
    }
    return nodes;
}

/* In real types Hopper has a kernel that takes three of LU's launches at once, and no other card is expected to match
 * that. Without it, Hopper makes these many for LU and for a checked solve. */
static const size_t UNFUSED_LAUNCHES[] = {520, 624};

TEST(launches_are_at_most_twice_hoppers, ON_CUDA)
{
    enum { ORDER = 4096 };
    if (!begin_case(1, "n = %d", ORDER) ||
        (IS_EMULATED && !IN_OWN_PROCESS("CROUT_EMULATOR_CAPABILITY=90 CROUT_EMULATOR_MULTIPROCESSORS=132 "
                                        "CROUT_EMULATOR_MEGABYTES=40000")) ||
        cuda_card(0)->capability != 90)
        return;
    use_new_context();
    crout_set(ctx, CROUT_SETTING_CHECK, 1);
    expect_trial_of(trial_data(TRY_ADD, CROUT_F32, 2, 2, 1), BY_ROWS); /* which starts the GPU before any capture */
    cudaStream_t stream = use_new_stream();
    FOR_EACH_TYPE (type) {
        view a = blank_matrix(type, ORDER, ORDER), b = blank_matrix(type, ORDER, 1);
        view pivots = blank_matrix(CROUT_I32, ORDER, 1);
        for (int solves = 0; solves < 2; solves++) {
            crout_set(ctx, CROUT_SETTING_PROFILE, CROUT_PROFILE_NONE);
            size_t hoppers = launches_of(stream, solves, a, b, pivots);
            if (!is_complex(type) && hoppers < UNFUSED_LAUNCHES[solves])
                hoppers = UNFUSED_LAUNCHES[solves];
            FOR_EACH (p, profiles) {
                size_t own = can_run(profiles[p].profile) ? launches_of(stream, solves, a, b, pivots) : 1;
                expect(own > 0 && own <= 2 * hoppers, "%s, solve %d: sm%d makes %zu launches, and Hopper %zu",
                       crout_type_name(type), solves, profiles[p].profile, own, hoppers);
            }
        }
    }
}

static void expect_tall_factors(int type, int64_t rows, int64_t cols, int64_t count)
{
    trial t = {.kind = TRY_LU, .a = uniform_matrix(type, rows, cols, count)};
    place_trial(&t, ANY_DENSE);
    expect_trial(&t);
}

/* Portable kernels take no cluster, so these heights need a grid on any card, and the last a narrower panel too. */
TEST(a_grid_factors_tall_panels, ON_CUDA)
{
    const int shapes_of_panels[][4] = {{1030, 37, 1, 60}, {1100, 5, 2, 60}, {2500, 33, 1, 130}, {40000, 35, 1, 700}};
    FOR_EACH (s, shapes_of_panels)
        FOR_EACH_TYPE (type)
            if (begin_case(shapes_of_panels[s][3], "lu")) {
                crout_set(ctx, CROUT_SETTING_PORTABLE, 1);
                expect_tall_factors(type, shapes_of_panels[s][0], shapes_of_panels[s][1], shapes_of_panels[s][2]);
            }
}

TEST(a_grid_that_is_not_granted_gives_way, ON_CUDA)
{
    if (begin_case_if(IS_EMULATED, "one multiprocessor of eight") &&
        IN_OWN_PROCESS("CROUT_EMULATOR_CAPABILITY=89 CROUT_EMULATOR_GRANTED_MULTIPROCESSORS=1")) {
        crout_set(ctx, CROUT_SETTING_PROFILE, CROUT_PROFILE_NONE);
        expect_tall_factors(CROUT_F64, 600, 37, 1);
    }
}

TEST(rates_are_those_of_the_data_sheets, ON_CUDA_HOST)
{
    if (!begin_case(1, "rates"))
        return;
    crout_rates cpu, turing, ada, ampere;
    expect_ok(crout_estimate_rates(ctx, CROUT_CPU, &cpu));
    const int compared[] = {CROUT_PROFILE_SM75, CROUT_PROFILE_SM89, CROUT_PROFILE_SM80};
    crout_rates *const rates[] = {&turing, &ada, &ampere};
    crout_set(ctx, CROUT_SETTING_STRICT, 1);
    FOR_EACH (p, compared) {
        crout_set(ctx, CROUT_SETTING_PROFILE, compared[p]);
        expect_ok(crout_estimate_rates(ctx, 0, rates[p]));
    }
    /* The data sheets say 0.25, 1.3 and 19.5 TFLOP/s. */
    EXPECT(turing.f64_operations > 0.15e12 && turing.f64_operations < 0.26e12);
    EXPECT(ada.f64_operations > 0.8e12 && ada.f64_operations < 1.3e12);
    EXPECT(ampere.f64_operations > 12e12 && ampere.f64_operations < 19.5e12);
    EXPECT(cpu.f32_operations == 2 * cpu.f64_operations && cpu.f64_operations > 0 && isinf(cpu.transfer_bytes));
}

TEST(a_card_without_machine_code_gets_a_notice, ON_CUDA_HOST)
{
    if (!begin_case_if(IS_EMULATED, "a later card") || !IN_OWN_PROCESS("CROUT_EMULATOR_CAPABILITY=130"))
        return;
    crout_kernel_info kernels;
    crout_set(ctx, CROUT_SETTING_PROFILE, CROUT_PROFILE_NONE);
    EXPECT(crout_gpu_notice() && strstr(crout_gpu_notice(), "driver compiles"));
    if (expect_ok(crout_describe_kernels(ctx, 0, &kernels)))
        EXPECT(strstr(kernels.code, "PTX") != NULL);
    expect_trial_of(trial_data(TRY_SOLVE, CROUT_F32, 140, 1, 1), BY_ROWS);
}

TEST(an_old_driver_gets_a_notice, ON_CPU)
{
    if (!begin_case_if(IS_EMULATED, "CUDA 11") || !IN_OWN_PROCESS("CROUT_EMULATOR_DRIVER=11040"))
        return;
    EXPECT(crout_gpu_notice() == NULL);
    EXPECT(crout_gpu_count() == 0 && strstr(crout_last_error(), "CUDA 11"));
    EXPECT(crout_gpu_notice() && strstr(crout_gpu_notice(), "update the driver"));
}
