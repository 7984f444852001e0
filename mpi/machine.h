/* A rank's part of its machine. */
#ifndef CROUT_MPI_MACHINE_H
#define CROUT_MPI_MACHINE_H

#include "team.h"

/* Every rank calls these. */

/* Sends this rank's BLAS calls to its device, and keeps its threads to its share of the cores. */
bool share_machine(team *t, int device);
/* Linux would grant the memory, and kill a rank later. */
bool require_memory(team *t, double bytes);
/* The most that any rank has held. */
double peak_memory(void);

#endif
