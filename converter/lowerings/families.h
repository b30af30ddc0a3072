// The tables that the files of this folder define. Internal.
#pragma once

#include "converter/rewrite/idioms.h"
#include "converter/rewrite/rule.h"

namespace opshift {

Lowerings ActivationLowerings();
Lowerings ArithmeticLowerings();
Lowerings AttentionLowerings();
Lowerings BitwiseLowerings();
Lowerings ContainerLowerings();
Lowerings CumulativeLowerings();
Lowerings EinsumLowerings();
Lowerings GeneratorLowerings();
Lowerings ImageLowerings();
Lowerings IndexingLowerings();
Lowerings MlLowerings();
Lowerings NormalizationLowerings();
Lowerings QuantizationLowerings();
Lowerings SelectionLowerings();
Lowerings SignalLowerings();

}  // namespace opshift
