/* The insides of kept factors, for the entry points that make them. */
#ifndef CROUT_API_FACTORS_H
#define CROUT_API_FACTORS_H

#include "api/job.h"
#include "checking/kept.h"

struct crout_factors {
    scaled_factors kept;
    struct owned_view *owned; /* all the memory that `kept` points into */
};

/* Runs a job whose function fills in the new handle, which it finds in j->details. */
crout_status make_factors(crout_context *context, job *j, crout_factors **factors);
/* Gives that function the handle's memory. */
allocator start_allocating(crout_factors *factors);
space_function space_for_making, space_for_making_qr;

crout_status require_not_lost(const crout_factors *factors);

#endif
