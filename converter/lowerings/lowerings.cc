#include "converter/lowerings/lowerings.h"

#include "converter/lowerings/families.h"

namespace opshift {

std::vector<Lowerings> AllLowerings() {
  return {ActivationLowerings(),   ArithmeticLowerings(), AttentionLowerings(), BitwiseLowerings(),
          ContainerLowerings(),    CumulativeLowerings(), EinsumLowerings(),    GeneratorLowerings(),
          ImageLowerings(),        IndexingLowerings(),   MlLowerings(),        NormalizationLowerings(),
          QuantizationLowerings(), SelectionLowerings(),  SignalLowerings()};
}

}  // namespace opshift
