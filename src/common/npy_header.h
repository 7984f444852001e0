/* The header of a NumPy .npy file, versions 1 to 3. */
#ifndef CROUT_COMMON_NPY_HEADER_H
#define CROUT_COMMON_NPY_HEADER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NPY_MAGIC "\x93NUMPY"

enum {
    NPY_PREFIX_BYTES = 12,      /* enough bytes to tell the size of any header */
    NPY_LONGEST_HEADER = 65546, /* the most that version 1 allows, and far more than any matrix needs */
    NPY_PRINTED_BYTES = 192     /* enough bytes for any header that npy_print_header writes */
};

typedef struct npy_header {
    char kind;      /* 'f', 'c', 'i', 'u' or 'b' */
    int item_bytes; /* an entry's size, with both parts if it is complex */
    bool swapped;   /* the byte order isn't this machine's */
    bool fortran_order;
    int dimensions; /* 0 to 3 */
    int64_t shape[3];
} npy_header;

/* These two return NULL, or a sentence on what is wrong. The header's size is also the offset of the data. */
const char *npy_header_size(const unsigned char prefix[NPY_PREFIX_BYTES], size_t *size);
/* Parses the header. `bytes` are the file's first `size`, followed by a NUL. */
const char *npy_parse_header(const char *bytes, size_t size, npy_header *header);

/* Writes a header for this machine's byte order, and returns its size. */
size_t npy_print_header(const npy_header *header, char to[NPY_PRINTED_BYTES]);

#endif
