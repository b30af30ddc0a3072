"""Fourier transforms and their windows."""

import numpy as np
from onnx import TensorProto

from tests.conformance.draft import Draft
from tests.conformance.recipes.registry import ROUNDED, recipe


@recipe("DFT", ROUNDED, 4)
def dft(d: Draft) -> None:
    parts, inverse = d.integer(1, 2), d.flag()
    x = d.data(d.values(d.dtype(), [*d.shape(2, 3, empty=False, longest=5), parts]))
    axis = d.maybe(d.signed(d.integer(1, x.rank - 2), x.rank))
    # onnxruntime's transform of a length that is no power of two has the accuracy of a float.
    d.precision = min(d.precision, 4)
    length = d.given(d.integer(2, 8), d.dtype(1)) if d.chance(0.4) else None
    onesided = d.flag() if (parts == 2) == bool(inverse) else d.maybe(0)
    if onesided and inverse:
        d.departure = "DFT does not know the one-sided inverse"
    d.emit(x, dft_length=length, axis=axis, inverse=inverse, onesided=onesided)


@recipe("STFT", ROUNDED, 2)
def stft(d: Draft) -> None:
    # onnxruntime strides through a complex signal twice as fast as it should, and reads past its window. Only a
    # first frame without a window is sound.
    frame, parts, index = d.integer(2, 8), d.pick(1, 1, 1, 2), d.dtype(1)
    batch, more = (d.integer(1, 2), d.integer(0, 8)) if parts == 1 else (1, 0)
    x = d.data(d.values(d.dtype(), [batch, frame + more, parts]))
    window = d.other(x.dtype, [frame]) if parts == 1 and d.chance() else None
    d.precision = min(d.precision, 4)
    length = d.given(frame, index) if window is None or d.chance() else None
    d.emit(x, d.given(d.integer(1, 4), index), window, length, onesided=d.flag() if parts == 1 else 0)


@recipe("BlackmanWindow HammingWindow HannWindow", ROUNDED, 0.5)
def window(d: Draft) -> None:
    d.precision = 4
    d.emit(
        d.given(d.integer(2, 9), d.dtype()),
        periodic=d.flag(),
        output_datatype=d.maybe(TensorProto.FLOAT, TensorProto.DOUBLE),
    )


@recipe("MelWeightMatrix", ROUNDED, 0.5)
def mel_weight_matrix(d: Draft) -> None:
    sizes = (d.given(value) for value in (d.integer(2, 8), d.pick(16, 32, 50), 8192))
    d.emit(*sizes, d.given(d.pick(0, 100), np.float32), d.given(d.pick(3000, 4000), np.float32))
