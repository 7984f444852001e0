/* Runs the registered tests as one cmocka group for each configuration. */
#include "support/runner.h"
#include "support/case.h"

#include <malloc.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>
#include <omp.h>

enum { MAX_TESTS = 1024, MAX_ARGUMENTS = 128, NAME_BYTES = 128 };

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
static int passed, failed, skipped;
static bool has_gpu;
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
    execv("/proc/self/exe", restart_arguments);
    _exit(EXIT_FAILURE);
}

static void run_entry(void **state)
{
    const test_entry *entry = *state;
    if (config->device != CROUT_CPU && !has_gpu) {
        skipped++;
        skip();
    }
    snprintf(resume_state, sizeof resume_state, "--resume=%d,%d,%d", passed, failed + 1, skipped);
    double start = omp_get_wtime();
    case_counts counts = run_cases(entry->name, entry->body);
    if (suite.verbose)
        printf("TIME %.3f s, %d cases: %s %s\n", omp_get_wtime() - start, counts.run, config->name, entry->name);
    if (counts.failed > 0) {
        failed++;
        fail_msg("%d of %d cases failed", counts.failed, counts.run);
    } else if (counts.run == 0) {
        skipped++;
        skip();
    } else {
        passed++;
    }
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
    has_gpu = config->device != CROUT_CPU && crout_gpu_count() > 0;
    if (config->device != CROUT_CPU && !has_gpu)
        printf("Skipped: %s\n", crout_last_error());
    _cmocka_run_group_tests(config->name, group, count, NULL, NULL);
}

static void prepare_restarts(int argc, char **argv)
{
    int kept = 0;
    for (int i = 0; i < argc && kept < MAX_ARGUMENTS; i++)
        if (strncmp(argv[i], "--resume=", strlen("--resume=")) != 0)
            restart_arguments[kept++] = argv[i];
    restart_arguments[kept] = resume_state;
    if (suite.resume) {
        char *rest;
        passed = (int)strtol(suite.resume, &rest, 10);
        failed = *rest ? (int)strtol(rest + 1, &rest, 10) : 0;
        skipped = *rest ? (int)strtol(rest + 1, &rest, 10) : 0;
    }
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
    prepare_restarts(argc, argv);
    if (crout_context_create(CROUT_CPU, &ctx) != CROUT_OK) {
        fprintf(stderr, "%s\n", crout_last_error());
        return 1;
    }
    int to_pass_over = passed + failed + skipped;
    for (config = configurations; config < configurations + CONFIGURATION_COUNT; config++)
        if (suite.configurations & config->flag)
            run_configuration(&to_pass_over);
    crout_context_free(ctx);
    printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
    return failed > 0 || passed + skipped == 0;
}
