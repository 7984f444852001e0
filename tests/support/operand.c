#include "support/operand.h"
#include "support/case.h"
#include "support/device.h"
#include "support/runner.h"

#include <stdlib.h>
#include <string.h>

enum { MARGIN_BYTES = 512, ALIGNMENT = 256, PADDED_MULTIPLE = 16 };

typedef struct placed_operand {
    view whole;
    size_t bytes;
    char *memory; /* on whole.device */
    char *image;  /* what was last put there */
    char *seen;   /* the host's copy of device memory */
    struct placed_operand *next;
} placed_operand;

static const char *const layout_names[] = {"by-cols",  "by-rows", "padded-cols", "padded-rows", "odd-cols",
                                           "odd-rows", "spread",  "backwards",   "interleaved"};
static placed_operand *operands;
static int chosen_place = CROUT_AUTO;

static view strided(view a, test_layout layout)
{
    bool by_rows = layout < SPREAD ? layout % 2 : draw_bits() % 2;
    int64_t length = by_rows ? a.cols : a.rows, lines = by_rows ? a.rows : a.cols;
    int64_t step = layout == SPREAD ? draw_between(2, 3) : layout == INTERLEAVED ? a.count : 1;
    int64_t line = length * step, gap = 0;
    if (layout == PADDED_COLS || layout == PADDED_ROWS) {
        line = round_up(length + 1, PADDED_MULTIPLE);
        gap = PADDED_MULTIPLE;
    } else if (layout >= ODD_COLS && layout <= BACKWARDS) {
        line = (line + draw_between(0, 3)) | 1;
        gap = draw_between(0, 3);
    }
    a.row_stride = by_rows ? line : step;
    a.col_stride = by_rows ? step : line;
    a.batch_stride = layout == INTERLEAVED ? 1 : line * lines + gap;
    if (layout == BACKWARDS) {
        int64_t signs = draw_between(1, 7);
        a.row_stride *= signs & 1 ? -1 : 1;
        a.col_stride *= signs & 2 ? -1 : 1;
        a.batch_stride *= signs & 4 ? -1 : 1;
    }
    return a;
}

static void fill_with_guards(char *memory, size_t bytes, int type)
{
    uint64_t guard = type == CROUT_F64 || type == CROUT_C128 ? 0x7ff4a5a5a5a5a5a5U : 0x7fa5a5a57fa5a5a5U;
    size_t words = bytes / sizeof guard;
    for (size_t i = 0; i < words; i++)
        memcpy(memory + i * sizeof guard, &guard, sizeof guard);
    memcpy(memory + words * sizeof guard, &guard, bytes % sizeof guard);
}

static void store_entry(void *to, int type, wide_number z)
{
    switch (type) {
    case CROUT_F32: *(float *)to = (float)creal(z); break;
    case CROUT_F64: *(double *)to = creal(z); break;
    case CROUT_C64: *(float complex *)to = (float complex)z; break;
    case CROUT_C128: *(wide_number *)to = z; break;
    case CROUT_I64: *(int64_t *)to = (int64_t)creal(z); break;
    default: *(int32_t *)to = (int32_t)creal(z);
    }
}

static wide_number load_entry(const void *from, int type)
{
    switch (type) {
    case CROUT_F32: return *(const float *)from;
    case CROUT_F64: return *(const double *)from;
    case CROUT_I64: return (double)*(const int64_t *)from;
    case CROUT_C64: return *(const float complex *)from;
    case CROUT_C128: return *(const wide_number *)from;
    default: return *(const int32_t *)from;
    }
}

/* `a`, which points into the operand's memory, moved to a copy of that memory. */
static view within(view a, const placed_operand *operand, char *copy)
{
    a.data = copy + ((char *)a.data - operand->memory);
    return a;
}

static char *contents(placed_operand *operand)
{
    if (operand->whole.device == CROUT_CPU)
        return operand->memory;
    gpu_read(operand->seen, operand->memory, operand->bytes);
    return operand->seen;
}

static void publish(const placed_operand *operand)
{
    if (operand->whole.device == CROUT_CPU)
        memcpy(operand->memory, operand->image, operand->bytes);
    else
        gpu_write(operand->memory, operand->image, operand->bytes);
}

static void check_guards(void *argument)
{
    placed_operand *operand = argument;
    char *now = contents(operand);
    bool read_only = operand->whole.flags & CROUT_VIEW_READ_ONLY;
    view written = within(operand->whole, operand, now), allowed = within(operand->whole, operand, operand->image);
    int64_t size = entry_bytes(written.type);
    if (runs_along_rows(written)) {
        written = transposed(written);
        allowed = transposed(allowed);
    }
    if (!read_only) {
        FOR_EACH_ENTRY (written, i, j, m)
            for (int64_t word = 0; word < size; word += 4)
                memcpy((char *)entry_address(allowed, i, j, m) + word, (char *)entry_address(written, i, j, m) + word,
                       4);
    }
    if (memcmp(now, operand->image, operand->bytes) != 0) {
        int64_t byte = 0;
        while (now[byte] == operand->image[byte])
            byte++;
        expect(false, "%s of %d x %d changed at offset %lld", read_only ? "an input" : "a guard of an output",
               (int)operand->whole.rows, (int)operand->whole.cols,
               (long long)(byte / size - ((char *)written.data - now) / size));
    }
    operands = operand->next;
}

static char *host_case_memory(size_t bytes)
{
    void *memory = NULL;
    if (posix_memalign(&memory, ALIGNMENT, bytes ? bytes : 1) != 0)
        abandon_case("the tests ran out of memory");
    at_case_end(free, memory);
    return memory;
}

static placed_operand *place(view shape, test_layout layout)
{
    if (layout >= ANY_LAYOUT)
        layout = (test_layout)draw_between(BY_COLS, layout == ANY_DENSE ? ODD_ROWS : INTERLEAVED);
    view a = strided(shape, layout);
    a.device = chosen_place == CROUT_AUTO ? config->data_device : chosen_place;
    describe_case(" %s %lldx%lldx%lld %s%s,", crout_type_name(a.type), (long long)a.rows, (long long)a.cols,
                  (long long)a.count, layout_names[layout], is_conjugated(a) ? " conjugated" : "");

    int64_t reaches[] = {(a.rows - 1) * a.row_stride, (a.cols - 1) * a.col_stride, (a.count - 1) * a.batch_stride};
    int64_t before = layout == ODD_COLS || layout == ODD_ROWS, after = !is_empty(a);
    for (int i = 0; i < 3 && !is_empty(a); i++)
        *(reaches[i] < 0 ? &before : &after) += distance(reaches[i]);
    /* Without a margin, a sanitizer sees reads past the end too. */
    int64_t margin = suite.size == CLASS_SMALL && draw_bits() % 4 ? 0 : MARGIN_BYTES;

    placed_operand *operand = case_memory(sizeof *operand);
    operand->bytes = (size_t)((before + after) * entry_bytes(a.type) + 2 * margin);
    operand->memory = a.device == CROUT_CPU ? host_case_memory(operand->bytes) : gpu_case_memory(operand->bytes);
    operand->image = host_case_memory(operand->bytes);
    operand->seen = a.device == CROUT_CPU ? NULL : host_case_memory(operand->bytes);
    fill_with_guards(operand->image, operand->bytes, a.type);
    a.data = operand->memory + margin + before * entry_bytes(a.type);
    operand->whole = a;
    operand->next = operands;
    operands = operand;
    at_case_end(check_guards, operand);
    return operand;
}

static placed_operand *owner_of(view a)
{
    for (placed_operand *operand = operands; operand; operand = operand->next)
        if (operand->whole.device == a.device && (uintptr_t)a.data - (uintptr_t)operand->memory <= operand->bytes)
            return operand;
    abandon_case("the test used a view that is not into one of its operands");
}

static view filled(placed_operand *operand, view a, wide values)
{
    view image = within(a, operand, operand->image);
    bool conjugate = is_conjugated(a);
    FOR_EACH_ENTRY (image, i, j, m)
        store_entry(entry_address(image, i, j, m), a.type,
                    conjugate ? conj(*at(values, i, j, m)) : *at(values, i, j, m));
    publish(operand);
    return a;
}

view input_of(wide values, test_layout layout)
{
    view shape = shaped(values.type, values.rows, values.cols, values.count, false);
    shape.flags = CROUT_VIEW_READ_ONLY;
    if (layout == ANY_LAYOUT && is_complex(values.type) && draw_bits() % 4 == 0)
        shape = conjugated(shape);
    placed_operand *operand = place(shape, layout);
    return filled(operand, operand->whole, values);
}

view in_out_of(wide values, test_layout layout)
{
    placed_operand *operand = place(shaped(values.type, values.rows, values.cols, values.count, false), layout);
    return filled(operand, operand->whole, values);
}

view output_of(int type, int64_t rows, int64_t cols, int64_t count, test_layout layout)
{
    placed_operand *operand = place(shaped(type, rows, cols, count, false), layout);
    publish(operand);
    return operand->whole;
}

view output_like(wide shape, test_layout layout)
{
    return output_of(shape.type, shape.rows, shape.cols, shape.count, layout);
}

view pivots_for(wide a)
{
    return output_of(CROUT_I32, smaller(a.rows, a.cols), 1, a.count, BY_COLS);
}

static void forget_place(void *unused)
{
    (void)unused;
    chosen_place = CROUT_AUTO;
}

void put_operands_on(int device)
{
    chosen_place = device;
    at_case_end(forget_place, NULL);
}

wide fetched(view a)
{
    wide values = wide_zeros(a.type, a.rows, a.cols, a.count);
    if (is_empty(a))
        return values;
    if (a.device != CROUT_CPU) {
        placed_operand *operand = owner_of(a);
        a = within(a, operand, contents(operand));
    }
    FOR_EACH_ENTRY (values, i, j, m) {
        wide_number z = load_entry(entry_address(a, i, j, m), a.type);
        *at(values, i, j, m) = is_conjugated(a) ? conj(z) : z;
    }
    return values;
}

void refill(view a, wide values)
{
    filled(owner_of(a), a, values);
}

crout_report *blank_reports(int64_t count)
{
    size_t bytes = (size_t)count * sizeof(crout_report);
    return memset(case_memory(bytes), 0x5a, bytes);
}

view records_for(size_t record_bytes, int64_t count)
{
    return output_of(CROUT_I32, (int64_t)(record_bytes / sizeof(int32_t)), 1, count, BY_COLS);
}

void *fetched_records(view records)
{
    placed_operand *operand = owner_of(records);
    size_t bytes = (size_t)packed_bytes(records);
    return memcpy(case_memory(bytes), within(records, operand, contents(operand)).data, bytes);
}

bool expect_verdict(crout_report report, crout_status verdict, int64_t pivot)
{
    return expect(report.verdict == (int32_t)verdict && report.pivot == pivot,
                  "a report has verdict %d and pivot %lld, not %d and %lld", report.verdict, (long long)report.pivot,
                  verdict, (long long)pivot);
}
