// The tables that the files of this folder define. Internal.
#pragma once

#include "converter/rewrite/idioms.h"
#include "converter/rewrite/rule.h"

namespace opshift {

Lowerings ActivationLowerings();
Lowerings ArithmeticLowerings();
Lowerings AttentionLowerings();
Lowerings ContainerLowerings();
Lowerings EinsumLowerings();
Lowerings GeneratorLowerings();
Lowerings GridSampleLowerings();
Lowerings ImageLowerings();
Lowerings IndexingLowerings();
Lowerings MlLowerings();
Lowerings NormalizationLowerings();
Lowerings QuantizationLowerings();
Lowerings SignalLowerings();

}  // namespace opshift
