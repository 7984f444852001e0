/* Tables of files, each with what must be read from it or said about it. */
#ifndef CROUT_TESTS_IO_SAMPLES_H
#define CROUT_TESTS_IO_SAMPLES_H

#include "crout.h"
#include "scratch_folder.h"

#include <stdbool.h>
#include <string.h>

typedef struct sample {
    const char *content;
    const char *matrix; /* as "1 2; 3 4", with " | " between members; NULL if it must be refused */
    const char *saying; /* part of the message or the notes; NULL if there must be no note */
} sample;

void save_bytes(const char *path, const void *bytes, size_t size);
void save_text(const char *path, const char *text);
/* Returns the file's text, which is valid until the next call. */
const char *text_of_file(const char *path);

void check_file(const char *path, const crout_read_options *options, const char *matrix, const char *saying);
void check_bytes(const void *bytes, size_t size, const char *matrix, const char *saying);
void check_sample(sample s, const crout_read_options *options);
void check_samples(const sample *samples, size_t count);
void check_literals(const sample *samples, size_t count);
/* Compares two matrices bit for bit, but for the sign and payload of NaN. */
void check_same(crout_view got, crout_view wanted);

uint64_t random_bits(uint64_t *state);

int test_numbers(void);
int test_tables(void);
int test_brackets(void);
int test_printed(void);
int test_npz(void);
int test_market(void);
int test_npy(void);
int test_integers(void);
int test_round_trips(void);
int test_writing(void);
int test_failures(void);

#define RUN_GROUP(tests) cmocka_run_group_tests_name(__func__, tests, enter_scratch_folder, leave_scratch_folder)

#endif
