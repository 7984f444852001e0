/* Reads the members of a zip archive through minizip. These functions are linked with minizip into an object of their
 * own (see cmake/Files.cmake), so their names need the library's prefix. */
#ifndef CROUT_IO_ZIP_H
#define CROUT_IO_ZIP_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct zip_archive zip_archive;

typedef struct zip_member {
    char name[256];
    int64_t size; /* the bytes that the archive claims the member has, once unzipped */
} zip_member;

/* Takes over a file that can seek. Returns NULL, with the file closed, if it is not a whole archive. */
zip_archive *crout_zip_open(FILE *file);
void crout_zip_close(zip_archive *archive);
/* Moves to the first member or to the next. Returns 1, 0 after the last member, or -1 if the archive is damaged. */
int crout_zip_move(zip_archive *archive, bool to_first, zip_member *found);
/* Starts to read the current member. Returns false if it is damaged, or compressed otherwise than by deflate. */
bool crout_zip_start(zip_archive *archive);
/* Returns the count of bytes read, 0 at the member's end, or -1 if the data or its checksum is wrong. */
int crout_zip_read(zip_archive *archive, void *to, unsigned size);

#endif
