load("//tools:rules.bzl", "opshift_library")

# Each file is one operator family, and a target of its own.
FAMILIES = [source[:-3] for source in glob(
    ["*.cc"],
    exclude = ["lowerings.cc"],
)]

opshift_library(
    name = "families",
    hdrs = [
        "families.h",
        "lowerings.h",
    ],
    deps = ["//converter/patterns"],
)

[opshift_library(
    name = family,
    srcs = [family + ".cc"],
    deps = [":families"] + (["//converter/lowerings/forest"] if family == "ml" else []),
) for family in FAMILIES]

opshift_library(
    name = "lowerings",
    srcs = ["lowerings.cc"],
    hdrs = ["lowerings.h"],
    visibility = ["//converter/rewrite:__pkg__"],
    deps = [":families"] + [":" + family for family in FAMILIES],
)
