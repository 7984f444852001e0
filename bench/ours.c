/* crout's side, through the public header alone. */
#include "gpu.h"
#include "side.h"

enum { ROLES = 3 };
static crout_context *contexts[ROLES];
static crout_factors *kept_factors[ROLES];

/* Gives up on a failure but not on a verdict: among millions of random matrices a few are singular, and the check
 * judges the result. */
static void require(crout_status status)
{
    if (status >= CROUT_BAD_ARGUMENT)
        give_up("%s", crout_last_error());
}

static crout_status call(const side *s)
{
    const operands *o = &s->operands;
    switch (s->task.operation) {
    case ADD: return crout_add(s->context, o->a, o->b, o->x);
    case COPY: return crout_copy(s->context, o->a, o->x);
    case MUL: return crout_mul_scaled(s->context, crout_real(1), o->a, o->b, crout_real(s->task.accumulates), o->x);
    case TRSM: return crout_solve_triangular(s->context, CROUT_UPPER, o->a, o->x, o->x, NULL);
    case LU_SOLVE: return crout_factors_solve(s->context, 0, s->factors, o->b, o->x, NULL);
    case LU: return crout_lu(s->context, o->x, o->x, o->pivots, NULL);
    case DET:
        return o->determinants ? crout_det(s->context, o->a, o->determinants, NULL)
                               : crout_det_plain(s->context, o->a, o->numbers, NULL);
    case SOLVE: return crout_solve(s->context, o->a, o->b, o->x, NULL);
    case INV: return crout_inv(s->context, o->a, o->x, NULL);
    case GRAM: return crout_gram(s->context, o->a, o->x);
    case CHOLESKY: return crout_cholesky(s->context, CROUT_LOWER, o->x, o->x, NULL);
    case SOLVE_SPD: return crout_solve_spd(s->context, CROUT_LOWER, o->a, o->b, o->x, NULL);
    case INV_SPD: return crout_inv_spd(s->context, CROUT_LOWER, o->a, o->x, NULL);
    case QR: return crout_qr(s->context, o->x, o->x, o->tau, NULL);
    case LSTSQ:
        return crout_lstsq(s->context, CROUT_DEFAULT_RCOND, o->a, o->b, crout_block(o->x, 0, 0, o->a.cols, 1), NULL);
    case NORM: return crout_norm(s->context, CROUT_NORM_FROBENIUS, o->a, o->numbers);
    }
    return CROUT_BAD_ARGUMENT;
}

static bool run(const side *s)
{
    require(call(s));
    return true;
}

static start start_of(const bench_case *c)
{
    switch (c->operation) {
    case MUL: return c->accumulates ? FROM_ADDEND : FROM_NOTHING;
    case TRSM: return FROM_B;
    case CHOLESKY:
    case QR:
    case LU: return FROM_A;
    case LSTSQ:
    case GRAM:
    case SOLVE_SPD:
    case INV_SPD:
    case ADD:
    case COPY:
    case NORM:
    case LU_SOLVE:
    case DET:
    case SOLVE:
    case INV: break;
    }
    return FROM_NOTHING;
}

static void configure(const side *s)
{
    const bench_case *c = &s->task;
    const operands *o = &s->operands;
    size_t bytes = bytes_of(o->a) + (o->b.data ? bytes_of(o->b) : 0) +
                   (traits_of(c->operation).result == MATRIX ? bytes_of(o->x) : 0);
    int device = c->place == ON_CPU ? CROUT_CPU : c->place == AUTOMATIC ? CROUT_AUTO : 0;
    if (c->place == CAPPED)
        require(crout_trim(s->context));
    require(crout_set(s->context, CROUT_SETTING_DEVICE, device));
    require(crout_set(s->context, CROUT_SETTING_GPU_MEMORY, c->place == CAPPED ? (int64_t)bytes / 4 : 0));
    require(crout_set(s->context, CROUT_SETTING_STRICT, !!(c->variants & STRICT)));
    require(crout_set(s->context, CROUT_SETTING_CHECK, !!(c->variants & CHECKED)));
    require(crout_set(s->context, CROUT_SETTING_MIXED, !!(c->variants & MIXED)));
    require(crout_set(s->context, CROUT_SETTING_PORTABLE, !!(c->variants & PORTABLE)));
    require(crout_set(s->context, CROUT_SETTING_PROFILE, profile_of(c)));
    if (c->place == ON_DEVICE)
        require(crout_set_stream(s->context, gpu_stream()));
}

side our_side(const char *name, const bench_case *c, int role)
{
    if (!contexts[role])
        require(crout_context_create(CROUT_AUTO, &contexts[role]));
    side made = {name, *c, operands_of(c), start_of(c), .run = run, .context = contexts[role]};
    configure(&made);
    crout_factors_free(kept_factors[role]);
    kept_factors[role] = NULL;
    if (c->operation == LU_SOLVE) {
        fill(c, made.operands.a, FROM_A);
        require(crout_factor(made.context, made.operands.a, &kept_factors[role], NULL));
        made.factors = kept_factors[role];
    }
    return made;
}

void our_factors(const side *ours, crout_view lu)
{
    fill(&ours->task, lu, FROM_A);
    require(crout_lu(ours->context, lu, lu, ours->operands.pivots, NULL));
}

void our_wait(const side *ours)
{
    require(crout_wait(ours->context));
}

void trim_our_contexts(void)
{
    for (int role = 0; role < ROLES; role++) {
        if (contexts[role])
            require(crout_trim(contexts[role]));
    }
}
