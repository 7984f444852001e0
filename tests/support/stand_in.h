/* A second CPU queue that stands in for a GPU, so that staging and streaming run in every build. */
#ifndef CROUT_TESTS_STAND_IN_H
#define CROUT_TESTS_STAND_IN_H

#include "crout.h"

#include <stdbool.h>

/* Says whether the context stages its work to the stand-in. All contexts share the one stand-in. */
void use_stand_in(crout_context *context, bool used);

/* Until the case ends, the GPU or its stand-in takes this memory for pinned. */
void pin_for_case(void *memory, size_t bytes);

#endif
