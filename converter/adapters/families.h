// The tables that the files of this folder define. Internal.
#pragma once

#include "converter/rewrite/idioms.h"
#include "converter/rewrite/rule.h"

namespace opshift {

Rules AttentionRules();
Rules BroadcastRules();
Rules ConstantRules();
Rules ControlFlowRules();
Rules DropoutRules();
Rules ElementwiseRules();
Rules IndexingRules();
Rules LayoutRules();
Rules MlRules();
Rules NeutralRules();
Rules NormalizationRules();
Rules PaddingRules();
Rules PoolingRules();
Rules QuantizationRules();
Rules RecurrentRules();
Rules ReductionRules();
Rules ReshapingRules();
Rules ResizeRules();
Rules SamplingRules();
Rules ScatterRules();
Rules SlicingRules();
Rules SoftmaxRules();

}  // namespace opshift
