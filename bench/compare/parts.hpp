// The parts of the comparison. Each prints its table, leaves out a peer that is not installed, and may throw a Failure.
#pragma once

#include "trial.hpp"

namespace kiln::bench {

/// Unbiased paths a second on the CPU, beside Cycles and bare Embree.
void compareRates(const Trial& trial);

/// The default mode's time and error, and how long Cycles takes to do as well, with and without Open Image Denoise.
void compareErrors(const Trial& trial);

/// Peak host memory at 1024² beside Cycles, and how that and the time grow with texels and with triangles.
void compareMemory(const Trial& trial);

/// Rays a second on a GPU beside the driver's ray tracing, and a whole bake at 2048².
void compareOnGpu(const Trial& trial);

}  // namespace kiln::bench
