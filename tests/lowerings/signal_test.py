"""DFT, STFT and MelWeightMatrix, against numpy."""

import numpy as np
import pytest

from tests.support.cases import Close, Malformed, Refused
from tests.support.rewrite import convert

PRODUCT = "Reshape MatMul Reshape"
FRAMES = "Transpose Conv Transpose Reshape"
WINDOW = [0.5, 1, 0.75, 0.25]
MEL = "y = MelWeightMatrix(bands, n, rate, low, high)"


def joined(x):
    return np.complex128(x[..., 0]) + (1j * x[..., 1] if x.shape[-1] == 2 else 0)


def parted(x):
    return np.stack([x.real, x.imag], -1)


def stft(signal, window, step, bins):
    frames = np.lib.stride_tricks.sliding_window_view(signal, len(window), 1)[:, ::step]
    return parted(np.fft.fft(frames * window)[..., :bins])


def mel(bands=4, length=32, low=20, high=3800):
    inputs = f"int64 bands = {{{bands}}}, int64 n = {{{length}}}, int64 rate = {{8000}}"
    return f"{inputs}, float low = {{{low}}}, float high = {{{high}}} => float[?,?] y"


CASES = [
    *(Close(f"DFT_of_{parts}_parts", 17, 13, f"float[N,6,{parts}] x", "y = DFT(x)", PRODUCT,
            want=lambda x: parted(np.fft.fft(joined(x))))
      for parts in (1, 2)),
    Close("inverse", 20, 7, "float[N,5,2] x", "y = DFT<inverse = 1>(x)", PRODUCT,
          want=lambda x: parted(np.fft.ifft(joined(x)))),
    Close("one_sided", 17, 13, "float[N,7,1] x", "y = DFT<onesided = 1>(x)", PRODUCT,
          want=lambda x: parted(np.fft.rfft(x[..., 0]))),
    Close("inverse_of_one_side", 20, 13, "float[N,4,2] x", "y = DFT<onesided = 1, inverse = 1>(x)", PRODUCT,
          want=lambda x: np.fft.irfft(joined(x))[..., None]),
    Close("inverse_of_one_side_to_an_odd_length", 20, 13, "float[N,4,2] x, int64 n = {7}",
          "y = DFT<onesided = 1, inverse = 1>(x, n)", PRODUCT, want=lambda x: np.fft.irfft(joined(x), 7)[..., None]),
    *(Close(f"length_{n}_of_6", 17, 13, f"float[2,6,2] x, int64 n = {{{n}}}", "y = DFT(x, n)", f"... {PRODUCT}",
            want=lambda x, n=n: parted(np.fft.fft(joined(x), n)))
      for n in (4, 9)),
    Close("inner_axis_in_double", 17, 13, "double[2,4,N,2] x", "y = DFT(x)", f"Transpose {PRODUCT} Transpose",
          want=lambda x: parted(np.fft.fft(joined(x), axis=1))),
    Close("float16", 17, 13, "float16[2,6,1] x", "y = DFT(x)", f"Cast {PRODUCT} Cast",
          want=lambda x: parted(np.fft.fft(joined(x)))),
    Refused("DFT_of_a_dynamic_axis", 17, 13, "float[2,N,1] x", "y = DFT(x)", "length of an input's axis 1"),
    Refused("DFT_of_run_time_parts", 17, 13, "float[2,4,P] x", "y = DFT(x)", "length of an input's axis -1"),
    Refused("DFT_of_run_time_length", 17, 13, "float[2,4,1] x, int64 n", "y = DFT(x, n)", "dft_length is only known"),
    Refused("DFT_of_unknown_rank", 17, 13, "float[2,4,1] x", "y = DFT(x)", "rank", unranked="x"),
    Refused("DFT_of_unknown_type", 17, 13, "float[2,4,1] x", "y = DFT(x)", "element type", untyped="x"),
    Refused("long_DFT", 17, 13, "float[2,4096,1] x", "y = DFT(x)", "too long"),
    Malformed("DFT_of_three_parts", 17, 13, "float[2,4,3] x", "y = DFT(x)", "last axis is out of range"),
    Malformed("DFT_along_its_parts", 17, 13, "float[2,4,2] x", "y = DFT<axis = 2>(x)", "real and imaginary"),
    Close("STFT_with_a_constant_window", 17, 7,
          "float[N,L,1] x, int64 s = {3}, float[4] w = {0.5, 1, 0.75, 0.25} => float[?,?,?,?] y", "y = STFT(x, s, w)",
          FRAMES, dims=[{"L": 4}, {"L": 12}], want=lambda x: stft(joined(x), WINDOW, 3, 3)),
    Close("complex_STFT_with_a_run_time_window", 17, 13, "float[2,9,2] x, int64 s = {2}, float[4] w",
          "y = STFT<onesided = 0>(x, s, w)", f"Mul {FRAMES}", want=lambda x, w: stft(joined(x), w, 2, 4)),
    Close("STFT_without_a_window", 17, 13, "float[2,9,1] x, int64 s = {2}, int64 n = {5}", "y = STFT(x, s, , n)",
          FRAMES, want=lambda x: stft(joined(x), np.ones(5), 2, 3)),
    Close("STFT_of_a_signal_of_rank_2", 17, 13, "float[2,9] x, int64 s = {2}, int64 n = {4} => float[?,?,?,?] y",
          "y = STFT(x, s, , n)", f"Unsqueeze {FRAMES}", want=lambda x: stft(x, np.ones(4), 2, 3)),
    Close("STFT_of_doubles_needs_no_Conv", 17, 13, "double[2,9,2] x, int64 s = {2}, double[4] w",
          "y = STFT<onesided = 0>(x, s, w)", "Mul Gather ... MatMul Reshape",
          want=lambda x, w: stft(joined(x), w, 2, 4)),
    Malformed("STFT_with_step_0", 17, 13, "float[2,9,1] x, int64 s = {0}, float[4] w", "y = STFT(x, s, w)",
              "step is not positive"),
    Refused("STFT_with_a_run_time_step", 17, 13, "float[2,9,1] x, int64 s, float[4] w", "y = STFT(x, s, w)",
            "frame_step is only known"),
    Refused("STFT_with_a_run_time_frame", 17, 13, "float[2,9,1] x, int64 s = {2}, int64 n", "y = STFT(x, s, , n)",
            "frame_length is only known"),
    Refused("STFT_with_a_dynamic_window", 17, 13, "float[2,9,1] x, int64 s = {2}, float[W] w", "y = STFT(x, s, w)",
            "length of an input's axis 0"),
    Refused("long_STFT", 17, 13, "float[2,L,1] x, int64 s = {2}, float[8192] w", "y = STFT(x, s, w)", "too long"),
    *(Close(f"mel_{bands}_bands_of_{length}", 17, 13, mel(bands, length), MEL, "")
      for bands, length in ((4, 32), (8, 16), (40, 401))),
    Refused("mel_of_run_time_bands", 17, 13, mel().replace(" = {4}", ""), MEL, "num_mel_bins is only known"),
    Refused("huge_mel", 17, 13, mel(4000, 4000), MEL, "too large"),
    Malformed("mel_with_crossed_edges", 17, 13, mel(low=3900), MEL, "band is out of range"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=str)
def test_lowering(case):
    case.check()


def test_the_outer_bins_of_a_real_signal_are_exactly_real():
    result = convert("g (double[1,20,1] x) => (double[1,11,2] y) { y = DFT<onesided = 1>(x) }", 17, 13)
    assert result.run()[0][0, [0, 10], 1].tolist() == [0, 0]
