#include "common/npy_header.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAGIC_BYTES = 6, DATA_ALIGNMENT = 64, HAS_TYPE = 1, HAS_ORDER = 2, HAS_SHAPE = 4 };

#define NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<')

static const char damaged[] = "its .npy header is damaged";

static size_t dictionary_offset(int version)
{
    return version == 1 ? MAGIC_BYTES + 4 : MAGIC_BYTES + 6;
}

const char *npy_header_size(const unsigned char prefix[NPY_PREFIX_BYTES], size_t *size)
{
    if (memcmp(prefix, NPY_MAGIC, MAGIC_BYTES) != 0)
        return "it is not a .npy file";
    int version = prefix[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return "its .npy version is not 1, 2 or 3";
    size_t length = 0;
    for (size_t i = dictionary_offset(version); i > MAGIC_BYTES + 2; i--)
        length = length << 8 | prefix[i - 1];
    *size = dictionary_offset(version) + length;
    if (*size > NPY_LONGEST_HEADER)
        return "its .npy header is past the limit of 64 KB";
    return *size < NPY_PREFIX_BYTES ? damaged : NULL;
}

static bool take(const char **at, const char *token)
{
    *at += strspn(*at, " \t\r\n");
    size_t length = strlen(token);
    bool found = strncmp(*at, token, length) == 0;
    *at += found ? length : 0;
    return found;
}

static bool take_quote(const char **at)
{
    return take(at, "'") || take(at, "\"");
}

static bool take_key(const char **at, const char *key)
{
    const char *after = *at;
    bool found = take_quote(&after) && take(&after, key) && take_quote(&after) && take(&after, ":");
    *at = found ? after : *at;
    return found;
}

static bool take_integer(const char **at, int64_t *value)
{
    take(at, "");
    const char *start = *at;
    for (*value = 0; **at >= '0' && **at <= '9'; ++*at) {
        if (__builtin_mul_overflow(*value, 10, value) || __builtin_add_overflow(*value, **at - '0', value))
            return false;
    }
    return *at > start;
}

static bool is_known_size(char kind, int64_t bytes)
{
    if (kind == 'c')
        return bytes == 8 || bytes == 16 || bytes == 2 * sizeof(long double);
    if (kind == 'f')
        return bytes == 2 || bytes == 4 || bytes == 8 || bytes == sizeof(long double);
    return bytes == 1 || (kind != 'b' && (bytes == 2 || bytes == 4 || bytes == 8));
}

static const char *take_type(const char **at, npy_header *header)
{
    if (take(at, "["))
        return "it holds records; save one field, or use numpy.lib.recfunctions.structured_to_unstructured";
    if (!take_quote(at))
        return damaged;
    header->swapped = **at == (NATIVE_ORDER == '<' ? '>' : '<');
    *at += **at && strchr("<>|=", **at);
    header->kind = **at;
    if (header->kind == 'O')
        return "it holds pickled Python objects, which are never loaded; save it again after .astype(float)";
    if (!header->kind || !strchr("fciub", header->kind))
        return "it holds strings, dates or raw bytes, not numbers; save it again after .astype(float)";
    ++*at;
    int64_t bytes = 0;
    if (!take_integer(at, &bytes) || !take_quote(at))
        return damaged;
    if (!is_known_size(header->kind, bytes))
        return "its numbers have a size that this machine lacks; save it again after .astype(float)";
    header->item_bytes = (int)bytes;
    return NULL;
}

static const char *take_order(const char **at, npy_header *header)
{
    header->fortran_order = take(at, "True");
    return header->fortran_order || take(at, "False") ? NULL : damaged;
}

static const char *take_shape(const char **at, npy_header *header)
{
    if (!take(at, "("))
        return damaged;
    for (header->dimensions = 0; !take(at, ")");) {
        if (header->dimensions == 3)
            return "it has more than three dimensions; reshape it to (count, rows, columns)";
        if (!take_integer(at, &header->shape[header->dimensions++]))
            return damaged;
        take(at, "L"); /* Python 2 wrote long integers as 3L */
        if (!take(at, ",") && **at != ')')
            return damaged;
    }
    return NULL;
}

const char *npy_parse_header(const char *bytes, size_t size, npy_header *header)
{
    *header = (npy_header){0};
    const char *at = bytes + dictionary_offset(bytes[MAGIC_BYTES]);
    if (!take(&at, "{"))
        return damaged;
    int found = 0;
    while (!take(&at, "}")) {
        int key = take_key(&at, "descr")           ? HAS_TYPE
                  : take_key(&at, "fortran_order") ? HAS_ORDER
                  : take_key(&at, "shape")         ? HAS_SHAPE
                                                   : 0;
        if (!key || (found & key))
            return damaged;
        found |= key;
        const char *problem = (key == HAS_TYPE ? take_type : key == HAS_ORDER ? take_order : take_shape)(&at, header);
        if (problem)
            return problem;
        if (!take(&at, ",") && *at != '}')
            return damaged;
    }
    take(&at, "");
    return found == (HAS_TYPE | HAS_ORDER | HAS_SHAPE) && at == bytes + size ? NULL : damaged;
}

size_t npy_print_header(const npy_header *header, char to[NPY_PRINTED_BYTES])
{
    size_t start = dictionary_offset(1), used = start;
    used += (size_t)snprintf(to + used, NPY_PRINTED_BYTES - used, "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': (",
                             NATIVE_ORDER, header->kind, header->item_bytes, header->fortran_order ? "True" : "False");
    for (int i = 0; i < header->dimensions; i++)
        used += (size_t)snprintf(to + used, NPY_PRINTED_BYTES - used, "%s%" PRId64, i ? ", " : "", header->shape[i]);
    used += (size_t)snprintf(to + used, NPY_PRINTED_BYTES - used, "%s), }", header->dimensions == 1 ? "," : "");

    size_t size = (used / DATA_ALIGNMENT + 1) * DATA_ALIGNMENT;
    memset(to + used, ' ', size - used);
    to[size - 1] = '\n';
    const unsigned char version_and_length[] = {1, 0, (unsigned char)(size - start), 0};
    memcpy(to, NPY_MAGIC, sizeof NPY_MAGIC);
    memcpy(to + MAGIC_BYTES, version_and_length, sizeof version_and_length);
    return size;
}
