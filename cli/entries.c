/* Reads and sets single entries of host views. */
#include "session.h"

static void *address_of(crout_view a, int64_t row, int64_t col, int64_t member)
{
    int64_t offset = row * a.row_stride + col * a.col_stride + member * a.batch_stride;
    return (char *)a.data + offset * (int64_t)crout_type_size(a.type);
}

crout_scalar entry_of(crout_view a, int64_t row, int64_t col, int64_t member)
{
    const void *entry = address_of(a, row, col, member);
    if (a.type == CROUT_I32)
        return crout_real(*(const int32_t *)entry);
    double parts[2] = {0, 0};
    for (int i = 0; i <= is_complex(a.type); i++)
        parts[i] = is_single(a.type) ? ((const float *)entry)[i] : ((const double *)entry)[i];
    return (crout_scalar){parts[0], parts[1]};
}

void set_entry(crout_view a, int64_t row, int64_t col, int64_t member, crout_scalar value)
{
    void *entry = address_of(a, row, col, member);
    const double parts[2] = {value.re, value.im};
    for (int i = 0; i <= is_complex(a.type); i++) {
        if (is_single(a.type))
            ((float *)entry)[i] = (float)parts[i];
        else
            ((double *)entry)[i] = parts[i];
    }
}
