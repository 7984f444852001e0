/* Bounds on a back end's scratch memory, which those who plan for it must share. */
#ifndef CROUT_BACKEND_SCRATCH_LIMITS_H
#define CROUT_BACKEND_SCRATCH_LIMITS_H

/* A triangular solve with up to this many right-hand sides may run in one launch, which takes a copy of them. */
enum { MAX_COPIED_SOLVE_COLUMNS = 32 };

#endif
