load("//tools:rules.bzl", "opshift_library")

# Each file is one operator family, and a target of its own.
FAMILIES = [source[:-3] for source in glob(
    ["*.cc"],
    exclude = ["adapters.cc"],
)]

opshift_library(
    name = "families",
    hdrs = [
        "adapters.h",
        "families.h",
    ],
    deps = ["//converter/patterns"],
)

[opshift_library(
    name = family,
    srcs = [family + ".cc"],
    deps = [":families"],
) for family in FAMILIES]

opshift_library(
    name = "adapters",
    srcs = ["adapters.cc"],
    hdrs = ["adapters.h"],
    visibility = ["//converter/rewrite:__pkg__"],
    deps = [":families"] + [":" + family for family in FAMILIES],
)

# The manual quotes it.
exports_files(["broadcast.cc"])
