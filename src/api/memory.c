#include "api/memory.h"

#include "algorithms/steps.h"
#include "api/job.h"
#include "base/error.h"
#include "base/memory.h"

crout_status allocate_view(int device, view *shape)
{
    size_t bytes = (size_t)(shape->batch_stride * shape->count * entry_bytes(shape->type));
    shape->device = device;
    if (device != CROUT_CPU)
        return cuda_allocate(device, bytes, &shape->data);
    shape->data = host_allocate(bytes);
    return shape->data ? CROUT_OK : fail(CROUT_NO_MEMORY, "not enough host memory for %zu bytes", bytes);
}

static crout_status allocate_like(int device, view wanted, bool by_rows, view *made)
{
    static max_align_t stand_in;
    if (!made)
        return fail(CROUT_BAD_ARGUMENT, "made is NULL; pass the address of a crout_view");
    *made = (view){.device = CROUT_CPU};
    job j;
    job_start(&j, NULL);
    wanted.data = &stand_in;
    job_view(&j, "the matrix", wanted, READ);
    crout_status status = job_ok(&j) ? require_device(device) : j.status;
    if (status != CROUT_OK)
        return status;
    view shape = shaped(wanted.type, wanted.rows, wanted.cols, wanted.count, by_rows);
    if ((status = allocate_view(device, &shape)) == CROUT_OK)
        *made = shape;
    return status;
}

crout_status crout_allocate(int device, crout_type type, int64_t rows, int64_t cols, int64_t count, crout_view *made)
{
    return allocate_like(device, crout_batch(crout_view_by_rows(NULL, type, 0, rows, cols), count), true, made);
}

void crout_free(crout_view made)
{
    if (made.device == CROUT_CPU)
        host_release(made.data);
    else if (made.data)
        cuda_free(made.device, made.data);
}

static void run_copy(queue *q, const job *j, const view *views, verdict_sink sink)
{
    (void)j, (void)sink;
    copy(q, views[1], views[0]);
}

DEFINE_OPERATION(COPY, run_copy, cost_like_product, no_working_space, CUT_INTO_BLOCKS, NEVER_STREAMED);

static crout_status copy_through_host(crout_context *context, view from, view to)
{
    view between;
    crout_status status = allocate_like(CROUT_CPU, from, runs_along_rows(from), &between);
    if (status == CROUT_OK)
        status = crout_copy(context, from, between);
    if (status == CROUT_OK)
        status = crout_copy(context, between, to);
    crout_free(between);
    return status;
}

crout_status crout_copy(crout_context *context, crout_view from, crout_view to)
{
    job j;
    job_start(&j, &COPY);
    j.follows_data = true;
    job_view(&j, "from", from, READ | REPLACEABLE);
    job_view(&j, "to", to, WRITTEN);
    require_shape(&j, "to", to, from.rows, from.cols);
    if ((is_integer(from.type) || is_integer(to.type)) && from.type != to.type)
        job_refuse(&j, "from has type %s and to has %s, but i32 is copied only to i32, and i64 only to i64",
                   crout_type_name(from.type), crout_type_name(to.type));
    else if (is_complex(from.type) && !is_complex(to.type))
        job_refuse(&j, "from has type %s and to has %s, which would drop the imaginary parts",
                   crout_type_name(from.type), crout_type_name(to.type));
    if (job_ok(&j) && from.device != CROUT_CPU && to.device != CROUT_CPU && from.device != to.device)
        return copy_through_host(context, from, to);
    return run_job(context, &j);
}

crout_status crout_upload(crout_context *context, crout_view from, crout_view *made)
{
    if (!(context = context_or_default(context)))
        return CROUT_NO_MEMORY;
    job j;
    job_start(&j, NULL);
    job_view(&j, "from", from, READ);
    if (!job_ok(&j))
        return j.status;
    int device = context->device == CROUT_AUTO ? crout_default_gpu() : context->device;
    crout_status status = allocate_like(device, from, runs_along_rows(from), made);
    if (status == CROUT_OK && (status = crout_copy(context, from, *made)) != CROUT_OK) {
        crout_free(*made);
        *made = (view){.device = CROUT_CPU};
    }
    return status;
}
