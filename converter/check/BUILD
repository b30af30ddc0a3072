load("//tools:rules.bzl", "opshift_library")

opshift_library(
    name = "check",
    srcs = [
        "aftermath.cc",
        "aftermath.h",
        "check.cc",
        "inference.cc",
        "inference.h",
        "scope.cc",
        "scope.h",
        "structure.cc",
        "structure.h",
        "tensors.cc",
        "tensors.h",
        "view.cc",
        "view.h",
    ],
    hdrs = [
        "check.h",
        "fault.h",
    ],
    implementation_deps = [
        "//converter/analysis:inference_guards",
        "//converter/rewrite:call_graph",
        "//ir:names",
        "//ir/io:needed_values",
        "@opshift_env//:onnx",
    ],
    visibility = [
        "//converter:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//converter:options",
        "//ir/io:source",
    ],
)
