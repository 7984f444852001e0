/* Settings, statistics, verdicts that wait for crout_wait, and threads. */
#include "support/harness.h"

#include <pthread.h>

TEST(settings_have_their_defaults_and_keep_values, ON_CPU)
{
    /* The setting, its default and another value. */
    const int64_t table[][3] = {{CROUT_SETTING_DEVICE, CROUT_AUTO, CROUT_CPU},
                                {CROUT_SETTING_STRICT, 0, 1},
                                {CROUT_SETTING_CHECK, -1, 1},
                                {CROUT_SETTING_MIXED, 0, 1},
                                {CROUT_SETTING_PORTABLE, 0, 1},
                                {CROUT_SETTING_PROFILE, 0, CROUT_PROFILE_SM89},
                                {CROUT_SETTING_GPU_MEMORY, 0, 1LL << 40}};
    crout_context *context = NULL;
    if (!expect_ok(crout_context_create(CROUT_AUTO, &context)))
        return;
    FOR_EACH (row, table) {
        crout_setting setting = (crout_setting)table[row][0];
        int64_t before = 7, after = 7;
        crout_get(context, setting, &before);
        crout_set(context, setting, table[row][2]);
        crout_get(context, setting, &after);
        expect(before == table[row][1] && after == table[row][2], "setting %d", setting);
    }
    crout_context_free(context);
}

static crout_statistics statistics_now(void)
{
    crout_statistics statistics = {0};
    expect_ok(crout_get_statistics(ctx, &statistics));
    return statistics;
}

TEST(scratch_is_reused_and_given_back, ON_CPU_SHRUNK | ON_CUDA_HOST | ON_CUDA_SHRUNK)
{
    if (!begin_case(20, "solve"))
        return;
    use_new_context();
    trial t = placed_trial(TRY_SOLVE, CROUT_F64, 20, 2, 1, BY_ROWS);
    expect_trial(&t);
    expect_ok(run_trial(ctx, &t, NULL));
    crout_statistics warm = statistics_now();
    EXPECT(warm.device == config->device && warm.operations > 20 * 20 * 20 * 0.6);
    EXPECT(warm.scratch_bytes > 0 && warm.peak_scratch_bytes >= warm.scratch_bytes);
    expect_ok(run_trial(ctx, &t, NULL));
    EXPECT(statistics_now().scratch_bytes == warm.scratch_bytes);
    expect_ok(crout_trim(ctx));
    EXPECT(statistics_now().scratch_bytes == 0 && statistics_now().peak_scratch_bytes == 0);
    expect_trial(&t);
}

TEST(auto_keeps_small_work_on_the_cpu, ON_CPU | ON_CUDA_HOST)
{
    if (!begin_case(8, "solve"))
        return;
    crout_set(ctx, CROUT_SETTING_DEVICE, CROUT_AUTO);
    expect_trial_of(trial_data(TRY_SOLVE, CROUT_F64, 8, 1, 1), BY_ROWS);
    EXPECT(statistics_now().device == CROUT_CPU);
}

TEST(host_and_device_data_in_one_call, ON_CUDA)
{
    for (int mix = 1; mix < 7; mix++) {
        if (!begin_case(30, "solve, mix %d", mix))
            continue;
        trial t = trial_data(TRY_SOLVE, draw_type(), 30, 3, 2);
        place_trial_apart(&t, mix);
        expect_trial(&t);
    }
}

static trial with_member_filled(trial_kind kind, int64_t n, int64_t member, double value)
{
    trial t = trial_data(kind, draw_type(), n, 2, 4);
    FOR_EACH_ENTRY (t.a, i, j, m)
        if (m == member)
            *at(t.a, i, j, m) = value;
    t.flags = CROUT_LOWER;
    place_trial(&t, ANY_DENSE);
    return t;
}

TEST(reports_in_device_memory, ON_DEVICE_DATA)
{
    const int sizes[] = {5, 140};
    FOR_EACH_VERDICT_TRIAL (kind)
        FOR_EACH (s, sizes) {
            if (!begin_case(sizes[s], "%s", trial_names[kind]))
                continue;
            trial t = with_member_filled(kind, sizes[s], 2, 0);
            view records = records_for(sizeof(crout_report), 4);
            EXPECT(run_trial(ctx, &t, records.data) == CROUT_OK);
            EXPECT(crout_wait(ctx) == status_on_zero(kind));
            const crout_report *reports = fetched_records(records);
            for (int m = 0; m < 4; m++)
                expect_verdict(reports[m], m == 2 ? verdict_on_zero(kind) : CROUT_OK, m == 2 ? 0 : -1);
        }
}

TEST(wait_returns_the_first_bad_verdict_once, ON_DEVICE_DATA)
{
    for (int singular_first = 0; singular_first < 2; singular_first++) {
        if (!begin_case(6, "singular first: %d", singular_first))
            continue;
        const trial calls[] = {with_member_filled(TRY_SOLVE, 6, -1, 0),
                               with_member_filled(TRY_INV, 6, 3, singular_first ? 0 : NAN),
                               with_member_filled(TRY_SOLVE, 6, 1, singular_first ? NAN : 0)};
        FOR_EACH (c, calls)
            EXPECT(run_trial(ctx, &calls[c], NULL) == CROUT_OK);
        EXPECT(crout_wait(ctx) == (singular_first ? CROUT_SINGULAR : CROUT_NOT_FINITE));
        EXPECT(strstr(crout_last_error(), "member 3"));
        EXPECT(crout_wait(ctx) == CROUT_OK);
    }
}

enum { THREADS = 3, CALLS_A_THREAD = 5 };

typedef struct thread_work {
    trial call;
    bool good;
} thread_work;

static void *work_on_default_context(void *argument)
{
    thread_work *work = argument;
    int64_t strict = 1;
    work->good = crout_get(NULL, CROUT_SETTING_STRICT, &strict) == CROUT_OK && strict == 0;
    apply_configuration(NULL);
    crout_set(NULL, CROUT_SETTING_STRICT, 1);
    for (int call = 0; call < CALLS_A_THREAD; call++)
        work->good &= run_trial(NULL, &work->call, NULL) == CROUT_OK;
    work->good &= crout_wait(NULL) == CROUT_OK && crout_context_create(CROUT_CPU, NULL) == CROUT_BAD_ARGUMENT;
    return NULL;
}

TEST(each_thread_has_its_own_default_context_and_sentence, ON_EACH_PLACE | NOT_WHEN_SMALL)
{
    if (!begin_case(200, "solve"))
        return;
    thread_work work[THREADS];
    pthread_t threads[THREADS];
    FOR_EACH (i, work)
        work[i].call = placed_trial(TRY_SOLVE, draw_type(), 200, 5, 1, ANY_DENSE);
    expect_refusal(crout_set(ctx, CROUT_SETTING_STRICT, 77), "77");
    FOR_EACH (i, work)
        if (pthread_create(&threads[i], NULL, work_on_default_context, &work[i]) != 0)
            abandon_case("no thread could be started");
    FOR_EACH (i, work)
        pthread_join(threads[i], NULL);
    EXPECT(strstr(crout_last_error(), "77"));
    FOR_EACH (i, work)
        if (EXPECT(work[i].good))
            expect_trial_result(&work[i].call);
}
