/* When rows and columns are scaled before a checked factorisation. Sizes are given as binary exponents. */
#ifndef CROUT_COMMON_EQUILIBRATION_H
#define CROUT_COMMON_EQUILIBRATION_H

enum {
    MAX_UNSCALED_SPREAD = 3, /* between the largest entries of any two lines */
    /* Within 2 to the plus or minus these, elimination is far from overflow and underflow. */
    SAFE_SINGLE_EXPONENT = 32,
    SAFE_DOUBLE_EXPONENT = 256
};

#endif
