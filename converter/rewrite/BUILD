load("//tools:rules.bzl", "opshift_library")

package(default_visibility = [
    "//converter:__subpackages__",
    "//tests:__subpackages__",
])

opshift_library(
    name = "rule",
    hdrs = ["rule.h"],
    deps = ["@opshift_env//:abseil"],
)

opshift_library(
    name = "builder",
    srcs = [
        "builder.cc",
        "builder_read.cc",
        "idioms.cc",
    ],
    hdrs = [
        "builder.h",
        "host.h",
        "idioms.h",
    ],
    deps = [
        ":rule",
        "//converter/analysis",
        "//ir:names",
        "//ir:serde",
        "//ir:status_macros",
    ],
)

opshift_library(
    name = "expansion",
    srcs = ["expansion.cc"],
    hdrs = ["expansion.h"],
    implementation_deps = ["@opshift_env//:onnx"],
    deps = [":builder"],
)

opshift_library(
    name = "catalog",
    srcs = ["catalog.cc"],
    hdrs = ["catalog.h"],
    deps = [
        "//converter/adapters",
        "//converter/lowerings",
    ],
)

opshift_library(
    name = "stepper",
    srcs = [
        "legality.cc",
        "stepper.cc",
    ],
    hdrs = [
        "legality.h",
        "stepper.h",
    ],
    deps = [
        ":catalog",
        ":expansion",
    ],
)

opshift_library(
    name = "call_graph",
    srcs = ["call_graph.cc"],
    hdrs = ["call_graph.h"],
    deps = [
        "//converter/analysis:schemas",
        "//ir:visit",
    ],
)

opshift_library(
    name = "false_shapes",
    srcs = ["false_shapes.cc"],
    hdrs = ["false_shapes.h"],
    deps = [
        "//converter/analysis",
        "//ir:visit",
    ],
)

opshift_library(
    name = "conversion",
    srcs = [
        "calls.cc",
        "conversion.cc",
        "sweep.cc",
        "sweep.h",
    ],
    hdrs = ["conversion.h"],
    deps = [
        ":call_graph",
        ":false_shapes",
        ":stepper",
        "//converter:options",
        "//converter:report",
    ],
)

opshift_library(
    name = "driver",
    srcs = [
        "driver.cc",
        "ir_version.cc",
        "ir_version.h",
        "ordering.cc",
        "ordering.h",
    ],
    hdrs = ["driver.h"],
    implementation_deps = [":conversion"],
    deps = [
        ":false_shapes",
        "//converter:options",
        "//converter:report",
        "//ir:model",
    ],
)
