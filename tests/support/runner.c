/* Runs the registered tests as one cmocka group for each configuration. */
#include "support/runner.h"
#include "support/case.h"
#include "support/junit.h"

#include <malloc.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>
#include <omp.h>

enum { MAX_TESTS = 1024, MAX_ARGUMENTS = 128, NAME_BYTES = 128, REASON_BYTES = 512, CHILD_CRASHED = 255 };

typedef struct test_entry {
    char name[NAME_BYTES];
    const char *file;
    int line;
    void (*body)(void);
    unsigned where;
} test_entry;

const configuration *config;
crout_context *ctx;

static test_entry tests[MAX_TESTS];
static int test_count;
static int totals[TEST_OUTCOMES];
static char why_no_device[REASON_BYTES]; /* empty if the configuration has its device */
static pid_t suite_process;
static char *restart_arguments[MAX_ARGUMENTS + 3];
static char resume_state[NAME_BYTES];

void register_test(const char *file, int line, const char *name, void (*body)(void), unsigned where)
{
    if (test_count == MAX_TESTS)
        abort();
    const char *slash = strrchr(file, '/');
    const char *stem = slash ? slash + 1 : file;
    test_entry *entry = &tests[test_count++];
    *entry = (test_entry){.file = stem, .line = line, .body = body, .where = where};
    snprintf(entry->name, sizeof entry->name, "%.*s.%s", (int)strcspn(stem, "."), stem, name);
}

static int in_source_order(const void *left, const void *right)
{
    const test_entry *a = left, *b = right;
    int by_file = strcmp(a->file, b->file);
    return by_file ? by_file : a->line - b->line;
}

static bool is_chosen(const test_entry *entry)
{
    if (((entry->where & ONLY_WHEN_HUGE) != 0) != (suite.size == CLASS_HUGE))
        return false;
    if ((entry->where & NOT_WHEN_SMALL) && suite.size == CLASS_SMALL)
        return false;
    if (suite.excluded && strstr(entry->name, suite.excluded))
        return false;
    for (int i = 0; i < suite.filter_count; i++)
        if (strstr(entry->name, suite.filters[i]))
            return true;
    return suite.filter_count == 0;
}

void restart_suite(void)
{
    alarm(0);
    if (getpid() != suite_process)
        _exit(CHILD_CRASHED);
    execv("/proc/self/exe", restart_arguments);
    _exit(EXIT_FAILURE);
}

/* cmocka jumps out of a test that fails or is skipped. */
static void finish_test(test_outcome outcome, const char *why)
{
    totals[outcome]++;
    end_junit_test(outcome, why);
    if (outcome == TEST_FAILED)
        fail_msg("%s", why);
    if (outcome == TEST_SKIPPED)
        skip();
}

static void run_entry(void **state)
{
    const test_entry *entry = *state;
    snprintf(resume_state, sizeof resume_state, "--resume=%d,%d,%d,%d", totals[TEST_PASSED], totals[TEST_FAILED] + 1,
             totals[TEST_SKIPPED], junit_descriptor());
    begin_junit_test(config->name, entry->name);
    if (*why_no_device) {
        finish_test(TEST_SKIPPED, why_no_device);
        return;
    }
    double start = omp_get_wtime();
    case_counts counts = run_cases(entry->name, entry->body);
    if (suite.verbose)
        printf("TIME %.3f s, %d cases, %d that checked nothing: %s %s\n", omp_get_wtime() - start, counts.checked,
               counts.idle, config->name, entry->name);
    char why[REASON_BYTES];
    snprintf(why, sizeof why, "%d of %d cases failed", counts.failed, counts.checked);
    if (counts.failed > 0)
        finish_test(TEST_FAILED, why);
    else if (counts.checked == 0)
        finish_test(TEST_SKIPPED, "no case checked anything here");
    else
        finish_test(TEST_PASSED, "");
}

static void run_configuration(int *to_pass_over)
{
    static struct CMUnitTest group[MAX_TESTS];
    size_t count = 0;
    for (int i = 0; i < test_count; i++)
        if ((tests[i].where & config->flag) && is_chosen(&tests[i]) && (*to_pass_over)-- <= 0)
            group[count++] = (struct CMUnitTest){tests[i].name, run_entry, NULL, NULL, &tests[i]};
    if (count == 0)
        return;
    printf("Configuration %s\n", config->name);
    *why_no_device = '\0';
    if (config->device != CROUT_CPU && crout_gpu_count() == 0) {
        snprintf(why_no_device, sizeof why_no_device, "Skipped: %s", crout_last_error());
        puts(why_no_device);
    }
    _cmocka_run_group_tests(config->name, group, count, NULL, NULL);
}

/* Takes up where an earlier process left off, if one did. Returns false if the results can't be written. */
static bool prepare_restarts(int argc, char **argv)
{
    int kept = 0;
    for (int i = 0; i < argc && kept < MAX_ARGUMENTS; i++)
        if (strncmp(argv[i], "--resume=", strlen("--resume=")) != 0)
            restart_arguments[kept++] = argv[i];
    restart_arguments[kept] = resume_state;
    suite_process = getpid();
    if (!suite.resume)
        return open_junit_file(-1);
    char *rest = (char *)suite.resume;
    for (int outcome = 0; outcome < TEST_OUTCOMES; outcome++, rest += *rest == ',')
        totals[outcome] = (int)strtol(rest, &rest, 10);
    return open_junit_file(*rest ? (int)strtol(rest, NULL, 10) : -1);
}

int main(int argc, char **argv)
{
    if (!parse_suite_options(argc, argv))
        return 2;
    qsort(tests, (size_t)test_count, sizeof *tests, in_source_order);
    if (suite.list) {
        for (int i = 0; i < test_count; i++)
            if (is_chosen(&tests[i]))
                puts(tests[i].name);
        return 0;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    /* Cases reuse each other's pages, rather than fault new ones in. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
    if (!prepare_restarts(argc, argv))
        return 1;
    if (crout_context_create(CROUT_CPU, &ctx) != CROUT_OK) {
        fprintf(stderr, "%s\n", crout_last_error());
        return 1;
    }
    int to_pass_over = totals[TEST_PASSED] + totals[TEST_FAILED] + totals[TEST_SKIPPED];
    for (config = configurations; config < configurations + CONFIGURATION_COUNT; config++)
        if (suite.configurations & config->flag)
            run_configuration(&to_pass_over);
    crout_context_free(ctx);
    printf("%d passed, %d failed, %d skipped\n", totals[TEST_PASSED], totals[TEST_FAILED], totals[TEST_SKIPPED]);
    return totals[TEST_FAILED] > 0 || totals[TEST_PASSED] + totals[TEST_SKIPPED] == 0;
}
