// Changes that were read and found to leave every older node meaning what it did.
#include "converter/adapters/families.h"

namespace opshift {
namespace {

constexpr std::string_view kTypes = "More types";
constexpr std::string_view kWording = "Wording";

constexpr Rule kRules[] = {
    {.ops =
         "Abs Add Ceil Div Dropout Elu Exp Floor HardSigmoid LeakyRelu Log Max Mean Min Mul Neg PRelu Reciprocal Relu "
         "Sigmoid Sqrt Sub Sum Tanh",
     .since = 6,
     .change = "`consumed_inputs` is removed"},
    {.ops = "Gemm", .since = 6, .change = kWording},
    {.ops = "Cast Flatten Gemm Greater Less MatMul PRelu", .since = 9, .change = kTypes},
    {.ops = "AveragePool Conv ConvTranspose LpPool MaxPool MaxUnpool NonMaxSuppression",
     .since = 11,
     .change = kWording},
    {.ops = "Equal Loop", .since = 11, .change = kTypes},
    {.ops = "Max MaxPool Min ReduceMax ReduceMin", .since = 12, .change = kTypes},
    {.ops =
         "Abs Add ArgMax ArgMin Cast Ceil Concat Constant DepthToSpace Div Dropout Equal Exp Expand Flatten Floor "
         "Gather "
         "GatherElements GatherND Gemm Greater Identity If IsNaN LRN Less Log Loop MatMul Max Mean "
         "MeanVarianceNormalization Min Mul Neg NegativeLogLikelihoodLoss NonZero Pad Pow Reciprocal ReduceL1 ReduceL2 "
         "ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSumSquare Relu Reshape "
         "ScatterElements ScatterND Shape Sigmoid Sign Size Slice SoftmaxCrossEntropyLoss SpaceToDepth Sqrt Sub Sum "
         "Tanh "
         "Tile Transpose",
     .since = 13,
     .change = kTypes},
    {.ops = "Erf",
     .since = 13,
     .change = "Integer types are removed",
     .conditions = "Integers go through float, and truncate"},
    {.ops = "Add CumSum Div Identity Mul Relu Sub", .since = 14, .change = kTypes},
    {.ops = "Pow", .since = 15, .change = kTypes},
    {.ops = "GreaterOrEqual Identity If LeakyRelu LessOrEqual PRelu Scan Where", .since = 16, .change = kTypes},
    {.ops = "Constant Equal Identity If Loop Reshape Scan Shape Size", .since = 19, .change = kTypes},
    {.ops = "ConstantOfShape IsInf IsNaN ReduceMax ReduceMin", .since = 20, .change = kTypes},
    {.ops = "Cast CastLike Constant ConstantOfShape Flatten Identity If Loop Pad Reshape Scan Shape Size Squeeze "
            "Transpose "
            "Unsqueeze",
     .since = 21,
     .change = kTypes},
    {.ops = "QLinearMatMul", .since = 21, .change = kTypes},
    {.ops = "Acos Acosh Asin Asinh Atan Atanh Bernoulli Conv ConvTranspose Cos Cosh DeformConv Det Dropout Elu EyeLike "
            "GRU "
            "GlobalAveragePool GlobalLpPool GlobalMaxPool GridSample HardSigmoid HardSwish InstanceNormalization LSTM "
            "LpNormalization MaxRoiPool MaxUnpool Mish Multinomial NegativeLogLikelihoodLoss RNN RandomNormal "
            "RandomNormalLike RandomUniform RandomUniformLike RoiAlign Round Selu Sin Sinh Softplus Softsign Tan "
            "ThresholdedRelu",
     .since = 22,
     .change = kTypes},
    {.ops = "Cast CastLike Constant ConstantOfShape Flatten Identity If Loop Pad Reshape Scan Shape Size Squeeze "
            "Transpose "
            "Unsqueeze",
     .since = 23,
     .change = kTypes},
    {.ops = "Constant ConstantOfShape DequantizeLinear Flatten Identity If Loop Pad QuantizeLinear Reshape Scan Shape "
            "Size "
            "SplitToSequence Squeeze TopK Transpose Unsqueeze",
     .since = 24,
     .change = kTypes},
    {.ops =
         "Cast CastLike Constant ConstantOfShape DequantizeLinear Flatten Identity If Loop Pad QuantizeLinear Reshape "
         "Scan Shape Size Squeeze Transpose Unsqueeze",
     .since = 25,
     .change = kTypes},
};

}  // namespace

Rules NeutralRules() { return kRules; }

}  // namespace opshift
