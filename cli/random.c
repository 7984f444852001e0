/* The random command. */
#include "session.h"

#include <inttypes.h>

#define MAX_ENTRIES (UINT64_C(1) << 44)

/* The generator is SplitMix64, which gives the same numbers on every machine. */
static uint64_t next_bits(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

static int precision_of(int type)
{
    return is_single(type) ? 24 : 53;
}

static double next_number(uint64_t *state, uint64_t integers, int precision)
{
    uint64_t bits = next_bits(state);
    if (integers > 0) {
        while (bits < -integers % integers) /* these few draws would favour small results */
            bits = next_bits(state);
        return (double)(bits % integers);
    }
    /* An odd multiple of the last place is exact in the type, so it never rounds to 1 or -1. */
    int64_t steps = INT64_C(1) << precision;
    return (double)(2 * (int64_t)(bits >> (64 - precision)) + 1 - steps) / (double)steps;
}

void fill_randomly(crout_view a, uint64_t *state, uint64_t integers)
{
    int64_t numbers = a.rows * a.cols * a.count * (is_complex(a.type) ? 2 : 1);
    for (int64_t i = 0; i < numbers; i++) {
        double value = next_number(state, integers, precision_of(a.type));
        if (is_single(a.type))
            ((float *)a.data)[i] = (float)value;
        else
            ((double *)a.data)[i] = value;
    }
}

static bool option_number(session *s, option_id id, uint64_t min, uint64_t max, uint64_t *value)
{
    return !asks(&s->request, id) || parse_integer(s, options[id].name, s->request.given[id], min, max, value);
}

static double at_least_one(uint64_t size)
{
    return size ? (double)size : 1;
}

bool run_random(session *s)
{
    const request *r = &s->request;
    int type = r->reading[0].type ? r->reading[0].type : CROUT_F64;
    uint64_t rows = 0, cols = 0, count = 1, state = 0, integers = 0;
    if (!parse_integer(s, "ROWS", r->operands[0], 0, MAX_ENTRIES, &rows) ||
        !parse_integer(s, "COLS", r->operands[r->operand_count - 1], 0, MAX_ENTRIES, &cols) ||
        !option_number(s, OPTION_MEMBERS, 0, MAX_ENTRIES, &count) ||
        !option_number(s, OPTION_SEED, 0, UINT64_MAX, &state) ||
        !option_number(s, OPTION_INTEGERS, 1, UINT64_C(1) << precision_of(type), &integers))
        return false;
    if (at_least_one(rows) * at_least_one(cols) * at_least_one(count) > (double)MAX_ENTRIES)
        return stop(s, CROUT_BAD_ARGUMENT,
                    "%" PRIu64 " x %" PRIu64 " with a count of %" PRIu64 " is past the limit of 2^44 entries", rows,
                    cols, count);
    s->count = (int64_t)count;
    if (!make_result(s, type, (int64_t)rows, (int64_t)cols, asks(r, OPTION_MEMBERS) ? 3 : 2))
        return false;
    fill_randomly(s->result.view, &state, integers);
    return write_result(s);
}
