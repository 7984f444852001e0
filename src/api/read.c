/* The entry points that read matrix files and literals. */
#include "api/context.h"
#include "base/error.h"
#include "io/formats.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static const char *fault_in(const crout_read_options *options)
{
    static const crout_read_options zeros;
    if (options->type < 0 || options->type > CROUT_I64)
        return "the type to read is not a crout_type";
    if (!strchr(",;\t| ", options->separator))
        return "the separator must be a comma, a semicolon, a tab, a bar or a space";
    if (!strchr(".,", options->decimal_mark))
        return "the decimal mark must be a point or a comma";
    if (options->skip_rows < 0 || options->skip_cols < 0 || larger(options->skip_rows, options->skip_cols) > INT32_MAX)
        return "the rows and columns to skip must number from 0 to 2^31 - 1";
    if (memcmp(options->reserved, zeros.reserved, sizeof zeros.reserved) != 0 || options->reserved_bytes[0] ||
        options->reserved_bytes[1])
        return "the reserved fields of the options must be zero";
    return NULL;
}

static bool begin(reading *job, crout_context *context, const char *name, const crout_read_options *options,
                  const crout_view *made)
{
    *job = (reading){.callers_mode = use_default_fp_mode(),
                     .name = name,
                     .listener = context_progress(context),
                     .info.dimensions = 2};
    if (options)
        job->options = *options;
    job->type_name = crout_type_name(job->options.type);
    const char *fault = !name   ? "the path, name or literal is NULL"
                        : !made ? "`made` is NULL, so the matrix has nowhere to go"
                                : fault_in(&job->options);
    if (fault)
        job->status = fail(CROUT_BAD_ARGUMENT, "%s", fault);
    return !fault;
}

static crout_status finish(reading *job, crout_view *made, crout_file_info *info)
{
    if (!reading_ok(job)) {
        host_release(job->matrix.data);
        job->matrix = (view){.device = CROUT_CPU};
    }
    if (made)
        *made = job->matrix;
    if (info)
        *info = job->info;
    restore_fp_mode(job->callers_mode);
    return job->status;
}

static void read_descriptor(reading *job, int descriptor)
{
    input in;
    if (input_open(&in, job, descriptor))
        read_any_format(&in);
    input_close(&in);
}

crout_status crout_read_descriptor(crout_context *context, int descriptor, const char *name,
                                   const crout_read_options *options, crout_view *made, crout_file_info *info)
{
    reading job;
    if (begin(&job, context, name, options, made))
        read_descriptor(&job, descriptor);
    return finish(&job, made, info);
}

/* Where no file has the whole name, "FILE.npz:ARRAY" opens the archive and chooses the array. */
static int open_path(reading *job, const char *path)
{
    const int flags = O_RDONLY | O_CLOEXEC | O_NOCTTY;
    int descriptor = open(path, flags);
    const char *colon = array_suffix(path);
    if (descriptor >= 0 || !colon || colon - path >= PATH_MAX || (errno != ENOENT && errno != ENAMETOOLONG))
        return descriptor;
    char archive[PATH_MAX];
    *(char *)mempcpy(archive, path, (size_t)(colon - path)) = '\0';
    job->array_name = colon + 1;
    return open(archive, flags);
}

crout_status crout_read(crout_context *context, const char *path, const crout_read_options *options, crout_view *made,
                        crout_file_info *info)
{
    reading job;
    if (!begin(&job, context, path, options, made))
        return finish(&job, made, info);
    int descriptor = open_path(&job, path);
    if (descriptor < 0) {
        bad_file(&job, 0, "%s", strerror(errno));
    } else {
        read_descriptor(&job, descriptor);
        (void)close(descriptor);
    }
    return finish(&job, made, info);
}

crout_status crout_parse(crout_context *context, const char *literal, const crout_read_options *options,
                         crout_view *made, crout_file_info *info)
{
    reading job;
    if (!begin(&job, context, literal, options, made))
        return finish(&job, made, info);
    size_t length = strlen(literal);
    char name[sizeof(excerpt) + 2];
    stpcpy(stpcpy(stpcpy(name, "'"), excerpt_of(literal, literal + length).text), "'");
    job.name = name;
    job.one_line = !strpbrk(literal, "\r\n");
    input in;
    if (input_open_memory(&in, &job, literal, length))
        read_literal(&in);
    input_close(&in);
    return finish(&job, made, info);
}
