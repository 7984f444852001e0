/* What --json prints: one object, also after a failure. docs/command-line.md lists its keys. */
#include "session.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The length of the UTF-8 character at `at`, or 0. A file's name may hold any bytes, and JSON may not. */
static size_t character_length(const unsigned char *at, size_t room)
{
    size_t length = *at < 0x80 ? 1 : *at < 0xC2 ? 0 : *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : *at < 0xF5 ? 4 : 0;
    for (size_t i = 1; i < length; i++) {
        if (i >= room || (at[i] & 0xC0) != 0x80)
            return 0;
    }
    return length;
}

static void print_string(const char *text, size_t size)
{
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)text, *end = at + size; at < end;) {
        size_t length = character_length(at, (size_t)(end - at));
        if (length == 0 || *at < ' ')
            printf("\\u%04x", length ? *at : 0xFFFD);
        else
            printf("%s%.*s", *at == '"' || *at == '\\' ? "\\" : "", (int)length, (const char *)at);
        at += length ? length : 1;
    }
    putchar('"');
}

static void print_text(const char *key, const char *text)
{
    printf(", \"%s\": ", key);
    print_string(text, strlen(text));
}

static void print_real(double value)
{
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%.15g", value);
    if (!isfinite(value))
        printf("\"%s\"", isnan(value) ? "nan" : digits);
    else if (strtod(digits, NULL) == value)
        printf("%s", digits);
    else
        printf("%.17g", value);
}

static void print_scalar(crout_scalar value, int type)
{
    printf("%s", is_complex(type) ? "{\"re\": " : "");
    print_real(value.re);
    if (!is_complex(type))
        return;
    printf(", \"im\": ");
    print_real(value.im);
    putchar('}');
}

/* A measure that wasn't taken is NaN, and is printed as null. */
static void print_measure(const char *key, double value)
{
    printf(", \"%s\": ", key);
    printf(isfinite(value) ? "%.6g" : "null", value);
}

static const char *comma(int64_t index)
{
    return index > 0 ? ", " : "";
}

static const char *boolean(bool value)
{
    return value ? "true" : "false";
}

static void print_member(crout_view x, int64_t member, bool flat)
{
    putchar('[');
    for (int64_t row = 0; row < x.rows; row++) {
        printf("%s%s", comma(row), flat ? "" : "[");
        for (int64_t col = 0; col < x.cols; col++) {
            printf("%s", comma(col));
            print_scalar(entry_of(x, row, col, member), x.type);
        }
        printf("%s", flat ? "" : "]");
    }
    putchar(']');
}

static void print_result(const session *s)
{
    crout_view x = s->result.view;
    bool batch = s->result.dimensions == 3;
    printf(", \"rows\": %" PRId64 ", \"cols\": %" PRId64, x.rows, x.cols);
    if (s->request.output)
        return;
    printf(", \"result\": %s", batch ? "[" : "");
    for (int64_t member = 0; member < x.count; member++) {
        printf("%s", comma(member));
        print_member(x, member, s->result.dimensions == 1);
    }
    printf("%s", batch ? "]" : "");
}

static void print_determinants(const session *s)
{
    int type = s->operands[0].view.type;
    printf(", \"determinants\": [");
    for (int64_t member = 0; member < s->count; member++) {
        char text[DETERMINANT_BYTES];
        format_determinant(text, s->determinants[member], type);
        printf("%s{\"value\": \"%s\", \"sign\": ", comma(member), s->digits ? s->digits[member] : text);
        print_scalar(crout_determinant_sign(s->determinants[member]), type);
        printf(", \"log\": ");
        print_real(crout_determinant_log(s->determinants[member]));
        putchar('}');
    }
    putchar(']');
}

static void print_reports(const session *s)
{
    printf(", \"reports\": [");
    for (int64_t member = 0; member < s->count; member++) {
        const crout_report *each = &s->reports[member];
        printf("%s{\"verdict\": \"%s\"", comma(member), crout_status_name(each->verdict));
        printf(each->pivot < 0 ? ", \"pivot\": null" : ", \"pivot\": %" PRId64, each->pivot);
        print_measure("rcond", each->rcond);
        print_measure("backward_error", each->backward_error);
        print_measure("forward_error", each->forward_error);
        print_measure("digits", digits_right(s, each->forward_error));
        if (s->request.command->finds_rank) {
            printf(each->rank < 0 ? ", \"rank\": null" : ", \"rank\": %d", each->rank);
            print_measure("residual_norm", s->request.operand_count > 1 ? each->residual_norm : NAN);
        }
        printf(", \"by_qr\": %s", boolean(each->flags & CROUT_REPORT_QR));
        printf(", \"refinement_steps\": %d, \"scaled\": %s, \"mixed\": %s, \"fell_back\": %s, \"growth\": %s}",
               each->refinement_steps, boolean(each->flags & CROUT_REPORT_SCALED),
               boolean(each->flags & CROUT_REPORT_MIXED), boolean(each->flags & CROUT_REPORT_FELL_BACK),
               boolean(each->flags & CROUT_REPORT_GROWTH));
    }
    putchar(']');
}

static void print_device_name(int device)
{
    printf(device == CROUT_CPU ? "\"cpu\"" : "\"cuda:%d\"", device);
}

static void print_work(const session *s)
{
    printf(", \"device\": ");
    print_device_name(s->statistics.device);
    printf(", \"products\": [");
    for (unsigned rest = s->methods; rest; rest &= rest - 1)
        printf("%s\"%s\"", comma(rest != s->methods), crout_method_name(rest & -rest));
    putchar(']');
    print_measure("copy_seconds", s->statistics.copy_seconds);
    print_measure("compute_seconds", compute_seconds(s));
    print_measure("gflops", s->statistics.operations / compute_seconds(s) / 1e9);
    print_measure("residual", s->residual);
    if (s->reports)
        print_reports(s);
}

static void print_kernels(const session *s, int gpu)
{
    crout_kernel_info kernels;
    if (crout_describe_kernels(s->context, gpu, &kernels) != CROUT_OK)
        return;
    print_text("kernels", kernels.code);
    print_text("f32_products", crout_method_name(kernels.f32_method));
    print_text("f64_products", crout_method_name(kernels.f64_method));
}

static void print_devices(const session *s)
{
    int gpus = crout_gpu_count();
    if (gpus == 0)
        print_text("no_gpu", crout_last_error());
    printf(", \"devices\": [");
    for (int device = CROUT_CPU; device < gpus; device++) {
        crout_device_info info;
        printf("%s{\"device\": ", comma(device - CROUT_CPU));
        print_device_name(device);
        bool usable = crout_describe_device(device, &info) == CROUT_OK;
        print_text(usable ? "name" : "problem", usable ? info.name : crout_last_error());
        if (usable)
            printf(", \"memory_bytes\": %" PRId64 ", \"processors\": %d", info.memory_bytes, info.processors);
        if (usable && device != CROUT_CPU) {
            printf(", \"capability\": \"%d.%d\", \"tuned\": %s", info.capability_major, info.capability_minor,
                   boolean(info.tuned));
            print_kernels(s, device);
        }
        putchar('}');
    }
    putchar(']');
}

static void print_notes(const text_buffer *notes)
{
    printf(", \"notes\": [");
    for (const char *line = fflush(notes->stream) == 0 ? notes->bytes : ""; *line; line += strspn(line, "\n")) {
        printf("%s", comma(line - notes->bytes));
        print_string(line, strcspn(line, "\n"));
        line += strcspn(line, "\n");
    }
    putchar(']');
}

void print_json(session *s)
{
    const command *c = s->request.command;
    printf("{\"status\": \"%s\", \"exit_code\": %d", crout_status_name(s->status), s->exit_code);
    if (s->exit_code != 0)
        print_text("message", s->message);
    if (c)
        print_text("command", c->name);
    print_text("version", crout_version());
    print_notes(&s->notes);
    if (c && c->lists_devices) {
        print_devices(s);
        if (c->makes_table && s->written)
            print_text("table", s->lines.bytes);
    } else if (s->computed || s->written) {
        print_text("type", crout_type_name(main_matrix(s).type));
        printf(", \"count\": %" PRId64, s->count);
        print_measure("read_seconds", s->read_seconds);
        print_measure("write_seconds", s->write_seconds);
        if (s->computed)
            print_work(s);
        if (s->written && s->determinants)
            print_determinants(s);
        else if (s->written)
            print_result(s);
    }
    puts("}");
}
