/* Bad arguments, no memory, and cancelling. */
#include "base/memory.h"
#include "samples.h"

static const double entries[] = {1, 2, 3, 4};

static void bad_arguments(void **state)
{
    (void)state;
    crout_view a = crout_by_rows(entries, 2, 2), made;
    assert_int_equal(crout_read(NULL, NULL, NULL, &made, NULL), CROUT_BAD_ARGUMENT);
    assert_int_equal(crout_parse(NULL, "1", NULL, NULL, NULL), CROUT_BAD_ARGUMENT);
    const crout_read_options reading[] = {
        {.type = 9}, {.separator = 'x'}, {.decimal_mark = ';'}, {.skip_rows = -1}, {.reserved = {0, 1}}};
    for (size_t i = 0; i < COUNT_OF(reading); i++)
        assert_int_equal(crout_parse(NULL, "1", &reading[i], &made, NULL), CROUT_BAD_ARGUMENT);
    const crout_write_options writing[] = {
        {.format = 9}, {.dimensions = 1}, {.dimensions = 4}, {.flags = 2}, {.reserved = {1}}};
    for (size_t i = 0; i < COUNT_OF(writing); i++)
        assert_int_equal(crout_write(NULL, "a", a, &writing[i]), CROUT_BAD_ARGUMENT);
    assert_int_equal(crout_write(NULL, NULL, a, NULL), CROUT_BAD_ARGUMENT);
    assert_int_equal(crout_write(NULL, "a", crout_by_rows((double *)NULL, 1, 1), NULL), CROUT_BAD_ARGUMENT);
    assert_int_equal(crout_write(NULL, "a", crout_batch(crout_by_rows(entries, 1, 1), 4), NULL), CROUT_BAD_ARGUMENT);
    assert_int_not_equal(access("a", F_OK), 0);
}

static void bad_places(void **state)
{
    (void)state;
    crout_view a = crout_by_rows(entries, 2, 2), made;
    assert_int_equal(crout_read(NULL, "absent", NULL, &made, NULL), CROUT_BAD_FILE);
    assert_int_equal(crout_read(NULL, ".", NULL, &made, NULL), CROUT_BAD_FILE);
    assert_int_equal(crout_read_descriptor(NULL, -1, "closed", NULL, &made, NULL), CROUT_BAD_FILE);
    assert_int_equal(crout_write(NULL, "absent/a", a, NULL), CROUT_CANNOT_WRITE);
    assert_int_equal(crout_write(NULL, ".", a, NULL), CROUT_CANNOT_WRITE);
    assert_int_equal(crout_write_descriptor(NULL, -1, "closed", a, NULL), CROUT_CANNOT_WRITE);
}

static crout_status write_and_read(const char *name)
{
    crout_view made = {0};
    crout_status status = crout_write(NULL, name, crout_view_by_rows(entries, CROUT_C128, 0, 2, 1), NULL);
    if (status == CROUT_OK)
        status = crout_read(NULL, name, NULL, &made, NULL);
    crout_free(made);
    return status;
}

static void each_allocation_fails_in_turn(void **state)
{
    (void)state;
    static const char *const names[] = {"a.csv.gz", "a.mtx", "a.npy"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_int_equal(write_and_read(names[i]), CROUT_OK);
        int64_t allowed = 0;
        for (bool failed = true; failed; allowed++) {
            fail_allocation_after(allowed);
            crout_status status = write_and_read(names[i]);
            failed = fail_allocation_after(-1) < 0;
            assert_int_equal(status, failed ? CROUT_NO_MEMORY : CROUT_OK);
        }
        assert_true(allowed > 3);
    }
}

static int cancel_after_a_start(const char *doing, double fraction_done, void *unused)
{
    (void)unused;
    return strcmp(doing, "reading") == 0 && fraction_done > 0.1 && fraction_done < 1;
}

static void reading_can_be_cancelled(void **state)
{
    (void)state;
    crout_view made, tall = crout_with_strides(crout_by_rows(entries, 400000, 4), 0, 1, 0);
    static const char *const names[] = {"a.csv", "a.mtx", "a.npy"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_int_equal(crout_write(NULL, names[i], tall, NULL), CROUT_OK);
        crout_set_progress(NULL, cancel_after_a_start, NULL);
        crout_status status = crout_read(NULL, names[i], NULL, &made, NULL);
        crout_set_progress(NULL, NULL, NULL);
        assert_int_equal(status, CROUT_CANCELLED);
        assert_null(made.data);
    }
}

int test_failures(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(bad_arguments), cmocka_unit_test(bad_places),
                                       cmocka_unit_test(each_allocation_fails_in_turn),
                                       cmocka_unit_test(reading_can_be_cancelled)};
    return RUN_GROUP(tests);
}
