/* crout: matrix files. */
#ifndef CROUT_FILES_H
#define CROUT_FILES_H

#include "crout.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Files ----
 * Options may be NULL, and a field that is 0 asks for its default. No locale changes what is read or written. */

typedef enum crout_format {
    CROUT_FORMAT_TEXT = 1, /* a row a line, with spaces between entries */
    CROUT_FORMAT_CSV = 2,
    CROUT_FORMAT_TSV = 3,
    CROUT_FORMAT_MATRIX_MARKET = 4,
    CROUT_FORMAT_NPY = 5
} crout_format;

/* Messages name these fields as the command line does: --skip-rows, --skip-cols, --separator and --decimal. */
typedef struct crout_read_options {
    int32_t type; /* a crout_type; by default the file's own, with text and integers as f64 or c128, and f16 as f32 */
    /* The rest is for delimited text alone. */
    char separator;    /* ',', ';', '\t', '|' or ' '; by default it is worked out */
    char decimal_mark; /* '.' or ','; likewise */
    char reserved_bytes[2];
    int64_t skip_rows, skip_cols; /* lines at the top, and cells at the start of each row */
    int64_t reserved[8];
} crout_read_options;

typedef struct crout_file_info {
    int32_t format;     /* a crout_format */
    int32_t dimensions; /* 1 for a vector, which is read as a column, 2 for a matrix, 3 for a batch */
    char notes[1024];   /* what was skipped or assumed, a line each; show them to the user */
    int64_t reserved[8];
} crout_file_info;

/* Reads a Matrix Market, .npy or text file, perhaps gzipped, into host memory in the file's own layout.
 * Free `made` with crout_free. `info` may be NULL. */
CROUT_API crout_status crout_read(crout_context *context, const char *path, const crout_read_options *options,
                                  crout_view *made, crout_file_info *info);
/* The same from an open file descriptor, which stays open. `name` stands for it in messages. */
CROUT_API crout_status crout_read_descriptor(crout_context *context, int descriptor, const char *name,
                                             const crout_read_options *options, crout_view *made,
                                             crout_file_info *info);
/* The same from a literal such as "1 2; 3 4" or "[[1, 2], [3, 4]]", in which a comma always separates entries. */
CROUT_API crout_status crout_parse(crout_context *context, const char *literal, const crout_read_options *options,
                                   crout_view *made, crout_file_info *info);

enum { CROUT_WRITE_GZIP = 1 };

typedef struct crout_write_options {
    int32_t format;     /* a crout_format; by default that of the name's extension */
    int32_t dimensions; /* of a .npy: 1 for a row or column, 2 or 3; by default 2, or 3 if the count isn't 1 */
    uint64_t flags;     /* CROUT_WRITE_GZIP, which a name that ends in .gz implies */
    int64_t reserved[8];
} crout_write_options;

/* Writes any view, with digits that read back exactly. An old file is replaced only once the new one is whole.
 * Only .npy holds a batch. */
CROUT_API crout_status crout_write(crout_context *context, const char *path, crout_view a,
                                   const crout_write_options *options);
/* The same to an open file descriptor, which stays open. Here text takes a batch too, with blank lines in between. */
CROUT_API crout_status crout_write_descriptor(crout_context *context, int descriptor, const char *name, crout_view a,
                                              const crout_write_options *options);
/* Replaces a file with these bytes, with the same care: for a report that goes with a matrix. */
CROUT_API crout_status crout_write_bytes(crout_context *context, const char *path, const void *bytes, size_t size);
/* The format of .npy, .mtx, .csv or .tsv, in any case and perhaps before .gz; otherwise CROUT_FORMAT_TEXT. */
CROUT_API crout_format crout_format_of_name(const char *name);

#ifdef __cplusplus
}
#endif

#endif
