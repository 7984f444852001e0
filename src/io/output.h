/* A buffered writer to a file descriptor, which gzips if asked. Like a queue, the writer keeps its first failure. */
#ifndef CROUT_IO_OUTPUT_H
#define CROUT_IO_OUTPUT_H

#include "base/progress.h"
#include "base/view.h"
#include "io/gzip.h"

enum { OUTPUT_BUFFER_BYTES = 256 << 10, OUTPUT_SPARE_BYTES = 256 };

typedef struct output {
    const char *name;
    int descriptor;
    progress listener; /* listener.total and listener.done count entries */
    crout_status status;
    char *buffer, *at;     /* writers put up to OUTPUT_SPARE_BYTES at `at`, then call output_ready */
    unsigned char *zipped; /* zlib's output buffer; NULL for a plain file */
    z_stream zip;
} output;

/* Call output_close after output_open, even if that fails. */
bool output_open(output *out, int descriptor, const char *name, bool gzip, progress listener);
crout_status output_close(output *out);

void output_flush(output *out);
/* Writes what is buffered, and then `bytes`. Progress is measured on `bytes` alone, so they should come last. */
void output_write_all(output *out, const void *bytes, size_t size);

/* Flushes the buffer if it is full, and returns false once writing has failed. */
static inline bool output_ready(output *out)
{
    if (out->at - out->buffer >= OUTPUT_BUFFER_BYTES)
        output_flush(out);
    return out->status == CROUT_OK;
}

/* Sets the error message from errno, and returns CROUT_CANNOT_WRITE. */
crout_status cannot_write(const char *name);

#endif
