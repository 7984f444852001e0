/* The state of one read of a file or literal. Like a queue, a read keeps its first failure. */
#ifndef CROUT_IO_READING_H
#define CROUT_IO_READING_H

#include "base/fp_mode.h"
#include "base/progress.h"
#include "base/view.h"
#include "crout.h"

typedef struct reading {
    const char *name;
    const char *array_name; /* the array to take from an .npz, or NULL for its only one */
    bool one_line;          /* the input is a single line, so messages give no line number */
    crout_read_options options;
    const char *type_name; /* the name of options.type, for messages */
    fp_mode callers_mode;
    progress listener;
    crout_status status;
    crout_file_info info;
    view matrix;
    int64_t appended, capacity; /* entries stored and allocated, while the matrix grows */
} reading;

static inline bool reading_ok(const reading *read)
{
    return read->status == CROUT_OK;
}

/* These two fail the read, put the file's name before the message, and return false. A line of 0 is left out. */
bool reading_fail(reading *job, crout_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool bad_file(reading *job, int64_t line, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Adds a line to the notes that the user is shown. */
void reading_note(reading *job, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A piece of a file, shortened and made safe to print. */
typedef struct excerpt {
    char text[64];
} excerpt;

excerpt excerpt_of(const char *start, const char *end);

static inline const char *plural_s(int64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
