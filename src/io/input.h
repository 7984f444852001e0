/* The bytes of a file, a pipe or a piece of memory, unzipped if need be. */
#ifndef CROUT_IO_INPUT_H
#define CROUT_IO_INPUT_H

#include "io/gzip.h"
#include "io/reading.h"

enum { HEAD_BYTES = 512 };

typedef struct input {
    reading *job;
    int descriptor;
    const char *memory;  /* read in its place, if not NULL */
    int64_t size, taken; /* bytes as stored; the size of a pipe is -1 */
    bool ended;

    unsigned char *zipped; /* NULL for a plain file */
    z_stream zip;
    bool between_members;

    unsigned char head[HEAD_BYTES]; /* the first bytes, to tell the format by */
    size_t head_size, head_taken;
} input;

/* Whatever they return, input_close follows. */
bool input_open(input *in, reading *job, int descriptor);
bool input_open_memory(input *in, reading *job, const void *memory, size_t size);
void input_close(input *in);

/* Returns less than `size` only at the end or on a failure. */
size_t input_read(input *in, void *to, size_t size);
/* The most bytes that the whole input can hold. */
int64_t input_most_bytes(const input *in);
bool input_starts_with(const input *in, const char *bytes, size_t size);

#endif
