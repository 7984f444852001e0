/* The other forms of an integer of any size. */
#include "base/determinant.h"
#include "base/error.h"
#include "base/memory.h"

#include <string.h>

enum { CHUNK_DIGITS = 19 };
static const uint64_t CHUNK = 10000000000000000000U;

void crout_integers_free(crout_integer *integers, int64_t count)
{
    for (int64_t i = 0; integers && i < count; i++) {
        host_release(integers[i].limbs);
        integers[i] = (crout_integer){0};
    }
}

size_t crout_integer_text_size(crout_integer integer)
{
    return 20 * (size_t)larger(integer.limb_count, 0) + 2;
}

/* Divides in place, and returns the remainder. */
static uint64_t take_last_chunk(uint64_t *limbs, int64_t *count)
{
    uint64_t remainder = 0;
    for (int64_t i = *count - 1; i >= 0; i--) {
        __extension__ unsigned __int128 both = (unsigned __int128)remainder << 64 | limbs[i];
        limbs[i] = (uint64_t)(both / CHUNK);
        remainder = (uint64_t)both - limbs[i] * CHUNK;
    }
    while (*count > 0 && limbs[*count - 1] == 0)
        --*count;
    return remainder;
}

crout_status crout_integer_text(crout_integer integer, char *text, size_t size)
{
    int64_t count = integer.limb_count;
    if (!text || count < 0 || (count > 0 && !integer.limbs))
        return fail(CROUT_BAD_ARGUMENT, "text is NULL, or the integer has no valid limbs");
    size_t most = crout_integer_text_size(integer), limb_bytes = (size_t)count * sizeof *integer.limbs;
    uint64_t *limbs = host_allocate(limb_bytes + most);
    if (!limbs)
        return fail(CROUT_NO_MEMORY, "not enough host memory for an integer's digits");
    if (count > 0)
        memcpy(limbs, integer.limbs, limb_bytes);
    char *end = (char *)limbs + limb_bytes + most, *start = end;
    *--start = '\0';
    do {
        uint64_t chunk = take_last_chunk(limbs, &count);
        for (int digit = 0; digit < CHUNK_DIGITS && (digit == 0 || chunk > 0 || count > 0); digit++, chunk /= 10)
            *--start = (char)('0' + chunk % 10);
    } while (count > 0);
    if (integer.sign < 0 && integer.limb_count > 0)
        *--start = '-';
    size_t needed = (size_t)(end - start);
    if (needed <= size)
        memcpy(text, start, needed);
    host_release(limbs);
    return needed <= size
               ? CROUT_OK
               : fail(CROUT_BAD_ARGUMENT, "the integer's text takes %zu bytes, but size is %zu", needed, size);
}

/* It rounds in integers, to nearest and ties to even, so that the caller's rounding mode doesn't matter. */
crout_determinant crout_integer_rounded(crout_integer integer)
{
    int64_t top = integer.limb_count - 1;
    while (top >= 0 && integer.limbs[top] == 0)
        top--;
    if (top < 0)
        return (crout_determinant){{0, 0}, 0};
    int shift = __builtin_clzll(integer.limbs[top]);
    uint64_t next = top > 0 ? integer.limbs[top - 1] : 0;
    uint64_t leading = integer.limbs[top] << shift | (shift ? next >> (64 - shift) : 0);
    bool has_more = next << shift != 0;
    for (int64_t i = 0; i < top - 1; i++)
        has_more |= integer.limbs[i] != 0;
    uint64_t kept = leading >> 11, dropped = (leading & 0x7FF) | has_more;
    kept += dropped > 0x400 || (dropped == 0x400 && kept % 2);
    return make_determinant(real_scalar(integer.sign < 0 ? -(double)kept : (double)kept), 64 * top - shift + 11);
}
