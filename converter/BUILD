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
