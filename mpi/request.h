/* The command line. */
#ifndef CROUT_MPI_REQUEST_H
#define CROUT_MPI_REQUEST_H

#include "team.h"

typedef enum command { SOLVE, MUL, DET, NOTHING_TO_DO } command;

/* --device cuda, without a number. */
enum { EACH_RANKS_GPU = -3 };

typedef struct request {
    command command;
    const char *inputs[2], *output;
    int input_count;
    int device, type; /* a type of 0 follows the files */
    int block;
    bool force, log, verbose;
} request;

/* Every rank comes to the same end. Prints the help or the version, if that is asked for. */
bool parse_request(team *t, int count, char **words, request *r);

#endif
