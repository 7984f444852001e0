#ifndef CROUT_TESTS_CLI_CASES_H
#define CROUT_TESTS_CLI_CASES_H

#include <stddef.h>

/* The two outputs are fnmatch patterns. */
typedef struct shell_case {
    const char *script;
    int exit_code;
    const char *output, *errors;
} shell_case;

/* Piped cases run with both outputs in files, and terminal cases on a terminal 40 columns wide. */
extern const shell_case piped_cases[], terminal_cases[];
extern const size_t piped_case_count, terminal_case_count;

#endif
