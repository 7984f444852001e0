/* A test is a series of cases. Each has its own seed, memory and operands, and fails in one line that describes it. */
#ifndef CROUT_TESTS_CASE_H
#define CROUT_TESTS_CASE_H

#include "base/view.h"

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

/* Ends the case before, and says whether to run this one. `size` is the order of a square matrix that costs about as
 * much. The operands add their own types, shapes and layouts to the label. */
bool begin_case(int64_t size, const char *label, ...) PRINTF_LIKE(2);
void describe_case(const char *format, ...) PRINTF_LIKE(1);
/* The largest size that the configuration and the class allow. */
int64_t case_size_limit(void);
/* The memory is zeroed, and freed when the case ends. */
void *case_memory(size_t bytes);
/* Calls `clean_up` when the case ends, the latest first. */
void at_case_end(void (*clean_up)(void *), void *argument);

/* These fail the case unless they return true; the test goes on. A NaN is never within a limit. */
bool expect(bool holds, const char *format, ...) PRINTF_LIKE(2);
bool expect_within(double figure, double limit, const char *what);
/* Checks the call's status or, if that is OK, what crout_wait says. */
bool expect_status(crout_status wanted, crout_status returned);
bool expect_ok(crout_status returned);
/* Expects CROUT_BAD_ARGUMENT, with a sentence that has `words` in it, in either case. '|' splits alternatives. */
bool expect_refusal(crout_status returned, const char *words);
#define EXPECT(condition) expect(condition, "%s:%d: %s", __FILE__, __LINE__, #condition)

/* Prints the case and leaves this process, which can't go on. */
_Noreturn void abandon_case(const char *why);

/* Random numbers from the case's seed. */
uint64_t draw_bits(void);
int64_t draw_between(int64_t least, int64_t most);
double draw_uniform(void); /* in (-1, 1) */

typedef struct case_counts {
    int checked, failed; /* the cases that made an expectation, and those of them that broke one */
    int idle;            /* the cases that began, but made none */
} case_counts;

case_counts run_cases(const char *test_name, void (*body)(void));

#endif
