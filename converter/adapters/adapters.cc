#include "converter/adapters/adapters.h"

#include "converter/adapters/families.h"

namespace opshift {

std::vector<Rules> AllRules() {
  return {AttentionRules(),     BroadcastRules(), ConstantRules(), ControlFlowRules(),  DropoutRules(),
          ElementwiseRules(),   IndexingRules(),  LayoutRules(),   MlRules(),           NeutralRules(),
          NormalizationRules(), PaddingRules(),   PoolingRules(),  QuantizationRules(), RecurrentRules(),
          ReductionRules(),     ReshapingRules(), ResizeRules(),   SamplingRules(),     ScatterRules(),
          SlicingRules(),       SoftmaxRules()};
}

}  // namespace opshift
