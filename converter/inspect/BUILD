load("//tools:rules.bzl", "opshift_library")

package(default_visibility = ["//tools:__subpackages__"])

opshift_library(
    name = "inspection",
    hdrs = ["inspection.h"],
)

opshift_library(
    name = "targets",
    srcs = ["targets.cc"],
    hdrs = ["targets.h"],
    implementation_deps = [
        "//converter:report",
        "//converter/rewrite:driver",
        "@opshift_env//:onnx",
    ],
    visibility = ["//visibility:private"],
    deps = [
        ":inspection",
        "//converter:options",
        "//ir/io:source",
    ],
)

opshift_library(
    name = "inspect",
    srcs = ["inspect.cc"],
    hdrs = ["inspect.h"],
    implementation_deps = [
        ":targets",
        "//ir:visit",
        "//ir/io:source",
    ],
    deps = [
        ":inspection",
        "//converter:options",
        "@opshift_env//:abseil",
    ],
)
