#include "support/case.h"
#include "support/runner.h"

#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE_BYTES = 768, MAX_LINES_A_TEST = 6, SMALL_SAMPLE = 4 };

static const char *const class_options[] = {"--small ", "", "--huge "};

typedef struct clean_up_step {
    void (*run)(void *);
    void *argument;
    struct clean_up_step *next;
} clean_up_step;

static struct {
    const char *name;
    bool counting;
    int64_t ordinal;         /* of the next case */
    int64_t wanted, to_come; /* how many to run, of the affordable ones that are left */
    uint64_t sampler;
    case_counts counts;
} test;

static struct {
    bool begun, failed;
    atomic_bool checked; /* some tests have threads that expect things */
    uint64_t generator;
    char line[LINE_BYTES];
    clean_up_step *steps;
} current;

/* SplitMix64. */
static uint64_t next_bits(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

static uint64_t seed_from(const char *text, uint64_t seed)
{
    for (; *text; text++)
        seed = next_bits(&seed) + (unsigned char)*text;
    return seed;
}

uint64_t draw_bits(void)
{
    return next_bits(&current.generator);
}

int64_t draw_between(int64_t least, int64_t most)
{
    return least + (int64_t)(draw_bits() % (uint64_t)(most - least + 1));
}

double draw_uniform(void)
{
    return (double)(int64_t)(draw_bits() >> 11 | 1) * 0x1p-52 - 1;
}

void at_case_end(void (*clean_up)(void *), void *argument)
{
    clean_up_step *step = malloc(sizeof *step);
    if (!step)
        abandon_case("the tests ran out of memory");
    *step = (clean_up_step){clean_up, argument, current.steps};
    current.steps = step;
}

void *case_memory(size_t bytes)
{
    void *memory = calloc(bytes ? bytes : 1, 1);
    if (!memory)
        abandon_case("the tests ran out of memory");
    at_case_end(free, memory);
    return memory;
}

static void append_to_line(const char *format, va_list arguments)
{
    size_t used = strlen(current.line);
    vsnprintf(current.line + used, sizeof current.line - used, format, arguments);
}

void describe_case(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_to_line(format, arguments);
    va_end(arguments);
}

bool expect(bool holds, const char *format, ...)
{
    atomic_store_explicit(&current.checked, true, memory_order_relaxed);
    if (holds || current.failed)
        return holds;
    current.failed = true;
    if (++test.counts.failed <= MAX_LINES_A_TEST) {
        char why[LINE_BYTES];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(why, sizeof why, format, arguments);
        va_end(arguments);
        printf("FAIL %s: %s\n", current.line, why);
    }
    return false;
}

/* This is safe in a signal handler. */
static void write_failure(const char *why)
{
    const char *parts[] = {"FAIL ", current.line, ": ", why, "\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (write(STDOUT_FILENO, parts[i], strlen(parts[i])) < 0)
            return;
}

void abandon_case(const char *why)
{
    write_failure(why);
    restart_suite();
}

static void on_signal(int number)
{
    if (number == SIGTERM) {
        write_failure("the suite was stopped here");
        _exit(EXIT_FAILURE);
    }
    abandon_case(number == SIGALRM ? "hung" : "crashed");
}

/* Replaces cmocka's handlers, which would go on in a damaged process. */
static void catch_signals(void)
{
    const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGALRM, SIGTERM};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_NODEFER};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaction(numbers[i], &action, NULL);
}

static void end_case(void)
{
    if (suite.verbose && current.steps && (suite.only_case >= 0 || suite.filter_count > 0))
        puts(current.line);
    while (current.steps) {
        clean_up_step step = *current.steps;
        free(current.steps);
        current.steps = step.next;
        step.run(step.argument);
    }
    test.counts.checked += current.begun && current.checked;
    test.counts.idle += current.begun && !current.checked;
    current.begun = false;
    current.checked = false;
}

int64_t case_size_limit(void)
{
    if (suite.size_limit >= 0)
        return suite.size_limit;
    return suite.size == CLASS_SMALL  ? config->small_size_limit
           : suite.size == CLASS_HUGE ? INT64_MAX
                                      : config->size_limit;
}

/* Picks `wanted` of the cases, each as likely as another. */
static bool is_in_sample(void)
{
    bool picked = test.to_come <= 0 || (int64_t)(next_bits(&test.sampler) % (uint64_t)test.to_come) < test.wanted;
    test.to_come--;
    test.wanted -= picked;
    return picked;
}

bool begin_case(int64_t size, const char *label, ...)
{
    end_case();
    int64_t ordinal = test.ordinal++;
    if (size > case_size_limit())
        return false;
    if (test.counting) {
        test.to_come++;
        return false;
    }
    if (suite.only_case >= 0 ? ordinal != suite.only_case : !is_in_sample())
        return false;

    current.begun = true;
    current.failed = false;
    current.generator = seed_from(test.name, seed_from(config->name, suite.seed << 32 | (uint64_t)ordinal));
    snprintf(current.line, sizeof current.line, "%s--on %s %s --seed %llu --case %lld (", class_options[suite.size],
             config->name, test.name, (unsigned long long)suite.seed, (long long)ordinal);
    va_list arguments;
    va_start(arguments, label);
    append_to_line(label, arguments);
    va_end(arguments);
    describe_case(")");
    if (suite.patience)
        alarm(suite.patience);
    apply_configuration(ctx);
    return true;
}

case_counts run_cases(const char *test_name, void (*body)(void))
{
    catch_signals();
    memset(&test, 0, sizeof test);
    test.name = test_name;
    current.failed = false;
    snprintf(current.line, sizeof current.line, "--on %s %s", config->name, test_name);
    apply_configuration(ctx);
    test.counting = true;
    body();

    int64_t sample = suite.sample >= 0 ? suite.sample : suite.size == CLASS_SMALL ? SMALL_SAMPLE : config->sample;
    test.wanted = sample > 0 ? sample : test.to_come;
    test.sampler = seed_from(config->name, seed_from(test_name, suite.seed));
    test.counting = false;
    if (test.ordinal == 0) {
        current.begun = true; /* a test without cases has just run whole, as one */
    } else {
        test.ordinal = 0;
        body();
    }
    end_case();
    alarm(0);
    return test.counts;
}
