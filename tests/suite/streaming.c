/* Host data on a GPU, with and without a limit on its memory. The streamed configurations also run the other tests. */
#include "base/memory.h"
#include "support/harness.h"
#include "support/stand_in.h"
#include "support/trust.h"

#include <stdlib.h>

enum { STAGED = ON_CUDA_HOST | ON_CPU_STREAMED | ON_CUDA_STREAMED };

static crout_statistics statistics_now(void)
{
    crout_statistics statistics = {0};
    expect_ok(crout_get_statistics(ctx, &statistics));
    return statistics;
}

/* The size that a refusal names, or 0. */
static int64_t least_limit_for(const trial *t)
{
    crout_set(ctx, CROUT_SETTING_GPU_MEMORY, 1);
    wide before = fetched(t->result);
    const char *start = "the work needs ";
    if (!expect_status(CROUT_NO_MEMORY, run_trial(ctx, t, NULL)) || !EXPECT(strstr(crout_last_error(), start)))
        return 0;
    expect_same_bits(fetched(t->result), before, "the refused call's output");
    return strtoll(strstr(crout_last_error(), start) + strlen(start), NULL, 10);
}

static void expect_trial_within(const trial *t, int64_t limit)
{
    crout_trim(ctx);
    crout_set(ctx, CROUT_SETTING_GPU_MEMORY, limit);
    if (expect_trial(t) && config->device != CROUT_CPU) {
        crout_statistics after = statistics_now();
        expect(after.device == 0 && after.peak_scratch_bytes > 0 && after.peak_scratch_bytes <= limit,
               "%lld bytes were held under a limit of %lld", (long long)after.peak_scratch_bytes, (long long)limit);
    }
}

/* Large enough that it doesn't fit the least limit whole. */
static int64_t streamed_size(void)
{
    int64_t most = smaller(case_size_limit() * 2, config->shrunk_block ? 60 : 300);
    return draw_between(most * 3 / 4, most);
}

static trial drawn_trial(trial_kind kind, int64_t n, int64_t count)
{
    int64_t columns = draw_bits() % 2 ? draw_size(8) : draw_size(n);
    trial t = trial_data(kind, draw_type(), n, columns, count);
    /* Checking doubts some random matrices in single precision. */
    if (kind >= TRY_SOLVE && kind <= TRY_DET)
        t.a = shuffled_matrix(t.a.type, n, count);
    place_trial(&t, ANY_LAYOUT);
    return t;
}

TEST(the_size_in_a_refusal_is_enough, STAGED)
{
    FOR_EACH_TRIAL (kind)
        for (int round = 0; round < 8; round++) {
            if (kind == TRY_LU_SOLVE || !begin_case(20, "%s, round %d", trial_names[kind], round))
                continue;
            trial t =
                round < 4 ? drawn_trial(kind, streamed_size(), 1 + round / 3) : drawn_trial(kind, draw_size(20), 7);
            crout_set(ctx, CROUT_SETTING_CHECK, round % 2);
            crout_set(ctx, CROUT_SETTING_MIXED, round % 4 == 2);
            int64_t least = least_limit_for(&t);
            crout_set(ctx, CROUT_SETTING_GPU_MEMORY, least - 1);
            if (least > 1 && expect_status(CROUT_NO_MEMORY, run_trial(ctx, &t, NULL)))
                expect_trial_within(&t, least);
        }
}

TEST(any_larger_limit_is_kept, STAGED | NOT_WHEN_SMALL)
{
    FOR_EACH_TRIAL (kind)
        for (int round = 0; round < 4; round++) {
            if (!begin_case(20, "%s, round %d", trial_names[kind], round))
                continue;
            trial t = round < 2 ? drawn_trial(kind, streamed_size(), 1) : drawn_trial(kind, draw_size(40), 37);
            crout_set(ctx, CROUT_SETTING_CHECK, round % 2);
            int64_t least = least_limit_for(&t) * (kind == TRY_LU_SOLVE ? 2 : 1);
            for (int64_t limit = least; limit > 0 && limit < least + 12 * packed_bytes(t.in_a); limit += limit / 2)
                expect_trial_within(&t, limit);
        }
}

TEST(rectangular_factors, STAGED)
{
    const int shapes[][2] = {{2, 1}, {1, 2}, {1, 8}, {3, 3}};
    FOR_EACH (s, shapes)
        for (int in_place = 0; in_place < 2; in_place++) {
            if (!begin_case(20, "lu"))
                continue;
            int64_t unit = streamed_size() / 2;
            trial t = {.kind = TRY_LU,
                       .a = uniform_matrix(draw_type(), shapes[s][0] * unit, shapes[s][1] * unit + 1, 1)};
            place_trial(&t, ANY_LAYOUT);
            if (in_place)
                t.in_a = t.result = in_out_of(t.a, ANY_LAYOUT);
            expect_trial_within(&t, least_limit_for(&t) * 5 / 4);
        }
}

TEST(a_zero_pivot_in_a_late_slab_keeps_its_number, STAGED)
{
    FOR_EACH_VERDICT_TRIAL (kind) {
        if (kind < TRY_LU || !begin_case(20, "%s", trial_names[kind]))
            continue;
        int64_t n = streamed_size(), zero = n - 3;
        trial t = trial_data(kind, draw_type(), n, 2, 2);
        for (int64_t i = 0; i < n; i++)
            *at(t.a, i, zero, 1) = 0;
        place_trial(&t, ANY_DENSE);
        crout_set(ctx, CROUT_SETTING_GPU_MEMORY, least_limit_for(&t));
        crout_report *reports = blank_reports(2);
        if (expect_status(status_on_zero(kind), run_trial(ctx, &t, reports)))
            EXPECT(kind == TRY_DET || strstr(crout_last_error(), "member 1"));
        expect_verdict(reports[0], CROUT_OK, -1);
        expect_verdict(reports[1], verdict_on_zero(kind), zero);
    }
}

TEST(members_keep_their_numbers_and_bits_across_pieces, STAGED)
{
    const int64_t count = 101, spoilt[] = {0, 58, 100};
    FOR_EACH_VERDICT_TRIAL (kind)
        FOR_EACH (s, spoilt) {
            if (!begin_case(12, "%s", trial_names[kind]))
                continue;
            trial t = trial_data(kind, draw_type(), 12, 2, count);
            FOR_EACH_ENTRY (t.a, i, j, m)
                *at(t.a, i, j, m) = *at(t.a, i, j, 0);
            *at(t.a, 5, 5, spoilt[s]) = NAN;
            t.b.count = t.b.entries ? 1 : 0;
            place_trial(&t, ANY_LAYOUT);
            crout_set(ctx, CROUT_SETTING_GPU_MEMORY, packed_bytes(t.in_a) + (32 << 10));
            crout_report *reports = blank_reports(count);
            expect_status(CROUT_NOT_FINITE, run_trial(ctx, &t, reports));
            const char *named = strstr(crout_last_error(), "member ");
            EXPECT(named && strtoll(named + strlen("member "), NULL, 10) == spoilt[s]);
            wide result = fetched(t.result);
            for (int64_t m = 0; m < count; m++)
                if (expect_verdict(reports[m], m == spoilt[s] ? CROUT_NOT_FINITE : CROUT_OK, -1) && m != spoilt[s])
                    expect_same_bits(wide_member(result, m), wide_member(result, 1), "an equal member");
        }
}

TEST(earlier_calls_change_no_bits_under_a_limit, ON_CUDA_HOST | NOT_WHEN_SMALL)
{
    FOR_EACH_TRIAL (kind) {
        if (!begin_case(300, "%s", trial_names[kind]))
            continue;
        trial t = placed_trial(kind, CROUT_F32, 300, 300, 1, ANY_DENSE);
        expect_trial_within(&t, 2 * packed_bytes(t.in_a));
        wide first = fetched(t.result);
        expect_trial_of(trial_data(TRY_MUL, CROUT_F64, 200, 90, 1), ANY_DENSE);
        if (expect_ok(run_trial(ctx, &t, NULL)))
            expect_same_bits(fetched(t.result), first, "the result");
    }
}

static void pin_operand(view a)
{
    if (a.data)
        pin_for_case(a.data, (size_t)((char *)entry_address(a, a.rows - 1, a.cols - 1, a.count - 1) - (char *)a.data +
                                      entry_bytes(a.type)));
}

TEST(pinned_operands, STAGED)
{
    FOR_EACH_TRIAL (kind)
        for (int64_t count = 1; count < 10; count += 8) {
            if (!begin_case(20, "%s", trial_names[kind]))
                continue;
            int64_t n = count > 1 ? 9 : streamed_size();
            trial t = placed_trial(kind, CROUT_C128, n, n, count, (test_layout)draw_between(BY_COLS, PADDED_ROWS));
            pin_operand(t.in_a);
            pin_operand(t.in_b);
            pin_operand(t.result);
            expect_trial_within(&t, least_limit_for(&t) * 2);
        }
}

TEST(device_data_beside_pieces_of_host_data, ON_CUDA_HOST)
{
    const trial_kind kinds[] = {TRY_ADD, TRY_MUL, TRY_SOLVE};
    FOR_EACH (k, kinds)
        for (int mix = 1; mix < 7; mix++) {
            if (!begin_case(20, "%s, mix %d", trial_names[kinds[k]], mix))
                continue;
            bool tiled = kinds[k] == TRY_MUL && draw_bits() % 2;
            trial t = trial_data(kinds[k], CROUT_C128, tiled ? 120 : 10, tiled ? 130 : 10, tiled ? 1 : 67);
            place_trial_apart(&t, mix);
            expect_trial_within(&t, 100 << 10);
        }
}

/* Large enough for several chunks, tiles and pieces at their real sizes, and for copies to race with work. */
TEST(real_sizes, ON_CUDA_HOST | NOT_WHEN_SMALL)
{
    FOR_EACH_TRIAL (kind)
        for (int batched = 0; batched < 2; batched++) {
            if (!begin_case(300, "%s", trial_names[kind]))
                continue;
            trial t =
                placed_trial(kind, CROUT_F64, batched ? 8 : 700, batched ? 8 : 500, batched ? 20001 : 1, ANY_DENSE);
            if (!expect_trial(&t))
                continue;
            crout_statistics after = statistics_now();
            EXPECT(after.copy_seconds > 0 && after.compute_seconds > 0);
            expect_trial_within(&t, packed_bytes(t.in_a) / 2);
        }
}

typedef struct listening {
    int calls, cancel_at;
    double last;
} listening;

static int listen(const char *doing, double fraction, void *data)
{
    listening *heard = data;
    expect(fraction >= heard->last && fraction <= 1, "%s went from %g to %g", doing, heard->last, fraction);
    heard->last = fraction;
    return ++heard->calls == heard->cancel_at;
}

TEST(progress_and_cancelling, ON_CPU_STREAMED | ON_CUDA_STREAMED)
{
    FOR_EACH_TRIAL (kind)
        for (int64_t count = 1; count < 50; count += 39) {
            if (kind == TRY_LU_SOLVE || !begin_case(20, "%s", trial_names[kind]))
                continue;
            int64_t n = count > 1 ? 6 : 50;
            trial t = placed_trial(kind, CROUT_C64, n, n, count, ANY_DENSE);
            listening heard = {.cancel_at = 2};
            crout_set_progress(ctx, listen, &heard);
            expect_status(CROUT_CANCELLED, run_trial(ctx, &t, NULL));
            EXPECT(heard.calls == 2);
            heard = (listening){0};
            if (expect_trial(&t))
                EXPECT(heard.calls > 2 && heard.last > 0.5);
            crout_set_progress(ctx, NULL, NULL);
        }
}

TEST(each_allocation_fails_in_turn, STAGED | NOT_WHEN_SMALL)
{
    FOR_EACH_TRIAL (kind)
        for (int64_t count = 1; count < 10; count += 8) {
            if (!begin_case(20, "%s", trial_names[kind]))
                continue;
            trial t = drawn_trial(kind, count > 1 ? 9 : streamed_size(), count);
            int64_t limit = least_limit_for(&t) * 2, shortages = 0;
            for (int64_t allowed = 0, failed = true; failed; allowed += 1 + allowed / 8) {
                apply_configuration(ctx);
                crout_set(ctx, CROUT_SETTING_GPU_MEMORY, limit);
                crout_trim(ctx);
                fail_allocation_after(allowed);
                crout_status status = run_trial(ctx, &t, NULL);
                failed = fail_allocation_after(-1) < 0;
                if (failed && status != CROUT_OK)
                    shortages += expect_status(CROUT_NO_MEMORY, status) && EXPECT(strstr(crout_last_error(), "memory"));
                else if (expect_ok(status))
                    expect_trial_result(&t);
            }
            EXPECT(shortages > 0);
        }
}

static crout_status use_kept_factors(const crout_factors *factors, const trial *t, view reports)
{
    return t->kind == TRY_SOLVE ? crout_factors_solve(ctx, 0, factors, t->in_b, t->result, reports.data)
                                : crout_factors_inv(ctx, factors, t->result, reports.data);
}

TEST(factors_kept_on_the_host_take_device_data, ON_CUDA)
{
    for (int round = 0; round < 4; round++) {
        if (!begin_case(20, "round %d", round))
            continue;
        trial t = trial_data(round % 2 ? TRY_INV : TRY_SOLVE, CROUT_F64, 90, 3, 2);
        t.a = shuffled_matrix(CROUT_F64, 90, 2);
        place_trial(&t, ANY_LAYOUT);
        view reports = records_for(sizeof(crout_report), 2), determinants = records_for(sizeof(crout_determinant), 2);
        put_operands_on(CROUT_CPU);
        crout_set(ctx, CROUT_SETTING_CHECK, round / 2);
        crout_set(ctx, CROUT_SETTING_GPU_MEMORY, 100 << 10);
        crout_factors *factors = NULL;
        crout_determinant on_host[2];
        if (!expect_ok(crout_factor(ctx, input_of(t.a, ANY_DENSE), &factors, NULL)))
            continue;
        if (expect_ok(use_kept_factors(factors, &t, reports)) && EXPECT(statistics_now().device == CROUT_CPU) &&
            expect_trial_result(&t))
            expect_verdict(((crout_report *)fetched_records(reports))[1], CROUT_OK, -1);
        if (expect_ok(crout_factors_det(ctx, factors, on_host, NULL)) &&
            expect_ok(crout_factors_det(ctx, factors, determinants.data, NULL))) {
            const crout_determinant *on_gpu = fetched_records(determinants);
            EXPECT(on_gpu[1].mantissa.re == on_host[1].mantissa.re && on_gpu[1].exponent == on_host[1].exponent);
        }
        crout_factors_free(factors);
    }
}

TEST(auto_falls_to_the_cpu_where_the_gpu_cannot, ON_CUDA_HOST | NOT_WHEN_SMALL)
{
    if (!begin_case(300, "solve"))
        return;
    trial t = placed_trial(TRY_SOLVE, CROUT_C128, 800, 1, 1, ANY_DENSE);
    expect_trial(&t); /* which starts the GPU */
    crout_set(ctx, CROUT_SETTING_DEVICE, CROUT_AUTO);
    if (expect_trial(&t))
        EXPECT(statistics_now().device == 0);

    crout_trim(ctx);
    fail_allocation_after(0);
    crout_status status = run_trial(ctx, &t, NULL);
    EXPECT(fail_allocation_after(-1) < 0);
    if (expect_ok(status) && expect_trial_result(&t))
        EXPECT(statistics_now().device == CROUT_CPU);

    crout_set(ctx, CROUT_SETTING_GPU_MEMORY, 1000);
    if (expect_trial(&t))
        EXPECT(statistics_now().device == CROUT_CPU);
}
