/* What --verbose shows. */
#include "session.h"

#include <inttypes.h>
#include <math.h>

crout_report summarise_reports(const session *s)
{
    crout_report worst = {.rcond = NAN, .backward_error = NAN, .forward_error = NAN};
    for (int64_t member = 0; s->reports && s->computed && member < s->count; member++) {
        const crout_report *each = &s->reports[member];
        worst.flags |= each->flags;
        worst.rcond = fmin(worst.rcond, each->rcond);
        worst.backward_error = fmax(worst.backward_error, each->backward_error);
        worst.forward_error = fmax(worst.forward_error, each->forward_error);
        worst.residual_norm = fmax(worst.residual_norm, each->residual_norm);
        if (member == 0 || each->rank < worst.rank)
            worst.rank = each->rank;
        if (each->refinement_steps > worst.refinement_steps)
            worst.refinement_steps = each->refinement_steps;
    }
    return worst;
}

double digits_right(const session *s, double forward_error)
{
    double most = is_single(s->operands[0].view.type) ? 7 : 15;
    return isnan(forward_error) ? NAN : fmax(0, fmin(most, floor(-log10(forward_error))));
}

double compute_seconds(const session *s)
{
    return s->statistics.compute_seconds > 0 ? s->statistics.compute_seconds : s->work_seconds;
}

static void print_device(const session *s)
{
    int device = s->statistics.device;
    crout_device_info info = {.name = ""};
    (void)crout_describe_device(device, &info);
    if (device == CROUT_CPU)
        (void)fprintf(stderr, "device          cpu (%s)\n", info.name);
    else
        (void)fprintf(stderr, "device          cuda:%d (%s)\n", device, info.name);
    for (unsigned rest = s->methods; rest; rest &= rest - 1)
        (void)fprintf(stderr, "%s%s%s", rest == s->methods ? "products        " : ", ", crout_method_name(rest & -rest),
                      rest & (rest - 1) ? "" : "\n");
}

static void print_time(const char *doing, double seconds, const char *after)
{
    (void)fprintf(stderr, seconds < 1 ? "%s %.3g ms%s" : "%s %.3g s%s", doing, seconds < 1 ? 1e3 * seconds : seconds,
                  after);
}

static void print_times(const session *s)
{
    print_time("time            reading", s->read_seconds, ", ");
    if (s->computed) {
        double setting_up = s->work_seconds - compute_seconds(s) - s->statistics.copy_seconds;
        if (s->statistics.device != CROUT_CPU && setting_up > 0)
            print_time("starting the GPU", setting_up, ", ");
        print_time("copying", s->statistics.copy_seconds, ", ");
        print_time("computing", compute_seconds(s), ", ");
    }
    print_time("writing", s->write_seconds, "\n");
    if (!s->computed)
        return;
    double rate = s->statistics.operations / compute_seconds(s) / 1e9;
    (void)fprintf(stderr, rate < 100 ? "speed           %.3g GFLOP/s\n" : "speed           %.0f GFLOP/s\n", rate);
}

static void print_accuracy(const session *s)
{
    crout_report worst = summarise_reports(s);
    const char *scope = s->count > 1 ? ", in the worst member" : "";
    if (!isnan(worst.rcond))
        (void)fprintf(stderr, "condition       about %.2g (rcond %.2g)%s%s\n", 1 / worst.rcond, worst.rcond,
                      worst.flags & CROUT_REPORT_SCALED ? ", after scaling" : "", scope);
    if (s->request.command->finds_rank && worst.rank >= 0)
        (void)fprintf(stderr, "rank            %d%s\n", worst.rank, scope);
    if (s->request.command->finds_rank && worst.rank >= 0 && s->request.operand_count > 1)
        (void)fprintf(stderr, "residual        %.6g, as the largest 2-norm of a column of B - A X\n",
                      worst.residual_norm);
    if (!isnan(s->residual))
        (void)fprintf(stderr, "residual        %.2g, as |B - A X| / (|A| |X|)\n", s->residual);
    if (!isnan(worst.backward_error))
        (void)fprintf(stderr, "backward error  %.2g, after %d refinement step%s%s\n", worst.backward_error,
                      worst.refinement_steps, worst.refinement_steps == 1 ? "" : "s", scope);
    if (!isnan(worst.forward_error))
        (void)fprintf(stderr, "accuracy        about %.0f digits are right%s\n", digits_right(s, worst.forward_error),
                      scope);
    if (worst.flags & CROUT_REPORT_GROWTH)
        (void)fprintf(stderr, "growth          pivot growth has spoilt the result%s\n", scope);
    if (worst.flags & CROUT_REPORT_QR)
        (void)fprintf(stderr, "growth          pivot growth spoilt LU's factors, so QR gave the answer%s\n", scope);
    if (worst.flags & (CROUT_REPORT_MIXED | CROUT_REPORT_FELL_BACK))
        (void)fprintf(stderr, "mixed           %s\n",
                      worst.flags & CROUT_REPORT_FELL_BACK ? "fell back to double-precision factors"
                                                           : "single-precision factors gave the answer");
}

void print_verbose(const session *s)
{
    crout_view a = main_matrix(s);
    if (s->computed)
        print_device(s);
    if (a.type)
        (void)fprintf(stderr, "matrix          %" PRId64 " x %" PRId64 " %s", a.rows, a.cols, crout_type_name(a.type));
    if (a.type)
        (void)fprintf(stderr, s->count == 1 ? "\n" : ", in a batch of %" PRId64 "\n", s->count);
    print_times(s);
    print_accuracy(s);
}
