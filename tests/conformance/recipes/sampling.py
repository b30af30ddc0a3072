"""Operators that sample images."""

from typing import Any

import numpy as np

from tests.conformance.draft import FLOATS, Draft
from tests.conformance.recipes.registry import EXACT, ROUNDED, recipe


@recipe("Upsample", ROUNDED, 2)
def upsample(d: Draft) -> None:
    mode = d.maybe("nearest", "linear")
    x = d.data(d.values(d.dtype(among=FLOATS if mode == "linear" else None), d.integers(2, 1, 2) + d.integers(2, 1, 5)))
    d.emit(x, scales=np.array([1, 1, *(d.pick(1, 1.2, 1.5, 2, 2, 2.6, 3) for _ in range(2))], np.float32), mode=mode)


def _resize_options(d: Draft, mode: str | None) -> dict[str, Any]:
    transforms = ["half_pixel", "asymmetric", "asymmetric", "pytorch_half_pixel", "align_corners", "tf_crop_and_resize"]
    transforms += ["tf_half_pixel_for_nn"] * (2 * (d.opset < 13 and mode in (None, "nearest")))
    transforms += ["half_pixel_symmetric"] * (2 * (d.opset >= 19))
    return {
        "coordinate_transformation_mode": d.pick(None, *transforms) if d.opset >= 11 else None,
        "nearest_mode": d.maybe("round_prefer_floor", "round_prefer_ceil", "floor", "floor", "ceil"),
        "cubic_coeff_a": d.maybe(-0.5) if mode == "cubic" else None,
        "exclude_outside": d.flag() if mode == "cubic" else None,
        "antialias": d.pick(None, None, 0, 1) if mode in ("linear", "cubic") else d.maybe(0),
    }


@recipe("Resize", ROUNDED, 12)
def resize(d: Draft) -> None:
    mode = d.pick(None, "nearest", "linear", "linear", *["cubic"] * (d.opset >= 11))
    nearest = mode in (None, "nearest")
    shape = d.integers(d.pick(0, 2, 2), 1, 2) + d.integers(d.pick(1, 2, 2, 3) if nearest else 2, 1, 6)
    x = d.data(d.values(d.dtype(among=None if nearest else FLOATS), shape))
    named, image = _resize_options(d, mode), range(max(x.rank - 2, 0), x.rank)
    axes = d.rng.sample(image, d.integer(1, len(image))) if d.has("axes") and d.chance() else None
    listed = axes or range(x.rank)
    if d.opset >= 11 and d.chance(0.4):
        named["sizes"] = [d.pick(d.integer(1, 9), 2 * shape[axis]) if axis in image else shape[axis] for axis in listed]
        named["keep_aspect_ratio_policy"] = d.maybe("stretch", "not_larger", "not_smaller") if axes else None
    else:
        scales = [d.pick(0.5, 0.6, 0.75, 1, 1.2, 1.5, 2, 2, 3) if axis in image else 1 for axis in listed]
        named["scales"] = np.array(
            [s if s * shape[axis] >= 1 else 2 for s, axis in zip(scales, listed, strict=True)], np.float32
        )
    kept = (
        s != 1 and int(s * shape[axis]) == shape[axis] for s, axis in zip(named.get("scales", []), listed, strict=False)
    )
    if named["antialias"] and d.has("antialias") and (any(kept) or named.get("keep_aspect_ratio_policy")):
        d.departure = "Resize with antialias skips an axis that keeps its length, whatever its scale"
    if named["coordinate_transformation_mode"] == "tf_crop_and_resize":
        starts, ends = (
            [d.pick(*options) if axis in image else options[0] for axis in listed]
            for options in ((0, 0.25, -0.25), (1, 0.75, 1.25))
        )
        named |= {"roi": np.array(starts + ends, np.float32), "extrapolation_value": d.maybe(7.0)}
    if 11 <= d.opset < 13:
        named = {"roi": np.zeros(0, np.float32), "scales": np.zeros(0, np.float32)} | named
    d.precision = min(d.precision, 4)
    if axes and "sizes" not in named:  # With sizes, a negative axis crashes onnxruntime.
        axes = [d.signed(axis, x.rank) for axis in axes]
    d.emit(x, mode=mode, axes=axes, **named)


@recipe("GridSample", ROUNDED, 4)
def grid_sample(d: Draft) -> None:
    rank, dtype = 3 if d.opset >= 20 and d.chance(0.15) else 2, d.dtype(among=FLOATS)
    x = d.data(d.values(dtype, d.integers(2, 1, 2) + d.integers(rank, 1, 5)))
    grid = d.uniform(-(reach := d.pick(1, 1.5, 4)), reach, [x.shape[0], *d.integers(rank, 1, 3), rank], dtype)
    mode = d.maybe("nearest", *(("linear", "cubic") if d.opset >= 20 else ("bilinear", "bicubic")))
    d.emit(x, d.weight(grid), mode=mode, padding_mode=d.maybe("zeros", "border", "reflection"), align_corners=d.flag())


@recipe("AffineGrid", ROUNDED)
def affine_grid(d: Draft) -> None:
    rank, batch = d.pick(2, 2, 3), d.integer(1, 2)
    d.precision = 4
    theta = d.data(d.values(d.dtype(), [batch, rank, rank + 1]))
    # For float16 onnxruntime runs the standard's body, which divides by zero on a single pixel.
    d.emit(theta, size=[batch, 2, *d.integers(rank, 1 + (theta.dtype == np.float16), 4)], align_corners=d.flag())


def _boxes(d: Draft, count: int) -> np.ndarray:
    corners = d.uniform(0, 3, [count, 2])
    return np.concatenate([corners, corners + d.uniform(d.pick(0, 2), 4, [count, 2])], 1)


@recipe("RoiAlign", ROUNDED, 3)
def roi_align(d: Draft) -> None:
    x, count = d.data(d.values(d.dtype(), [2, 2, 6, 7])), d.integer(1, 3)
    d.precision = min(d.precision, 4)
    d.emit(
        x,
        d.weight(_boxes(d, count).astype(x.dtype)),
        d.weight(d.indices(2, [count], negative=False)),
        coordinate_transformation_mode=d.maybe("half_pixel", "output_half_pixel"),
        mode=d.maybe("avg", "max"),
        output_height=d.maybe(2),
        output_width=d.maybe(3),
        sampling_ratio=d.maybe(0, 2),
        spatial_scale=d.maybe(0.5, 1.0),
    )


@recipe("MaxRoiPool", EXACT, 0.1)
def max_roi_pool(d: Draft) -> None:
    d.emit(d.other(np.float32, [1, 2, 6, 7]), d.weight(np.pad(_boxes(d, 2), [(0, 0), (1, 0)])), pooled_shape=[2, 2])


@recipe("NonMaxSuppression", EXACT, 0.3)
def non_max_suppression(d: Draft) -> None:
    limits = d.given([3]), d.given([0.3], np.float32)
    d.emit(d.weight(_boxes(d, 5)[None]), d.weight(d.uniform(0, 1, [1, 2, 5])), *limits, center_point_box=d.flag())
