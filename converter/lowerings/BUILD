load("//tools:rules.bzl", "opshift_library")

opshift_library(
    name = "lowerings",
    srcs = ["lowerings.cc"],
    hdrs = ["lowerings.h"],
    visibility = ["//converter/rewrite:__pkg__"],
    deps = ["//converter/rewrite:builder"],
)
