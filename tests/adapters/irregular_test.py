"""The experimental operators of the first opsets, MeanVarianceNormalization, and Range on lists."""

import pytest

from tests.support.cases import Close, Exact, Malformed

IMAGE = "float[2,3,4,5] x"


def standardized(x, axes):
    return (x - x.mean(axes, keepdims=True)) / x.std(axes, keepdims=True)


RANGE = "int64 a, int64[1] b, int64[1] c = {2} => int64[?] y", "y = Range(a, b, c)"

CASES = [
    Exact("Range_gets_scalars", 18, 15, *RANGE, "Reshape Range", consts={2: 2}, feed={"a": 1, "b": [8]}),
    *(Exact("Range_keeps_its_lists", *opsets, *RANGE, "Range", consts={2: [2]}, feed={"a": 1, "b": [8]})
      for opsets in ((18, 16), (11, 13))),
    Close("Affine", 8, 10, IMAGE, "y = Affine<alpha = 2.0, beta = -1.0>(x)", "Mul Add"),
    Close("Affine_defaults", 8, 10, IMAGE, "y = Affine(x)", "Mul Add"),
    Close("Scale", 8, 10, IMAGE, "y = Scale<scale = 3.0>(x)", "Mul"),
    Close("ScaledTanh", 8, 13, IMAGE, "y = ScaledTanh<alpha = 2.0, beta = 0.5>(x)", "Mul Tanh Mul"),
    Close("ParametricSoftplus", 8, 13, IMAGE, "y = ParametricSoftplus<alpha = 2.0, beta = 0.5>(x)", "Mul Softplus Mul"),
    Exact("ThresholdedRelu", 8, 10, IMAGE, "y = ThresholdedRelu<alpha = 0.5>(x)", "ThresholdedRelu",
          attrs={"alpha": 0.5}),
    Exact("DynamicSlice", 9, 10, f"{IMAGE}, int64[1] s, int64[1] e, int64[1] a = {{2}}", "y = DynamicSlice(x, s, e, a)",
          "Slice", feed={"s": [1], "e": [-1]}),
    Close("ImageScaler", 8, 10, IMAGE, "y = ImageScaler<scale = 2.0, bias = [1.0, 2.0, 3.0]>(x)", "Mul Add"),
    Close("ImageScaler_without_bias", 8, 10, IMAGE, "y = ImageScaler<scale = 2.0>(x)", "Mul", want=lambda x: 2 * x),
    Exact("Crop_by_borders", 8, 10, IMAGE, "y = Crop<border = [2, 1, 1, 0]>(x)", "Slice Slice"),
    Exact("Crop_by_size", 8, 10, IMAGE, "y = Crop<border = [2, 1, 0, 0], scale = [2, 3]>(x)", "Slice Slice"),
    Malformed("Crop_without_borders", 8, 10, IMAGE, "y = Crop(x)", "do not agree"),
    Exact("experiment_stays_where_runtimes_have_it", 8, 9, IMAGE, "y = Affine<alpha = 2.0>(x)", "Affine",
          warns="passed through"),
    *(Close(f"experimental_normalization_across_{across}_variance_{variance}", 8, 13, IMAGE,
            f"y = MeanVarianceNormalization<across_channels = {across}, normalize_variance = {variance}>(x)",
            "MeanVarianceNormalization" if variance else "ReduceMean Sub")
      for across in (0, 1) for variance in (0, 1)),
    Close("default_axes_are_written_out", 9, 13, IMAGE, "y = MeanVarianceNormalization(x)", "MeanVarianceNormalization",
          attrs={"axes": [0, 2, 3]}, want=lambda x: standardized(x, (0, 2, 3))),
    Close("negative_axes_count_from_the_front", 13, 10, IMAGE, "y = MeanVarianceNormalization<axes = [-3]>(x)",
          "MeanVarianceNormalization", attrs={"axes": [1]}, want=lambda x: standardized(x, 1)),
    Close("given_axes_stay", 9, 13, IMAGE, "y = MeanVarianceNormalization<axes = [1]>(x)", "MeanVarianceNormalization",
          attrs={"axes": [1]}),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    case.check()
