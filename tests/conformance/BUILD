load("//tests/support:rules.bzl", "rewrite_test")
load("//tools:rules.bzl", "python_binary")

filegroup(
    name = "modules",
    srcs = glob(
        ["**/*.py"],
        exclude = ["*_test.py"],
    ) + ["//tests/support"],
)

[python_binary(
    name = command,
    data = [":modules"],
    main = command + ".py",
) for command in [
    "fuzz",
    "old_runtime",
    "standard_models",
]]

[rewrite_test(
    name = source[:-3],
    data = [":modules"],
) for source in glob(["*_test.py"])]
