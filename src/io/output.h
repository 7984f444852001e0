/* Buffered bytes on their way to a file descriptor, zipped if asked. Like a queue, it keeps its first failure. */
#ifndef CROUT_IO_OUTPUT_H
#define CROUT_IO_OUTPUT_H

#include "base/progress.h"
#include "base/view.h"
#include "io/gzip.h"

enum { OUTPUT_BUFFER_BYTES = 256 << 10, OUTPUT_SPARE_BYTES = 256 };

typedef struct output {
    const char *name;
    int descriptor;
    progress listener; /* its total and what is done count entries */
    crout_status status;
    char *buffer, *at;     /* writers put up to OUTPUT_SPARE_BYTES at `at`, then call output_ready */
    unsigned char *zipped; /* NULL for a plain file */
    z_stream zip;
} output;

/* Whatever it returns, output_close follows. */
bool output_open(output *out, int descriptor, const char *name, bool gzip, progress listener);
crout_status output_close(output *out);

void output_flush(output *out);
/* Writes what is buffered, and then these bytes, which are all the rest of the work. */
void output_write_all(output *out, const void *bytes, size_t size);

/* Makes room, and returns whether to go on. */
static inline bool output_ready(output *out)
{
    if (out->at - out->buffer >= OUTPUT_BUFFER_BYTES)
        output_flush(out);
    return out->status == CROUT_OK;
}

/* Sets the sentence from errno. */
crout_status cannot_write(const char *name);

#endif
