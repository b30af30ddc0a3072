load(":rules.bzl", "rewrite_test")

filegroup(
    name = "support",
    srcs = [
        "cases.py",
        "models.py",
        "rewrite.py",
        "runtime.py",
        "text_rules.py",
        "//tools/python",
    ],
    visibility = ["//tests:__subpackages__"],
)

rewrite_test(name = "support_test")

rewrite_test(name = "cases_test")
