load("//tools:rules.bzl", "opshift_test", "opshift_test_library", "python_binary", "python_test")

filegroup(
    name = "support",
    srcs = ["support.py"],
    data = ["//tools:opshift"],
    visibility = ["//tests:__subpackages__"],
)

[python_test(
    name = name,
    data = [":support"],
) for name in [
    "bad_input_test",
    "large_test",
    "layouts_test",
    "safety_test",
    "storage_test",
    "text_test",
]]

opshift_test_library(
    name = "watched_files",
    srcs = ["watched_files.cc"],
    hdrs = ["watched_files.h"],
    deps = ["//ir/io:file_system"],
)

opshift_test(
    name = "faults_test",
    size = "medium",
    linkopts = ["-Wl,--wrap=pread,--wrap=pwrite"],
    deps = [
        ":watched_files",
        "//converter:pipeline",
    ],
)

# Too heavy for CI, where large_test covers the same sizes with sparse files.
python_binary(
    name = "real_size",
    data = [":support"],
    main = "real_size.py",
)
