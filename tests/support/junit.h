/* The suite's results as a JUnit file in the folder that CI_RESULTS names. Without that variable, these do nothing. */
#ifndef CROUT_TESTS_JUNIT_H
#define CROUT_TESTS_JUNIT_H

#include <stdbool.h>

typedef enum test_outcome { TEST_PASSED, TEST_FAILED, TEST_SKIPPED, TEST_OUTCOMES } test_outcome;

/* Makes a new file, or goes on with the one whose descriptor came through a restart. Returns false if it can't. */
bool open_junit_file(int inherited_descriptor);
/* The descriptor to pass through a restart, or -1. */
int junit_descriptor(void);

/* Records a failure, which stands if the process crashes or is killed before end_junit_test replaces it. */
void begin_junit_test(const char *configuration_name, const char *test_name);
void end_junit_test(test_outcome outcome, const char *why);

#endif
