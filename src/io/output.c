#include "io/output.h"

#include "base/error.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { GZIP_LEVEL = 1, GZIP_MEMORY_LEVEL = 8 }; /* higher levels take several times as long and gain little on digits */

crout_status cannot_write(const char *name)
{
    return fail(CROUT_CANNOT_WRITE, "can't write %s: %s", name, strerror(errno));
}

static void write_stored(output *out, const unsigned char *bytes, size_t size)
{
    progress *listener = &out->listener;
    while (size > 0 && out->status == CROUT_OK) {
        double done = listener->total > 0 ? listener->done / listener->total : 0;
        if (listener->callback && listener_cancels(listener, "writing", done)) {
            out->status = fail(CROUT_CANCELLED, "writing %s was cancelled", out->name);
            return;
        }
        ssize_t count = write(out->descriptor, bytes, size);
        if (count < 0 && errno != EINTR)
            out->status = cannot_write(out->name);
        bytes += larger(count, 0);
        size -= (size_t)larger(count, 0);
    }
}

static void pass_on(output *out, const void *bytes, size_t size, int flush)
{
    if (!out->zipped) {
        write_stored(out, bytes, size);
        return;
    }
    out->zip.next_in = bytes;
    out->zip.avail_in = (unsigned)size;
    for (bool full = true; full && out->status == CROUT_OK; full = out->zip.avail_out == 0) {
        out->zip.next_out = out->zipped;
        out->zip.avail_out = GZIP_BUFFER_BYTES;
        (void)deflate(&out->zip, flush);
        write_stored(out, out->zipped, GZIP_BUFFER_BYTES - out->zip.avail_out);
    }
}

void output_flush(output *out)
{
    pass_on(out, out->buffer, (size_t)(out->at - out->buffer), Z_NO_FLUSH);
    out->at = out->buffer;
}

void output_write_all(output *out, const void *bytes, size_t size)
{
    enum { PIECE_BYTES = 8 << 20 };
    output_flush(out);
    out->listener.total = (double)size;
    for (size_t done = 0; done < size && out->status == CROUT_OK; done += PIECE_BYTES) {
        out->listener.done = (double)done;
        pass_on(out, (const char *)bytes + done, (size_t)smaller((int64_t)(size - done), PIECE_BYTES), Z_NO_FLUSH);
    }
}

bool output_open(output *out, int descriptor, const char *name, bool gzip, progress listener)
{
    *out = (output){.name = name, .descriptor = descriptor, .listener = listener, .zip = gzip_stream()};
    out->at = out->buffer = host_allocate(OUTPUT_BUFFER_BYTES + OUTPUT_SPARE_BYTES);
    bool made = out->buffer != NULL;
    if (made && gzip) {
        out->zipped = host_allocate(GZIP_BUFFER_BYTES);
        made = out->zipped && deflateInit2(&out->zip, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
                                           Z_DEFAULT_STRATEGY) == Z_OK;
    }
    if (!made)
        out->status = fail(CROUT_NO_MEMORY, "no memory to write %s", name);
    return made;
}

crout_status output_close(output *out)
{
    if (out->status == CROUT_OK)
        pass_on(out, out->buffer, (size_t)(out->at - out->buffer), Z_FINISH);
    if (out->zipped)
        (void)deflateEnd(&out->zip);
    host_release(out->zipped);
    host_release(out->buffer);
    return out->status;
}
