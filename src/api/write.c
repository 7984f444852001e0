/* The entry points that write matrix files. */
#include "api/job.h"
#include "base/error.h"
#include "base/fp_mode.h"
#include "io/destination.h"
#include "io/formats.h"

#include <inttypes.h>
#include <string.h>

static const char *fault_in(const crout_write_options *options, view a)
{
    static const crout_write_options zeros;
    if (options->format < 0 || options->format > CROUT_FORMAT_NPY)
        return "the format to write is not a crout_format";
    if (options->dimensions < 0 || options->dimensions > 3)
        return "the dimensions to write must be 1, 2 or 3";
    if ((options->flags & ~(uint64_t)CROUT_WRITE_GZIP) ||
        memcmp(options->reserved, zeros.reserved, sizeof zeros.reserved) != 0)
        return "the reserved fields and flags of the options must be zero";
    if (options->dimensions == 1 && a.rows != 1 && a.cols != 1)
        return "only a row or a column can be written with one dimension";
    if ((options->dimensions == 1 || options->dimensions == 2) && a.count != 1)
        return "a batch can only be written with three dimensions";
    return NULL;
}

crout_format crout_format_of_name(const char *name)
{
    return format_of_name(name);
}

/* Checks the arguments, and fills in the defaults. */
static crout_status plan(const char *name, view a, const crout_write_options *asked, bool to_file,
                         crout_write_options *options)
{
    job check;
    job_start(&check, NULL);
    job_view(&check, "the matrix", a, READ);
    if (!job_ok(&check))
        return check.status;
    *options = asked ? *asked : (crout_write_options){0};
    const char *fault = name ? fault_in(options, a) : "the path or name is NULL";
    if (fault)
        return fail(CROUT_BAD_ARGUMENT, "%s", fault);
    if (!options->format)
        options->format = format_of_name(name);
    if (!options->dimensions)
        options->dimensions = a.count == 1 ? 2 : 3;
    if (is_gzip_name(name))
        options->flags |= CROUT_WRITE_GZIP;
    bool takes_batch =
        options->format == CROUT_FORMAT_NPY || (!to_file && options->format != CROUT_FORMAT_MATRIX_MARKET);
    if (a.count != 1 && !takes_batch)
        return fail(CROUT_BAD_ARGUMENT, "%s: a batch of %" PRId64 " matrices can only be saved as .npy", name, a.count);
    return CROUT_OK;
}

static crout_status write_host_view(crout_context *context, int descriptor, const char *name, view a,
                                    const crout_write_options *options)
{
    progress listener = context_progress(context);
    listener.total = (double)a.rows * (double)a.cols * (double)a.count;
    listener.done = 0;
    output out;
    if (!output_open(&out, descriptor, name, options->flags & CROUT_WRITE_GZIP, listener))
        return output_close(&out);
    switch ((crout_format)options->format) {
    case CROUT_FORMAT_NPY: write_npy(&out, a, options->dimensions); break;
    case CROUT_FORMAT_MATRIX_MARKET: write_market(&out, a); break;
    case CROUT_FORMAT_CSV: write_table(&out, a, ','); break;
    case CROUT_FORMAT_TSV: write_table(&out, a, '\t'); break;
    case CROUT_FORMAT_TEXT: write_table(&out, a, ' '); break;
    }
    return output_close(&out);
}

static crout_status write_view(crout_context *context, int descriptor, const char *name, view a,
                               const crout_write_options *options)
{
    bool on_host = a.device == CROUT_CPU;
    view copy = {.device = CROUT_CPU};
    crout_status status = on_host ? CROUT_OK : crout_allocate(CROUT_CPU, a.type, a.rows, a.cols, a.count, &copy);
    if (status == CROUT_OK && !on_host)
        status = crout_copy(context, a, copy);
    fp_mode callers = use_default_fp_mode();
    if (status == CROUT_OK)
        status = write_host_view(context, descriptor, name, on_host ? a : copy, options);
    restore_fp_mode(callers);
    crout_free(copy);
    return status;
}

crout_status crout_write_descriptor(crout_context *context, int descriptor, const char *name, crout_view a,
                                    const crout_write_options *options)
{
    crout_write_options settled;
    crout_status status = plan(name, a, options, false, &settled);
    return status == CROUT_OK ? write_view(context, descriptor, name, a, &settled) : status;
}

crout_status crout_write(crout_context *context, const char *path, crout_view a, const crout_write_options *options)
{
    crout_write_options settled;
    destination file;
    crout_status status = plan(path, a, options, true, &settled);
    if (status == CROUT_OK)
        status = destination_open(&file, path);
    if (status != CROUT_OK)
        return status;
    return destination_close(&file, write_view(context, file.descriptor, path, a, &settled));
}

crout_status crout_write_bytes(crout_context *context, const char *path, const void *bytes, size_t size)
{
    if (!path || !bytes)
        return fail(CROUT_BAD_ARGUMENT, "the path or the bytes are NULL");
    destination file;
    crout_status status = destination_open(&file, path);
    if (status != CROUT_OK)
        return status;
    output out;
    fp_mode callers = use_default_fp_mode();
    if (output_open(&out, file.descriptor, path, is_gzip_name(path), context_progress(context)))
        output_write_all(&out, bytes, size);
    status = output_close(&out);
    restore_fp_mode(callers);
    return destination_close(&file, status);
}
