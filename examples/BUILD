load("//tools:rules.bzl", "opshift_binary", "python_binary")

package(default_visibility = ["//visibility:public"])

exports_files([
    "make_model.py",
    "model.onnx",
    "model.onnx.data",
])

filegroup(
    name = "model",
    srcs = [
        "model.onnx",
        "model.onnx.data",
    ],
)

python_binary(
    name = "make_model",
    main = "make_model.py",
)

opshift_binary(
    name = "convert_example",
    srcs = ["convert_example.cc"],
    deps = ["//converter:opshift"],
)
