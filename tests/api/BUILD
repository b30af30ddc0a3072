load("//tools:rules.bzl", "opshift_test", "python_test")

opshift_test(
    name = "api_test",
    data = ["//examples:model"],
    deps = [
        "//converter:opshift",
        "@opshift_env//:onnx",
    ],
)

python_test(
    name = "examples_test",
    data = [
        "//examples:convert_example",
        "//examples:make_model.py",
        "//examples:model",
        "//tests/io:support",
    ],
)
