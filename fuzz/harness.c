#include "harness.h"

#include "io/entries.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_ENTRIES_REWRITTEN = 2000 };

/* A sparse file may rightly ask for much memory. A low limit also exercises the paths that handle a lack of it. */
const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1:max_allocation_size_mb=32";
}

void demand(bool holds, const char *what)
{
    if (holds)
        return;
    (void)fprintf(stderr, "%s\nlast error: %s\n", what, crout_last_error());
    abort();
}

static bool same_number(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && signbit(a) == signbit(b);
}

static bool same_matrix(view a, view b)
{
    bool same = a.rows == b.rows && a.cols == b.cols && a.count == b.count;
    for (int64_t i = 0; same && i < a.rows * a.cols * a.count; i++) {
        int64_t col = i % a.cols, row = i / a.cols % a.rows, member = i / a.cols / a.rows;
        scalar x = load_entry(a, row * a.row_stride + col * a.col_stride + member * a.batch_stride);
        scalar y = load_entry(b, row * b.row_stride + col * b.col_stride + member * b.batch_stride);
        same = same_number(x.re, y.re) && same_number(x.im, y.im);
    }
    return same;
}

static void write_and_read_again(view a, unsigned choice)
{
    int file = memfd_create("matrix", 0);
    output out;
    demand(output_open(&out, file, "again", false, (progress){0}), "no output");
    if (a.count != 1 || is_empty(a) || choice % 5 == 0)
        write_npy(&out, a, a.count == 1 ? 2 : 3);
    else if (choice % 5 == 1)
        write_market(&out, a);
    else
        write_table(&out, a, ",\t "[choice % 5 - 2]);
    demand(output_close(&out) == CROUT_OK && lseek(file, 0, SEEK_SET) == 0, "not written");

    reading again = {.name = "again", .options.type = a.type, .type_name = "the type"};
    input in;
    if (input_open(&in, &again, file))
        read_any_format(&in);
    input_close(&in);
    demand(reading_ok(&again) && same_matrix(a, again.matrix), "it doesn't read back");
    host_release(again.matrix.data);
    (void)close(file);
}

static reading read_bytes(void (*reader)(input *), const char *bytes, size_t size, crout_read_options options)
{
    reading job = {.name = "sample", .options = options, .type_name = "the type"};
    input in;
    if (input_open_memory(&in, &job, bytes, size))
        reader(&in);
    input_close(&in);
    return job;
}

static void read_again_as_utf16(void (*reader)(input *), const char *bytes, size_t size, const reading *plain)
{
    uint16_t *wide = malloc((size + 1) * sizeof *wide);
    demand(wide, "no memory");
    wide[0] = 0xFEFF;
    bool ascii = true;
    for (size_t i = 0; i < size; i++) {
        wide[i + 1] = (unsigned char)bytes[i];
        ascii &= wide[i + 1] < 0x80;
    }
    /* Past the window, the two encodings may see different lines when they work out the layout, and one may refuse. */
    reading again = read_bytes(reader, (const char *)wide, (size + 1) * sizeof *wide, plain->options);
    if (ascii && (reading_ok(&again) || size < LOOK_AHEAD_BYTES))
        demand(reading_ok(&again) && same_matrix(plain->matrix, again.matrix), "UTF-16 gives another matrix");
    host_release(again.matrix.data);
    free(wide);
}

static crout_read_options options_from(uint8_t byte)
{
    if (byte < 0x80)
        return (crout_read_options){0};
    return (crout_read_options){.type = byte % 6,
                                .separator = "\0\0\0,;\t| "[byte >> 1 & 7],
                                .decimal_mark = "\0.,"[byte / 7 % 3],
                                .skip_rows = byte >> 5 & 1,
                                .skip_cols = byte >> 6 & 1};
}

void fuzz_reader(void (*reader)(input *), const char *prefix, const uint8_t *data, size_t size)
{
    if (size-- == 0)
        return;
    char *bytes = malloc(strlen(prefix) + size + 1);
    demand(bytes, "no memory");
    memcpy(stpcpy(bytes, prefix), data, size);

    reading job = read_bytes(reader, bytes, strlen(prefix) + size, options_from(data[size]));
    view a = job.matrix;
    if (!reading_ok(&job))
        demand(strncmp(crout_last_error(), job.name, strlen(job.name)) == 0, "the message doesn't name the file");
    else
        demand(a.data && a.rows >= 0 && a.cols >= 0 && a.count >= 0 &&
                   (job.capacity == 0 || job.appended == a.rows * a.cols * a.count),
               "the shape doesn't match the entries");
    if (reading_ok(&job) && a.rows * a.cols * a.count <= MAX_ENTRIES_REWRITTEN) {
        write_and_read_again(a, (unsigned)size);
        read_again_as_utf16(reader, bytes, strlen(prefix) + size, &job);
    }
    host_release(a.data);
    free(bytes);
}
