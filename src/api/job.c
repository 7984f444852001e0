/* The checks on a call's arguments. Each sentence names the argument and the cure. */
#include "api/job.h"

#include "base/error.h"
#include "base/fp_mode.h"
#include "base/overlap.h"

/* The most bytes that a view may span: far past any memory, and small enough that a sum of a few can't overflow. */
#define MAX_BYTES 0x1p56

void job_start(job *j, const operation *what)
{
    j->status = CROUT_OK;
    j->operation = what;
    j->operand_count = 0;
    j->reports = -1;
    j->device = CROUT_AUTO;
    j->count = 1;
    j->operations = 0;
    j->singular_is_fine = false;
    j->can_mend_growth = j->mends_growth = false;
    j->follows_data = false;
    j->had_device_data = false;
    j->alpha = real_scalar(1);
    j->beta = real_scalar(0);
    j->flags = 0;
    j->details = NULL;
}

void job_refuse(job *j, const char *format, ...)
{
    if (!job_ok(j))
        return;
    va_list arguments;
    va_start(arguments, format);
    j->status = fail_with_list(CROUT_BAD_ARGUMENT, format, arguments);
    va_end(arguments);
}

static bool addressable(view a)
{
    double rows = (double)a.rows, cols = (double)a.cols, count = (double)a.count;
    double entries = (rows + 1) * (cols + 1) * (a.count ? count : 1);
    double span =
        rows * fabs((double)a.row_stride) + cols * fabs((double)a.col_stride) + count * fabs((double)a.batch_stride);
    return (entries + span) * (double)entry_bytes(a.type) < MAX_BYTES;
}

/* GPU kernels load a complex number in one access, whereas C aligns it only as it does its parts. */
static uintptr_t alignment(view a)
{
    return (uintptr_t)entry_bytes(a.device == CROUT_CPU && is_complex(a.type) ? (int)real_type(a.type) : a.type);
}

static void require_valid(job *j, const char *name, view a)
{
    const uint64_t known_flags = CROUT_VIEW_READ_ONLY | CROUT_VIEW_CONJUGATED;
    if (a.type < CROUT_F32 || a.type > CROUT_I64)
        job_refuse(j, "%s has type %d, which is no crout_type; make views with crout_by_rows or crout_by_cols", name,
                   a.type);
    else if (a.flags & CROUT_VIEW_OUT_OF_RANGE)
        job_refuse(j, "%s is out of range: it was cut from beyond the edge of %lld x %lld, with a count of %lld", name,
                   (long long)a.rows, (long long)a.cols, (long long)a.count);
    else if ((a.flags & ~known_flags) || a.reserved[0] || a.reserved[1] || a.reserved[2])
        job_refuse(j, "%s has unknown flags or reserved words that aren't zero", name);
    else if (a.rows < 0 || a.cols < 0 || a.count < 0)
        job_refuse(j, "%s is %lld x %lld with a count of %lld, but sizes can't be negative", name, (long long)a.rows,
                   (long long)a.cols, (long long)a.count);
    else if (!addressable(a))
        job_refuse(j, "%s is too large: %lld x %lld with a count of %lld and its strides would overflow an address",
                   name, (long long)a.rows, (long long)a.cols, (long long)a.count);
    else if (a.device < CROUT_CPU)
        job_refuse(j, "%s is on device %d; use CROUT_CPU or a GPU's number, from 0", name, a.device);
    else if (!a.data && !is_empty(a))
        job_refuse(j, "%s is %lld x %lld, but its data is NULL", name, (long long)a.rows, (long long)a.cols);
    else if (((uintptr_t)a.data & (alignment(a) - 1)) && !is_empty(a))
        job_refuse(j, "%s's data is not aligned to %d bytes", name, (int)alignment(a));
}

static void require_writable(job *j, const char *name, view a)
{
    if (a.flags & CROUT_VIEW_READ_ONLY)
        job_refuse(j, "%s is an output, but it is const (read-only)", name);
    else if (is_conjugated(a))
        job_refuse(j, "%s is an output, which can't be conjugated; conjugate the inputs instead", name);
    else if (overlaps_itself(a))
        job_refuse(j, "%s is an output that overlaps itself: its strides are %lld, %lld and %lld", name,
                   (long long)a.row_stride, (long long)a.col_stride, (long long)a.batch_stride);
}

void job_view(job *j, const char *name, view a, unsigned roles)
{
    require_valid(j, name, a);
    if (job_ok(j) && (roles & WRITTEN))
        require_writable(j, name, a);
    if (job_ok(j) && j->count == 1)
        j->count = a.count;
    j->operands[j->operand_count++] = (operand){name, a, roles};
}

void job_matrix(job *j, const char *name, view a, unsigned roles)
{
    job_view(j, name, a, roles);
    const operand *first = &j->operands[0];
    if (is_integer(a.type))
        job_refuse(j, "%s has type %s, which is for %sexact determinants; a matrix is f32, f64, c64 or c128", name,
                   crout_type_name(a.type), a.type == CROUT_I32 ? "pivots and " : "");
    else if (a.type != first->view.type)
        job_refuse(j, "%s has type %s, but %s has %s; crout_copy converts", name, crout_type_name(a.type), first->name,
                   crout_type_name(first->view.type));
}

/* This is for pivots in host memory. Those on a GPU are checked by the kernel that reads them. */
static void require_pivots_in_range(job *j, view pivots, int64_t rows)
{
    for (int64_t member = 0; member < pivots.count && job_ok(j); member++)
        for (int64_t i = 0; i < pivots.rows; i++) {
            int32_t pivot = *(const int32_t *)entry_address(pivots, i, 0, member);
            if (pivot < 0 || pivot >= rows)
                job_refuse(j, "pivots[%lld] is %d, out of range: they are row numbers from 0 to %lld", (long long)i,
                           pivot, (long long)rows - 1);
        }
}

void job_pivots(job *j, view pivots, unsigned roles)
{
    const operand *matrix = &j->operands[0];
    int64_t needed = smaller(matrix->view.rows, matrix->view.cols);
    view column = pivots.cols == 1 ? pivots : transposed(pivots);
    job_view(j, "pivots", column, roles);
    if (pivots.type != CROUT_I32)
        job_refuse(j, "pivots has type %s, but must be i32", crout_type_name(pivots.type));
    else if (column.rows != needed || (column.cols != 1 && needed > 0))
        job_refuse(j, "pivots is %lld x %lld, but must be a row or column of %lld", (long long)pivots.rows,
                   (long long)pivots.cols, (long long)needed);
    else if (matrix->view.rows > INT32_MAX - 2)
        job_refuse(j, "%s has %lld rows, too many for i32 pivots", matrix->name, (long long)matrix->view.rows);
    else if ((roles & READ) && pivots.device == CROUT_CPU)
        require_pivots_in_range(j, distinct_members(column), matrix->view.rows);
}

void job_tau(job *j, view tau, unsigned roles)
{
    int64_t needed = smaller(j->operands[0].view.rows, j->operands[0].view.cols);
    view upright = tau.cols == 1 ? tau : transposed(tau);
    job_matrix(j, "tau", upright, roles);
    if (upright.rows != needed || (upright.cols != 1 && needed > 0))
        job_refuse(j, "tau is %lld x %lld, but must be a row or column of %lld", (long long)tau.rows,
                   (long long)tau.cols, (long long)needed);
}

void job_numbers(job *j, const char *name, view numbers, int type)
{
    job_view(j, name, numbers, WRITTEN);
    require_shape(j, name, numbers, 1, 1);
    if (numbers.type != type)
        job_refuse(j, "%s has type %s, but must be %s", name, crout_type_name(numbers.type), crout_type_name(type));
}

void job_records(job *j, const char *name, void *records, size_t record_bytes)
{
    view words = shaped(CROUT_I32, (int64_t)(record_bytes / sizeof(int32_t)), 1, j->count, false);
    words.data = records;
    if (!records && j->count > 0)
        job_refuse(j, "%s is NULL", name);
    else if ((uintptr_t)records % sizeof(double))
        job_refuse(j, "%s is not aligned to 8 bytes", name);
    j->operands[j->operand_count++] = (operand){name, words, WRITTEN | RECORDS};
}

void job_reports(job *j, crout_report *reports)
{
    if (reports) {
        j->reports = j->operand_count;
        job_records(j, "reports", reports, sizeof *reports);
    }
}

void require_square(job *j, const char *name, view a)
{
    if (a.rows != a.cols)
        job_refuse(j, "%s is %lld x %lld, but must be square", name, (long long)a.rows, (long long)a.cols);
}

void require_shape(job *j, const char *name, view a, int64_t rows, int64_t cols)
{
    if (a.rows != rows || a.cols != cols)
        job_refuse(j, "%s is %lld x %lld, but must be %lld x %lld", name, (long long)a.rows, (long long)a.cols,
                   (long long)rows, (long long)cols);
}

void require_system(job *j, const char *name, view a, view b, view x, bool on_the_right)
{
    int64_t size = on_the_right ? b.cols : b.rows;
    require_square(j, name, a);
    if (size != a.rows)
        job_refuse(j, "B has %lld %s, but %s is %lld x %lld", (long long)size, on_the_right ? "columns" : "rows", name,
                   (long long)a.rows, (long long)a.cols);
    require_shape(j, "X", x, b.rows, b.cols);
}

void require_rectangular_system(job *j, const char *name, view a, view b, view x)
{
    if (b.rows != a.rows)
        job_refuse(j, "B has %lld rows, but %s is %lld x %lld", (long long)b.rows, name, (long long)a.rows,
                   (long long)a.cols);
    require_shape(j, "X", x, a.cols, b.cols);
}

void require_flags(job *j, unsigned flags, unsigned allowed)
{
    j->flags = flags;
    if (flags & ~allowed)
        job_refuse(j, "flags has bits %#x, which this operation doesn't take", flags & ~allowed);
    else if ((allowed & CROUT_LOWER) && !(flags & CROUT_LOWER) == !(flags & CROUT_UPPER))
        job_refuse(j, "flags must have either CROUT_LOWER or CROUT_UPPER");
}

void job_triangle(job *j, const char *name, view a, unsigned flags, unsigned roles)
{
    job_matrix(j, name, a, roles);
    require_square(j, name, a);
    require_flags(j, flags, CROUT_LOWER | CROUT_UPPER);
}

void require_scalar(job *j, const char *name, scalar value)
{
    int type = j->operands[0].view.type;
    if (value.im != 0 && !is_complex(type))
        job_refuse(j, "%s has an imaginary part, but the matrices have the real type %s", name, crout_type_name(type));
}

static void require_apart(job *j, const operand *output, const operand *other)
{
    bool in_place = !(other->role & (WRITTEN | UNALIASED));
    if (overlap(output->view, other->view) && !(in_place && same_entries(output->view, other->view)))
        job_refuse(j, "%s overlaps %s; give it memory of its own%s", output->name, other->name,
                   in_place ? ", or pass the very same view" : "");
}

void require_consistent(job *j)
{
    for (int i = 0; i < j->operand_count && job_ok(j); i++) {
        const operand *each = &j->operands[i];
        if (each->view.count != j->count && (each->view.count != 1 || (each->role & WRITTEN)))
            job_refuse(j, "%s has a count of %lld, but the batch has %lld members", each->name,
                       (long long)each->view.count, (long long)j->count);
        for (int k = 0; k < j->operand_count && (each->role & WRITTEN); k++)
            if (k != i)
                require_apart(j, each, &j->operands[k]);
    }
}

crout_status run_job(crout_context *context, job *j)
{
    require_consistent(j);
    if (!job_ok(j))
        return j->status;
    if (!(context = context_or_default(context)))
        return CROUT_NO_MEMORY;
    unsigned long long verdict = NO_VERDICT;
    fp_mode callers = use_default_fp_mode();
    crout_status status = dispatch_job(context, j, &verdict);
    restore_fp_mode(callers);
    return status == CROUT_OK ? explain_verdict(verdict, j->operands[0].name, j->count > 1) : status;
}
