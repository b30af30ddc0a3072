load("//tools:rules.bzl", "opshift_library")

exports_files(
    [
        "convert_main.cc",
        "opshift_main.cc",
    ],
    visibility = ["//tools:__pkg__"],
)

opshift_library(
    name = "arguments",
    srcs = ["arguments.cc"],
    hdrs = ["arguments.h"],
    # CLI11 is large and runs once.
    copts = ["-O1"],
    implementation_deps = [
        "//tools/format:sizes",
        "@opshift_env//:cli11",
    ],
    deps = [
        "//converter:opshift",
        "//tools/verify:verification",
    ],
)

opshift_library(
    name = "progress",
    srcs = ["progress.cc"],
    hdrs = ["progress.h"],
    implementation_deps = ["//tools/format:sizes"],
)

opshift_library(
    name = "signals",
    srcs = ["signals.cc"],
    hdrs = ["signals.h"],
)

opshift_library(
    name = "run",
    srcs = ["run.cc"],
    hdrs = ["run.h"],
    implementation_deps = [
        ":arguments",
        ":progress",
        ":signals",
        "//converter:pipeline",
        "//converter/inspect",
        "//tools/format:failure",
        "//tools/format:json",
        "//tools/format:text",
        "//tools/verify",
    ],
    visibility = ["//tools:__pkg__"],
)
