load("//tools:rules.bzl", "opshift_library")

package(default_visibility = [
    "//converter:__subpackages__",
    "//tests:__subpackages__",
])

opshift_library(
    name = "literal",
    srcs = [
        "element_math.cc",
        "literal.cc",
    ],
    hdrs = [
        "element_math.h",
        "literal.h",
    ],
    deps = ["//ir:tensor"],
)

opshift_library(
    name = "facts",
    srcs = ["facts.cc"],
    hdrs = ["facts.h"],
    deps = [":literal"],
)

opshift_library(
    name = "inference_guards",
    srcs = ["inference_guards.cc"],
    hdrs = ["inference_guards.h"],
    implementation_deps = [":literal"],
    deps = ["@opshift_env//:onnx"],
)

opshift_library(
    name = "schemas",
    srcs = ["schemas.cc"],
    hdrs = ["schemas.h"],
    implementation_deps = [":inference_guards"],
    deps = [":facts"],
)

opshift_library(
    name = "analysis",
    srcs = [
        "analysis.cc",
        "folding.cc",
        "folding.h",
        "inference.cc",
        "shape_rules.cc",
        "shape_rules.h",
    ],
    hdrs = ["analysis.h"],
    implementation_deps = [
        "//ir:serde",
        "@opshift_env//:onnx",
    ],
    deps = [
        ":schemas",
        "//ir:model",
    ],
)
