load("//tools:rules.bzl", "opshift_test")

opshift_test(
    name = "reference_test",
    data = ["//docs:operators.md"],
    deps = [
        "//converter/reference:operators",
        "//converter/reference:page",
    ],
)
