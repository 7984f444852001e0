/* A file that takes the place of the old one only once it is whole. Pipes and devices are written directly. */
#ifndef CROUT_IO_DESTINATION_H
#define CROUT_IO_DESTINATION_H

#include "crout.h"

#include <limits.h>
#include <stdbool.h>

typedef struct destination {
    const char *name;
    int descriptor;
    bool direct;
    char target[PATH_MAX]; /* the name, with its symbolic links followed */
    char draft[PATH_MAX];  /* the new file's name until it is whole; empty while it has none */
} destination;

crout_status destination_open(destination *d, const char *name);
/* Puts the new file in place if `status` is OK, and otherwise removes it. */
crout_status destination_close(destination *d, crout_status status);

#endif
