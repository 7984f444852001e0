/* The bytes of a file, a pipe or a piece of memory, unzipped if need be. */
#ifndef CROUT_IO_INPUT_H
#define CROUT_IO_INPUT_H

#include "io/gzip.h"
#include "io/reading.h"

enum { HEAD_BYTES = 512 };

typedef struct input {
    reading *job;
    int descriptor;
    const char *memory;  /* if not NULL, the bytes come from here and not from the descriptor */
    int64_t size, taken; /* stored bytes, in all and read so far; the size of a pipe is -1 */
    bool ended;

    unsigned char *zipped; /* zlib's input buffer; NULL for a plain file */
    z_stream zip;
    bool between_members;

    unsigned char head[HEAD_BYTES]; /* the first bytes, which show the format */
    size_t head_size, head_taken;
} input;

/* Call input_close after either of these, even if it fails. */
bool input_open(input *in, reading *job, int descriptor);
bool input_open_memory(input *in, reading *job, const void *memory, size_t size);
void input_close(input *in);

/* Returns the count of bytes read, which is less than `size` only at the end or on a failure. */
size_t input_read(input *in, void *to, size_t size);
/* An upper bound on the bytes of the whole input, once unzipped. */
int64_t input_max_bytes(const input *in);
bool input_starts_with(const input *in, const char *bytes, size_t size);

#endif
