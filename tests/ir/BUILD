load("//tools:rules.bzl", "opshift_test")

opshift_test(
    name = "graph_test",
    deps = [
        "//ir:names",
        "//ir:serde",
        "@opshift_env//:onnx",
    ],
)

opshift_test(
    name = "serde_test",
    deps = [
        "//ir:serde",
        "//ir:visit",
    ],
)
