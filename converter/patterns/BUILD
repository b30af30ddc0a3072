load("//tools:rules.bzl", "opshift_library")

# Rewrites that both adapters and lowerings use. Each is a target of its own.
PATTERNS = [source[:-3] for source in glob(["*.cc"])]

[opshift_library(
    name = pattern,
    srcs = [pattern + ".cc"],
    hdrs = [pattern + ".h"],
    deps = ["//converter/rewrite:builder"],
) for pattern in PATTERNS]

opshift_library(
    name = "patterns",
    visibility = [
        "//converter/adapters:__pkg__",
        "//converter/lowerings:__pkg__",
    ],
    deps = [":" + pattern for pattern in PATTERNS],
)
