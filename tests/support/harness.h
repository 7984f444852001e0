/* All that a file of tests needs. docs/testing.md has an example. */
#ifndef CROUT_TESTS_HARNESS_H
#define CROUT_TESTS_HARNESS_H

#include "support/case.h"
#include "support/device.h"
#include "support/generate.h"
#include "support/operand.h"
#include "support/ratios.h"
#include "support/reference.h"
#include "support/runner.h"
#include "support/trial.h"
#include "support/wide.h"

#include <math.h>
#include <string.h>

#define FOR_EACH_TYPE(type) for (int type = CROUT_F32; (type) <= CROUT_C128; (type)++)
#define FOR_EACH(index, array) for (int index = 0; (index) < (int)(sizeof(array) / sizeof *(array)); (index)++)

#endif
