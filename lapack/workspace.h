/* What each calling thread keeps between calls. Its default context is the program's, so this has another. */
#ifndef CROUT_LAPACK_WORKSPACE_H
#define CROUT_LAPACK_WORKSPACE_H

#include "crout.h"

typedef struct workspace {
    crout_context *context;
    void *spare;
    size_t spare_bytes;
} workspace;

/* NULL if there is no memory for it. */
workspace *own_workspace(void);

/* Room for a packed column-major matrix like `a`, valid until release_spare. Its data is NULL if there is none. */
crout_view take_spare(workspace *w, crout_view a);
void release_spare(workspace *w);

#endif
