load("//tools:rules.bzl", "opshift_library")

package(default_visibility = ["//tools:__subpackages__"])

opshift_library(
    name = "failure",
    hdrs = ["failure.h"],
    deps = ["@opshift_env//:abseil"],
)

opshift_library(
    name = "sizes",
    srcs = ["sizes.cc"],
    hdrs = ["sizes.h"],
    deps = ["@opshift_env//:abseil"],
)

opshift_library(
    name = "text",
    srcs = ["text.cc"],
    hdrs = ["text.h"],
    deps = [
        ":sizes",
        "//converter:opshift",
        "//converter/inspect:inspection",
        "//tools/verify:verification",
    ],
)

opshift_library(
    name = "json",
    srcs = ["json.cc"],
    hdrs = ["json.h"],
    implementation_deps = [
        ":failure",
        ":text",
        "@opshift_env//:json",
    ],
    deps = [
        "//converter:opshift",
        "//converter/inspect:inspection",
        "//tools/verify:verification",
    ],
)
