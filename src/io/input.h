/* The bytes of a file, a pipe, a piece of memory or an archive's member, gunzipped if need be. */
#ifndef CROUT_IO_INPUT_H
#define CROUT_IO_INPUT_H

#include "io/gzip.h"
#include "io/reading.h"

#include <sys/types.h>

enum { HEAD_BYTES = 512, MAX_DEFLATE_RATIO = 1032 };

typedef struct input {
    reading *job;
    /* Works like read(2), on one of the three sources below. */
    ssize_t (*read_piece)(const struct input *in, void *to, size_t size);
    int descriptor;
    const char *memory;
    struct zip_archive *archive;
    int64_t size, taken; /* stored bytes, in all and read so far; the size of a pipe is -1 */
    bool ended;

    unsigned char *zipped; /* zlib's input buffer; NULL for a plain file */
    z_stream zip;
    bool between_members;

    unsigned char head[HEAD_BYTES]; /* the first bytes, which show the format */
    size_t head_size, head_taken;
} input;

/* Call input_close after any of these three, even if it fails. */
bool input_open(input *in, reading *job, int descriptor);
bool input_open_memory(input *in, reading *job, const void *memory, size_t size);
/* Starts on an input whose job, source, read_piece and size the caller has set. */
bool input_start(input *in);
void input_close(input *in);

/* Returns the count of bytes read, which is less than `size` only at the end or on a failure. */
size_t input_read(input *in, void *to, size_t size);
/* An upper bound on the bytes of the whole input, once unzipped. */
int64_t input_max_bytes(const input *in);
bool input_starts_with(const input *in, const char *bytes, size_t size);

#endif
