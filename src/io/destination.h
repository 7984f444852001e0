/* An output file, written as a draft that replaces the old file only once it is whole. Pipes and devices are written
 * directly. */
#ifndef CROUT_IO_DESTINATION_H
#define CROUT_IO_DESTINATION_H

#include "crout.h"

#include <limits.h>
#include <stdbool.h>

typedef struct destination {
    const char *name;
    int descriptor;
    bool direct;           /* there is no draft */
    char target[PATH_MAX]; /* the name, with its symbolic links followed */
    char draft[PATH_MAX];  /* the draft's name; empty while the draft has none */
} destination;

crout_status destination_open(destination *d, const char *name);
/* Puts the new file in place if `status` is OK, and otherwise removes the draft. */
crout_status destination_close(destination *d, crout_status status);

#endif
