/* Which device does a job. */
#ifndef CROUT_DISPATCH_PLACEMENT_H
#define CROUT_DISPATCH_PLACEMENT_H

#include "dispatch/job.h"

typedef struct placement {
    int device;
    bool has_device_data; /* an operand of the caller's is in a GPU's memory */
    bool touches_host;    /* an operand is in the host's, so the call has to wait */
    bool is_a_guess;      /* a GPU was chosen only for speed, so the CPU may take over */
} placement;

/* Also finds out where the job's records are. */
crout_status place_job(const crout_context *context, job *j, placement *where);

#endif
