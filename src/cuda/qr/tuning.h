/* QR's block sizes, and the shape of its panel. */
#ifndef CROUT_CUDA_QR_TUNING_H
#define CROUT_CUDA_QR_TUNING_H

#include "cuda/qr/launchers.h"

qr_tuning cuda_tune_qr(queue *q, view a);

/* The widest shape for the first columns of `a`, or with `whole` the best that takes all of them. */
qr_panel_shape choose_qr_panel_shape(const launch_target *target, view a, bool whole);
/* A shape for a panel that stays in memory. */
qr_panel_shape passing_qr_panel_shape(int type, int width, int blocks);

#endif
