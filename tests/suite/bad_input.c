/* Bad arguments get a status and a sentence that names the cause. Nothing is written, and the context still works. */
#include "support/harness.h"

typedef enum flaw {
    NULL_DATA,
    MISALIGNED,
    UNKNOWN_TYPE,
    INTEGER_TYPE,
    NEGATIVE_ROWS,
    NEGATIVE_COUNT,
    HUGE_SIZES,
    HUGE_STRIDE,
    CUT_OUT_OF_RANGE,
    RESERVED_WORD,
    UNKNOWN_FLAG,
    UNKNOWN_DEVICE,
    OTHER_TYPE,
    OTHER_ROWS,
    OTHER_COUNT,
    READ_ONLY, /* from here on, flaws only in an output */
    ROWS_ON_TOP_OF_EACH_OTHER,
    MEMBERS_ON_TOP_OF_EACH_OTHER,
    FLAWS
} flaw;

static const char *const words_for[FLAWS] = {"NULL",     "aligned",  "type",  "type",      "negative", "negative",
                                             "overflow", "overflow", "range", "reserved",  "flags",    "device",
                                             "type",     " x ",      "count", "read-only", "overlaps", "overlaps"};

static view flawed(view a, flaw kind)
{
    switch (kind) {
    case NULL_DATA: a.data = NULL; break;
    case MISALIGNED: a.data = (char *)a.data + 1; break;
    case UNKNOWN_TYPE: a.type = 0; break;
    case INTEGER_TYPE: a.type = CROUT_I32; break;
    case NEGATIVE_ROWS: a.rows = -1; break;
    case NEGATIVE_COUNT: a.count = INT64_MIN; break;
    case HUGE_SIZES: a.rows = a.cols = INT64_MAX / 2; break;
    case HUGE_STRIDE: a.batch_stride = INT64_MIN; break;
    case CUT_OUT_OF_RANGE: return crout_block(a, 1, 0, a.rows, a.cols);
    case RESERVED_WORD: a.reserved[2] = 1; break;
    case UNKNOWN_FLAG: a.flags |= 1ULL << 40; break;
    case UNKNOWN_DEVICE: a.device = -7; break;
    case OTHER_TYPE: a.type = CROUT_F32; break;
    case OTHER_ROWS: a.rows--; break;
    case OTHER_COUNT: a.count--; break;
    case READ_ONLY: return crout_read_only(a);
    case ROWS_ON_TOP_OF_EACH_OTHER: a.row_stride = a.batch_stride = 1; break;
    default: a.batch_stride = 0;
    }
    return a;
}

static void try_flaws(trial good, int operand)
{
    wide untouched = fetched(good.result);
    for (flaw kind = 0; kind < (operand == 2 ? FLAWS : READ_ONLY); kind++) {
        if (kind == ROWS_ON_TOP_OF_EACH_OTHER && gives_determinant(good.kind))
            continue;
        trial t = good;
        view *views[] = {&t.in_a, &t.in_b, &t.result};
        *views[operand] = flawed(*views[operand], kind);
        expect_refusal(run_trial(ctx, &t, NULL), words_for[kind]);
    }
    expect_same_bits(fetched(good.result), untouched, "the output");
    expect_trial(&good);
}

TEST(each_flaw_in_each_operand, ON_EACH_PLACE)
{
    FOR_EACH_TRIAL (kind)
        for (int operand = 0; operand < 3; operand++)
            if (begin_case(4, "%s, operand %d", trial_names[kind], operand)) {
                trial t = placed_trial(kind, CROUT_F64, 4, 4, 3, BY_ROWS);
                if (operand != 1 || t.b.entries)
                    try_flaws(t, operand);
            }
}

TEST(shapes_flags_and_scalars, ON_EACH_PLACE)
{
    if (!begin_case(3, "arguments"))
        return;
    view a = input_of(wide_identity(CROUT_F64, 2), BY_ROWS), b = input_of(wide_zeros(CROUT_F64, 3, 2, 1), BY_ROWS);
    view x = output_of(CROUT_F64, 3, 2, 1, BY_ROWS), square = block(x, 0, 0, 2, 2);
    const scalar one = {1, 0}, imaginary = {0, 1};
    expect_refusal(crout_solve(ctx, a, b, x, NULL), "B has 3 rows, but A is 2 x 2");
    expect_refusal(crout_solve(ctx, b, b, x, NULL), "square");
    expect_refusal(crout_inv(ctx, b, x, NULL), "square");
    expect_refusal(crout_solve_triangular(ctx, CROUT_LOWER | CROUT_RIGHT, a, transposed(b), transposed(x), NULL),
                   "columns");
    expect_refusal(crout_solve_triangular(ctx, 0, a, a, square, NULL), "CROUT_LOWER");
    expect_refusal(crout_solve_triangular(ctx, CROUT_LOWER | CROUT_UPPER, a, a, square, NULL), "CROUT_LOWER");
    expect_refusal(crout_solve_triangular(ctx, CROUT_LOWER | 1024, a, a, square, NULL), "flags");
    expect_refusal(crout_inv_triangular(ctx, CROUT_UNIT, a, square, NULL), "CROUT_LOWER");
    expect_refusal(crout_trsm(ctx, CROUT_LOWER, imaginary, a, a, square, NULL), "alpha");
    expect_refusal(crout_add_scaled(ctx, one, a, imaginary, a, square), "beta");
    expect_refusal(crout_mul_scaled(ctx, imaginary, a, a, one, square), "alpha");
    expect_refusal(crout_det(ctx, a, NULL, NULL), "NULL");
    expect_refusal(crout_det_plain(ctx, a, square, NULL), "1 x 1");
    expect_refusal(crout_copy(ctx, a, x), "2 x 2");
}

TEST(pivots, EVERYWHERE)
{
    const double out_of_range[] = {-1, 9, INT32_MAX, INT32_MIN};
    FOR_EACH (r, out_of_range) {
        if (!begin_case(9, "pivot %.0f", out_of_range[r]))
            continue;
        trial t = placed_trial(TRY_LU_SOLVE, draw_type(), 9, 2, 2, ANY_DENSE);
        expect_refusal(crout_lu(ctx, t.in_a, t.factors, row_range(t.pivots, 0, 8), NULL), "pivots");
        expect_refusal(crout_lu(ctx, t.in_a, t.factors, col_range(t.result, 0, 1), NULL), "i32");
        expect_refusal(crout_lu(ctx, t.in_a, t.factors, crout_read_only(t.pivots), NULL), "read-only");
        if (!expect_trial(&t))
            continue;
        wide pivots = fetched(t.pivots);
        *at(pivots, draw_between(0, 8), 0, 1) = out_of_range[r];
        refill(t.pivots, pivots);
        expect_refusal(crout_lu_solve(ctx, 0, t.factors, t.pivots, t.in_b, t.result, NULL), "range");
        crout_factors *factors = NULL;
        expect_refusal(crout_factors_from_lu(ctx, t.factors, t.pivots, &factors, NULL), "range");
        crout_factors_free(factors);
    }
}

TEST(no_such_device, ON_CPU | ON_CUDA)
{
    if (!begin_case(2, "device"))
        return;
    int missing = crout_gpu_count();
    crout_context *context = NULL;
    crout_device_info info;
    view made;
    expect_status(CROUT_NO_DEVICE, crout_context_create(missing, &context));
    EXPECT(!context);
    expect_status(CROUT_NO_DEVICE, crout_set(ctx, CROUT_SETTING_DEVICE, missing));
    expect_status(CROUT_NO_DEVICE, crout_describe_device(missing, &info));
    expect_status(CROUT_NO_DEVICE, crout_allocate(missing, CROUT_F32, 2, 2, 1, &made));
    trial t = placed_trial(TRY_INV, CROUT_F32, 2, 0, 1, BY_ROWS);
    expect_status(CROUT_NO_DEVICE, crout_inv(ctx, crout_on_device(t.in_a, missing), t.result, NULL));
    expect_status(CROUT_NO_DEVICE, crout_inv(ctx, crout_on_device(t.in_a, INT32_MAX), t.result, NULL));
    expect_trial(&t);
}

TEST(null_results_and_bad_settings, ON_CPU)
{
    if (!begin_case(1, "arguments"))
        return;
    int64_t value;
    view made;
    expect_refusal(crout_context_create(CROUT_CPU, NULL), "NULL");
    expect_refusal(crout_describe_device(CROUT_CPU, NULL), "NULL");
    expect_refusal(crout_get_statistics(ctx, NULL), "NULL");
    expect_refusal(crout_get(ctx, CROUT_SETTING_STRICT, NULL), "NULL");
    expect_refusal(crout_get(ctx, (crout_setting)0, &value), "setting");
    expect_refusal(crout_set(ctx, (crout_setting)0, 0), "setting");
    expect_refusal(crout_set(ctx, CROUT_SETTING_STRICT, 2), "setting");
    expect_refusal(crout_set(ctx, CROUT_SETTING_GPU_MEMORY, -1), "setting");
    expect_refusal(crout_set(ctx, CROUT_SETTING_PROFILE, 86), "75, 80, 89");
    expect_refusal(crout_estimate_rates(ctx, CROUT_CPU, NULL), "NULL");
    expect_refusal(crout_describe_kernels(ctx, CROUT_CPU, &(crout_kernel_info){0}), "GPU");
    expect_refusal(crout_allocate(CROUT_CPU, CROUT_F32, 1, 1, 1, NULL), "NULL");
    expect_refusal(crout_allocate(CROUT_CPU, CROUT_F32, -1, 1, 1, &made), "negative");
    expect_refusal(crout_allocate(CROUT_CPU, CROUT_F32, INT64_MAX, INT64_MAX, 4, &made), "overflow");
    crout_context_free(NULL);
}
