#include "case.h"

#include <stdlib.h>
#include <string.h>

static const char *const PLACES[] = {"device", "host", "capped", "cpu", "auto", NULL};
static const char *const VARIANTS[] = {"transposed", "rowmajor", "graded", "nan",    "zero",  "strict", "checked",
                                       "mixed",      "portable", "alone",  "shared", "lower", "sparse", "sm75",
                                       "sm80",       "sm89",     "sm100",  "sm120",  NULL};
static const crout_profile PROFILES[] = {CROUT_PROFILE_SM75, CROUT_PROFILE_SM80, CROUT_PROFILE_SM89,
                                         CROUT_PROFILE_SM100, CROUT_PROFILE_SM120};
static const char *const TYPES[] = {"f32", "f64", "c64", "c128", NULL};

operation_traits traits_of(operation op)
{
    switch (op) {
    case ADD: return (operation_traits){"add", B_IS_TERM, MATRIX, 2, TRANSPOSED, GENERAL};
    case COPY: return (operation_traits){"copy", NO_B, MATRIX, 2, 0, GENERAL};
    case MUL:
        return (operation_traits){
            "mul", B_IS_FACTOR, MATRIX, 3, TRANSPOSED | GRADED | SHARED | LOWER_TRIANGLES | SPARSE, GENERAL};
    case TRSM: return (operation_traits){"trsm", B_IS_RIGHT_HAND_SIDES, MATRIX, 2, 0, TRIANGULAR};
    case LU_SOLVE: return (operation_traits){"lu-solve", B_IS_RIGHT_HAND_SIDES, MATRIX, 2, 0, GENERAL};
    case LU: return (operation_traits){"lu", NO_B, FACTORS_AND_PIVOTS, 2, ALL_NAN | ALL_ZERO, GENERAL};
    case DET: return (operation_traits){"det", NO_B, DETERMINANT, 1, 0, GENERAL};
    case SOLVE: return (operation_traits){"solve", B_IS_RIGHT_HAND_SIDES, MATRIX, 2, SHARED, GENERAL};
    case INV: return (operation_traits){"inv", NO_B, MATRIX, 1, 0, GENERAL};
    case GRAM: return (operation_traits){"gram", NO_B, MATRIX, 1, 0, GENERAL};
    case CHOLESKY: return (operation_traits){"cholesky", NO_B, MATRIX, 1, 0, DEFINITE};
    case SOLVE_SPD: return (operation_traits){"solve-spd", B_IS_RIGHT_HAND_SIDES, MATRIX, 2, 0, DEFINITE};
    case INV_SPD: return (operation_traits){"inv-spd", NO_B, MATRIX, 1, 0, DEFINITE};
    case QR: return (operation_traits){"qr", NO_B, REFLECTORS, 2, 0, GENERAL};
    case LSTSQ: return (operation_traits){"lstsq", B_IS_RIGHT_HAND_SIDES, SOLUTION_ON_TOP, 2, 0, GENERAL};
    case NORM: return (operation_traits){"norm", NO_B, REAL_NUMBER, 2, 0, GENERAL};
    }
    return (operation_traits){.name = NULL};
}

/* Moves `text` past `word` and the separator after it, if it starts with those. */
static bool take(const char **text, const char *word)
{
    size_t length = strlen(word);
    if (strncmp(*text, word, length) != 0 || ((*text)[length] != '-' && (*text)[length] != ','))
        return false;
    *text += length + 1;
    return true;
}

/* Takes one of `words`, and returns its index; or -1. */
static int take_word(const char **text, const char *const *words)
{
    for (int i = 0; words[i]; i++) {
        if (take(text, words[i]))
            return i;
    }
    return -1;
}

/* Operations are tried in order, so "lu-solve" must be declared before "lu". */
static int take_operation(const char **text)
{
    for (int i = 0; traits_of((operation)i).name; i++) {
        if (take(text, traits_of((operation)i).name))
            return i;
    }
    return -1;
}

/* Takes a positive number and the character after it, and returns that character; or '?'. */
static char take_number(const char **text, int64_t *number)
{
    char *end = NULL;
    *number = strtoll(*text, &end, 10);
    if (*number < 1 || *number > INT32_MAX)
        return '?';
    *text = end + 1;
    return *end;
}

static bool take_shape(const char **text, bench_case *c)
{
    int64_t sizes[3];
    int given = 0;
    char after = 'x';
    while (after == 'x' && given < 3)
        after = take_number(text, &sizes[given++]);
    if (after != ',')
        return false;
    c->m = sizes[0];
    c->n = sizes[given > 1];
    c->k = given == 3 ? sizes[2] : solves(c) ? c->m : c->n;
    c->accumulates = given == 3;
    if (c->operation == LSTSQ) {
        c->k = c->n;
        c->n = 1;
        return given < 3 && c->m >= c->k;
    }
    return given == 1 || given == traits_of(c->operation).max_sizes;
}

crout_profile profile_of(const bench_case *c)
{
    unsigned profiles = c->variants / FIRST_PROFILE;
    return profiles ? PROFILES[__builtin_ctz(profiles)] : CROUT_PROFILE_NONE;
}

static bool variants_fit(const bench_case *c)
{
    return __builtin_popcount(c->variants / FIRST_PROFILE) <= 1 && !(c->variants & SHARED && c->place != ON_DEVICE) &&
           !(c->variants & OWN_VARIANTS & ~traits_of(c->operation).own_variants);
}

bool parse_case(const char *name, bench_case *parsed)
{
    const char *text = name;
    int where = take_word(&text, PLACES), what = take_operation(&text);
    if (what < 0)
        return false;
    *parsed = (bench_case){.name = name, .place = where < 0 ? ON_DEVICE : (place)where, .operation = (operation)what};
    while (text[-1] == '-') {
        int variant = take_word(&text, VARIANTS);
        if (variant < 0)
            return false;
        parsed->variants |= 1U << variant;
    }
    /* The int8 product needs memory that a cap takes away, which would hide what streaming alone costs. */
    parsed->variants |= parsed->place == CAPPED ? STRICT : 0;
    int type = take_word(&text, TYPES);
    parsed->type = (crout_type)(CROUT_F32 + type);
    return type >= 0 && text[-1] == ',' && take_shape(&text, parsed) && take_number(&text, &parsed->count) == '\0' &&
           variants_fit(parsed);
}
