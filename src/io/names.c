/* The format and compression that a file name's extension stands for. */
#include "io/formats.h"

#include <string.h>

static bool ends_in(const char *name, size_t length, const char *extension)
{
    return length >= strlen(extension) && spells(name + length - strlen(extension), extension);
}

bool is_gzip_name(const char *name)
{
    return ends_in(name, strlen(name), ".gz");
}

const char *array_suffix(const char *path)
{
    const char *colon = strchr(path, ':');
    while (colon && !ends_in(path, (size_t)(colon - path), ".npz"))
        colon = strchr(colon + 1, ':');
    return colon;
}

crout_format format_of_name(const char *name)
{
    size_t length = name ? strlen(name) : 0;
    length -= name && is_gzip_name(name) ? 3 : 0;
    return ends_in(name, length, ".npy")   ? CROUT_FORMAT_NPY
           : ends_in(name, length, ".mtx") ? CROUT_FORMAT_MATRIX_MARKET
           : ends_in(name, length, ".csv") ? CROUT_FORMAT_CSV
           : ends_in(name, length, ".tsv") ? CROUT_FORMAT_TSV
                                           : CROUT_FORMAT_TEXT;
}
