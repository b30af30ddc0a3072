load("//tools:rules.bzl", "opshift_library")

package(default_visibility = [
    "//converter:__subpackages__",
    "//ir:__subpackages__",
    "//tests:__subpackages__",
])

opshift_library(
    name = "status_macros",
    hdrs = ["status_macros.h"],
    visibility = ["//:__subpackages__"],
    deps = ["@opshift_env//:abseil"],
)

opshift_library(
    name = "data_type",
    srcs = ["data_type.cc"],
    hdrs = ["data_type.h"],
    visibility = ["//:__subpackages__"],
)

opshift_library(
    name = "tensor",
    srcs = ["tensor.cc"],
    hdrs = ["tensor.h"],
    deps = [
        ":data_type",
        "@opshift_env//:onnx_proto",
    ],
)

opshift_library(
    name = "model",
    srcs = ["graph.cc"],
    hdrs = [
        "graph.h",
        "model.h",
    ],
    deps = [":tensor"],
)

opshift_library(
    name = "serde",
    srcs = [
        "from_proto.cc",
        "to_proto.cc",
    ],
    hdrs = ["serde.h"],
    deps = [":model"],
)

opshift_library(
    name = "visit",
    srcs = ["visit.cc"],
    hdrs = ["visit.h"],
    deps = [":model"],
)

opshift_library(
    name = "names",
    srcs = ["names.cc"],
    hdrs = ["names.h"],
    deps = [":visit"],
)
