load("//tools:rules.bzl", "opshift_test", "python_test")

python_test(
    name = "check_test",
    data = ["//tests/io:support"],
)

opshift_test(
    name = "findings_test",
    deps = [
        "//converter/check",
        "//ir:serde",
        "@opshift_env//:onnx",
    ],
)
