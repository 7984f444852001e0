/* A rank's share of its machine's GPUs, cores and memory. Every rank calls these. */
#ifndef CROUT_MPI_MACHINE_H
#define CROUT_MPI_MACHINE_H

#include "job.h"

/* Sends this rank's BLAS calls to its device, and keeps its threads to its share of the cores. */
bool share_machine(job *world, int device);
/* Fails if a machine's ranks need more memory than it has. Linux would grant it, and kill a rank later. */
bool require_memory(job *world, double bytes);
/* Returns the most bytes that any rank has held. */
double peak_memory(void);

#endif
