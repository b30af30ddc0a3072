load("//tools:rules.bzl", "opshift_library")

package(default_visibility = [
    "//converter:__subpackages__",
    "//tests:__subpackages__",
])

opshift_library(
    name = "options",
    hdrs = ["options.h"],
)

opshift_library(
    name = "report",
    srcs = ["refusal.cc"],
    hdrs = [
        "refusal.h",
        "report.h",
    ],
    deps = ["@opshift_env//:abseil"],
)

# The library.
opshift_library(
    name = "opshift",
    hdrs = [
        "opshift.h",
        "options.h",
        "report.h",
    ],
    implementation_deps = [":pipeline"],
    visibility = ["//visibility:public"],
    deps = ["@opshift_env//:onnx_proto"],
)

# The same with its internal entry points.
opshift_library(
    name = "pipeline",
    srcs = [
        "opshift.cc",
        "pipeline.cc",
        "steps.cc",
        "steps.h",
    ],
    hdrs = [
        "model_state.h",
        "opshift.h",
        "pipeline.h",
    ],
    implementation_deps = [
        "//converter/check",
        "//converter/rewrite:driver",
        "//ir/io:checksum",
        "//ir/io:output",
    ],
    visibility = [
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        ":options",
        ":report",
        "//ir/io:source",
    ],
)
