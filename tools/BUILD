load(":rules.bzl", "opshift_binary")

package(default_visibility = ["//visibility:public"])

exports_files(["run_python.sh"])

opshift_binary(
    name = "opshift",
    srcs = ["//tools/cli:opshift_main.cc"],
    deps = ["//tools/cli:run"],
)

opshift_binary(
    name = "convert",
    srcs = ["//tools/cli:convert_main.cc"],
    deps = ["//tools/cli:run"],
)
