/* The command line. */
#ifndef CROUT_MPI_REQUEST_H
#define CROUT_MPI_REQUEST_H

#include "job.h"

typedef enum command { SOLVE, MUL, DET, NOTHING_TO_DO } command;

/* The device that stands for --device cuda without a number. */
enum { EACH_RANKS_GPU = -3 };

typedef struct request {
    command command;
    const char *inputs[2], *output;
    int input_count;
    int device, type; /* a type of 0 follows the files */
    int block;
    bool force, log, verbose;
} request;

/* Every rank gets the same result. Prints the help or the version, if that is asked for. */
bool parse_request(job *world, int count, char **words, request *r);

#endif
