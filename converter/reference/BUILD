load("//tools:rules.bzl", "opshift_binary", "opshift_library")

package(default_visibility = ["//tests:__subpackages__"])

opshift_library(
    name = "operators",
    srcs = ["operators.cc"],
    hdrs = ["operators.h"],
    implementation_deps = [
        "//converter/rewrite:expansion",
        "@opshift_env//:onnx",
    ],
    deps = [
        "//converter/analysis:schemas",
        "//converter/rewrite:catalog",
    ],
)

opshift_library(
    name = "page",
    srcs = ["page.cc"],
    hdrs = ["page.h"],
    implementation_deps = [":operators"],
)

opshift_binary(
    name = "update_docs",
    srcs = ["update_docs.cc"],
    deps = [":page"],
)
