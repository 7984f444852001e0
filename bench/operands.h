/* The matrices of a case, in buffers that are kept from one case to the next. */
#ifndef CROUT_BENCH_OPERANDS_H
#define CROUT_BENCH_OPERANDS_H

#include "case.h"
#include "entries.h"

typedef enum slot {
    SLOT_A,
    SLOT_B,
    SLOT_X,
    SLOT_SPARE,
    SLOT_PIVOTS,
    SLOT_DETERMINANTS,
    SLOT_PROBE,
    SLOT_SUMS,
    SLOT_PEER_FACTORS,
    SLOT_PEER_PIVOTS,
    SLOT_PEER_INFO,
    SLOT_PEER_WORK,
    SLOT_PEER_POINTERS,
    SLOT_COUNT
} slot;

/* Returns the slot's buffer on that device. Asking for more bytes than before moves it, and loses what it held. */
void *buffer(int device, slot which, size_t bytes);
void free_gpu_buffers(void);
/* Copies from that device's memory to the host. */
void fetch(void *to, int device, const void *from, size_t bytes);

typedef struct operands {
    int device;
    crout_view a, b, x; /* b has no data where the operation takes none */
    crout_view pivots;  /* crout's; a peer has its own */
    crout_view tau;
    /* Norms are plain numbers, and so are determinants for batches of small matrices. Others would overflow, and get
     * exponents. */
    crout_view numbers;
    crout_determinant *determinants;
} operands;

/* What X holds when a call starts. */
typedef enum start { FROM_NOTHING, FROM_A, FROM_B, FROM_ADDEND, FROM_IDENTITY } start;

operands operands_on(int device, const bench_case *c);
operands operands_of(const bench_case *c);
/* A view like `model` in another buffer. */
crout_view moved_to(slot which, crout_view model);
size_t bytes_of(crout_view packed);

/* Fills a view with the same entries whenever the arguments are the same. FROM_NOTHING gives NaN. */
void fill(const bench_case *c, crout_view packed, start contents);
void fill_inputs(const bench_case *c, const operands *o);

#endif
