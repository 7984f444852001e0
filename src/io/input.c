#include "io/input.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_BYTES = 8 << 20 };

static bool keep_going(input *in)
{
    progress listener = in->job->listener;
    double done = in->size > 0 ? (double)smaller(in->taken, in->size) / (double)in->size : 0;
    if (listener.callback && listener_cancels(&listener, "reading", done))
        reading_fail(in->job, CROUT_CANCELLED, "reading was cancelled");
    return reading_ok(in->job);
}

static ssize_t read_from_descriptor(const input *in, void *to, size_t size)
{
    return read(in->descriptor, to, size);
}

static ssize_t read_from_memory(const input *in, void *to, size_t size)
{
    ssize_t count = smaller((int64_t)size, in->size - in->taken);
    memcpy(to, in->memory + in->taken, (size_t)count);
    return count;
}

static size_t read_stored(input *in, unsigned char *to, size_t size)
{
    size_t done = 0;
    while (done < size && !in->ended && keep_going(in)) {
        ssize_t count = in->read_piece(in, to + done, (size_t)smaller((int64_t)(size - done), PIECE_BYTES));
        if (count < 0 && errno != EINTR)
            bad_file(in->job, 0, "%s", strerror(errno));
        in->ended = count == 0;
        done += (size_t)larger(count, 0);
        in->taken += larger(count, 0);
    }
    return done;
}

/* Gives zlib more input, and returns whether there is any. A gzip file may hold several members, and zeros after them.
 */
static bool feed_zip(input *in)
{
    for (z_stream *zip = &in->zip;; zip->next_in++, zip->avail_in--) {
        if (zip->avail_in == 0) {
            zip->next_in = in->zipped;
            zip->avail_in = (unsigned)read_stored(in, in->zipped, GZIP_BUFFER_BYTES);
        }
        if (zip->avail_in == 0)
            return !in->between_members && bad_file(in->job, 0, "the gzip data is cut short");
        if (!in->between_members || *zip->next_in != 0)
            return true;
    }
}

static size_t read_zipped(input *in, unsigned char *to, size_t size)
{
    z_stream *zip = &in->zip;
    zip->next_out = to;
    while (zip->next_out < to + size && reading_ok(in->job) && feed_zip(in)) {
        zip->avail_out = (unsigned)smaller(to + size - zip->next_out, PIECE_BYTES);
        int result = inflate(zip, Z_NO_FLUSH);
        in->between_members = result == Z_STREAM_END;
        if (in->between_members)
            (void)inflateReset(zip);
        else if (result == Z_MEM_ERROR)
            reading_fail(in->job, CROUT_NO_MEMORY, "no memory to unzip it");
        else if (result != Z_OK)
            bad_file(in->job, 0, "the gzip data is damaged (%s)", zip->msg ? zip->msg : "no progress");
    }
    return (size_t)(zip->next_out - to);
}

bool input_start(input *in)
{
    in->head_size = read_stored(in, in->head, HEAD_BYTES);
    if (input_starts_with(in, "\x1f\x8b", 2)) {
        in->zip = gzip_stream();
        in->zipped = host_allocate(GZIP_BUFFER_BYTES);
        if (!in->zipped || inflateInit2(&in->zip, GZIP_WINDOW_BITS) != Z_OK)
            return reading_fail(in->job, CROUT_NO_MEMORY, "no memory to unzip it");
        in->zip.next_in = memcpy(in->zipped, in->head, in->head_size);
        in->zip.avail_in = (unsigned)in->head_size;
        in->head_size = read_zipped(in, in->head, HEAD_BYTES);
    }
    return reading_ok(in->job);
}

bool input_open(input *in, reading *job, int descriptor)
{
    struct stat file;
    bool sized = fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) && file.st_size > 0;
    *in = (input){
        .job = job, .read_piece = read_from_descriptor, .descriptor = descriptor, .size = sized ? file.st_size : -1};
    return input_start(in);
}

bool input_open_memory(input *in, reading *job, const void *memory, size_t size)
{
    *in = (input){.job = job, .read_piece = read_from_memory, .memory = size ? memory : "", .size = (int64_t)size};
    return input_start(in);
}

void input_close(input *in)
{
    if (in->zipped)
        (void)inflateEnd(&in->zip);
    host_release(in->zipped);
}

size_t input_read(input *in, void *to, size_t size)
{
    size_t from_head = (size_t)smaller((int64_t)size, (int64_t)(in->head_size - in->head_taken));
    unsigned char *rest = mempcpy(to, in->head + in->head_taken, from_head);
    in->head_taken += from_head;
    return from_head + (in->zipped ? read_zipped : read_stored)(in, rest, size - from_head);
}

int64_t input_max_bytes(const input *in)
{
    if (in->size < 0 || in->size > INT64_MAX / MAX_DEFLATE_RATIO)
        return INT64_MAX;
    return in->zipped ? in->size * MAX_DEFLATE_RATIO : in->size;
}

bool input_starts_with(const input *in, const char *bytes, size_t size)
{
    return in->head_size >= size && memcmp(in->head, bytes, size) == 0;
}
