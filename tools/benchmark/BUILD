load("//tools:rules.bzl", "opshift_binary", "python_binary")

package(default_visibility = ["//tests:__subpackages__"])

python_binary(
    name = "benchmark",
    data = [
        "measure.py",
        "models.py",
        "peers.py",
        "plot.py",
        "workloads.py",
        "//tools:opshift",
    ],
    main = "main.py",
)

opshift_binary(
    name = "stages",
    srcs = ["stages.cc"],
    deps = [
        "//converter:opshift",
        "@opshift_env//:benchmark",
    ],
)
