/* The zlib settings and allocator that the reader and the writer share. */
#ifndef CROUT_IO_GZIP_H
#define CROUT_IO_GZIP_H

#include "base/memory.h"

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW_BITS = MAX_WBITS + 16, GZIP_BUFFER_BYTES = 256 << 10 };

static inline void *gzip_allocate(void *unused, unsigned count, unsigned size)
{
    (void)unused;
    return host_allocate((size_t)count * size);
}

static inline void gzip_release(void *unused, void *memory)
{
    (void)unused;
    host_release(memory);
}

static inline z_stream gzip_stream(void)
{
    return (z_stream){.zalloc = gzip_allocate, .zfree = gzip_release};
}

#endif
