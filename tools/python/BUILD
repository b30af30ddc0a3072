load("//tools:rules.bzl", "opshift_binary")

opshift_binary(
    name = "opshift/_core.so",
    srcs = ["core.cc"],
    # The bindings are bulky, and each runs once per call.
    copts = [
        "-O1",
        "-fvisibility=hidden",
    ],
    linkshared = True,
    deps = [
        "//converter:pipeline",
        "//converter/inspect",
        "//ir:status_macros",
        "//tools/format:json",
        "//tools/format:sizes",
        "//tools/verify",
        "@opshift_env//:nanobind",
    ],
)

# The importable package, in this folder of the runfiles.
filegroup(
    name = "python",
    srcs = glob(["opshift/*.py"]) + [":opshift/_core.so"],
    visibility = ["//tests:__subpackages__"],
)
