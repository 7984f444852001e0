/* Whether views share memory. Both tests say yes when they can't tell. */
#ifndef CROUT_BASE_OVERLAP_H
#define CROUT_BASE_OVERLAP_H

#include "base/view.h"

bool overlaps_itself(view a);
bool overlap(view a, view b);

#endif
