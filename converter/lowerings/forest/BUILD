load("//tools:rules.bzl", "opshift_library")

opshift_library(
    name = "forest",
    srcs = [
        "read.cc",
        "write.cc",
    ],
    hdrs = ["forest.h"],
    visibility = ["//converter/lowerings:__pkg__"],
    deps = ["//converter/rewrite:builder"],
)
