load("//tools:rules.bzl", "opshift_binary")

opshift_binary(
    name = "libopshift.so",
    srcs = ["public_functions.cc"],
    linkopts = ["-Wl,-soname,libopshift.so"],
    linkshared = True,
    deps = [
        "//converter:opshift",
    ],
)
