load("//tools:rules.bzl", "opshift_binary", "python_binary", "python_test")

filegroup(
    name = "support",
    srcs = ["support.py"],
    data = ["//tools:opshift"],
)

python_test(
    name = "cli_test",
    data = [
        ":support",
        "//:pyproject.toml",
        "//tools:convert",
    ],
)

python_test(
    name = "inspect_test",
    data = [":support"],
)

python_test(
    name = "verify_test",
    data = [":support"],
)

python_test(
    name = "python_test",
    data = [
        ":support",
        "//tools/python",
    ],
)

python_test(
    name = "benchmark_test",
    data = [
        "//tools/benchmark",
        "//tools/benchmark:stages",
    ],
)

python_binary(
    name = "packages",
    data = [
        "markdown.py",
        "//tools:opshift",
    ],
    main = "packages.py",
)

genrule(
    name = "docs_example_source",
    srcs = [
        "markdown.py",
        "//docs:cpp-api.md",
    ],
    outs = ["docs_example.cc"],
    cmd = "$(location @opshift_env//:python.sh) $(SRCS) cpp > $@",
    tools = ["@opshift_env//:python.sh"],
)

opshift_binary(
    name = "docs_example",
    srcs = ["docs_example.cc"],
    deps = ["//converter:opshift"],
)

python_test(
    name = "docs_test",
    data = [
        "markdown.py",
        ":docs_example",
        ":support",
        "//:README.md",
        "//docs:command-line.md",
        "//docs:python.md",
        "//examples:model",
        "//tools:convert",
        "//tools/python",
    ],
)

python_test(
    name = "architecture_test",
    data = [
        "markdown.py",
        "//converter/adapters:broadcast.cc",
        "//docs:architecture.md",
        "//tests/support",
    ],
)
