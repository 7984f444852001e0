/* Each allocation of a call fails in turn. The call says so or does without, and the next one works. */
#include "base/memory.h"
#include "support/harness.h"

/* Ends the injection. Returns whether the failure happened. */
static bool did_fail(void)
{
    return fail_allocation_after(-1) < 0;
}

static bool expect_shortage(crout_status status)
{
    return expect_status(CROUT_NO_MEMORY, status) && EXPECT(strstr(crout_last_error(), "memory"));
}

TEST(in_every_operation, EVERYWHERE | NOT_WHEN_SMALL)
{
    FOR_EACH_TRIAL (kind)
        for (int count = 1; count <= 3; count += 2) {
            int64_t n = count > 1 ? 9 : smaller(case_size_limit(), 200);
            if ((count > 1 && config->device != CROUT_CPU) || !begin_case(n, "%s", trial_names[kind]))
                continue;
            trial t = placed_trial(kind, draw_type(), n, 20, count, ANY_LAYOUT);
            for (int64_t allowed = 0, failed = true; failed; allowed++) {
                crout_trim(ctx);
                fail_allocation_after(allowed);
                crout_status status = run_trial(ctx, &t, NULL);
                failed = did_fail();
                if (failed && status != CROUT_OK)
                    expect_shortage(status);
                else if (expect_ok(status))
                    expect_trial_result(&t);
            }
        }
}

static crout_status make_and_free_everything(view a)
{
    crout_context *context = NULL;
    crout_factors *factors = NULL;
    view made;
    crout_status status = crout_context_create(config->device, &context);
    if (status == CROUT_OK)
        status = crout_factor(context, a, &factors, NULL);
    EXPECT((status == CROUT_OK) == (factors != NULL));
    if (status == CROUT_OK && (status = crout_allocate(config->device, CROUT_F32, 5, 5, 1, &made)) == CROUT_OK)
        crout_free(made);
    crout_factors_free(factors);
    crout_context_free(context);
    return status;
}

TEST(in_contexts_factors_and_matrices, ON_CPU | ON_CUDA | NOT_WHEN_SMALL)
{
    if (!begin_case(40, "factor"))
        return;
    view a = input_of(shuffled_matrix(CROUT_F64, 40, 1), BY_ROWS);
    int shortages = 0;
    for (int64_t allowed = 0, failed = true; failed; allowed++) {
        fail_allocation_after(allowed);
        crout_status status = make_and_free_everything(a);
        failed = did_fail();
        if (failed && status != CROUT_OK)
            shortages += expect_shortage(status);
        else
            expect_ok(status);
    }
    EXPECT(shortages >= 3);
}

TEST(more_than_the_gpu_has, ON_CUDA | NOT_WHEN_SMALL)
{
    if (!begin_case(5, "allocate"))
        return;
    view made;
    expect_shortage(crout_allocate(0, CROUT_F64, 1 << 20, 1 << 20, 1, &made));
    expect_trial_of(trial_data(TRY_SOLVE, CROUT_F64, 5, 1, 1), BY_ROWS);
}
