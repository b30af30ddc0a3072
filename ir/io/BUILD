load("//tools:rules.bzl", "opshift_library")

package(default_visibility = [
    "//converter:__pkg__",
    "//converter/check:__pkg__",
    "//converter/inspect:__pkg__",
    "//tests:__subpackages__",
])

opshift_library(
    name = "file_system",
    srcs = [
        "file_system.cc",
        "transfer.cc",
    ],
    hdrs = [
        "file_system.h",
        "transfer.h",
    ],
    deps = ["//ir:status_macros"],
)

opshift_library(
    name = "tensor_data",
    srcs = [
        "tensor_data.cc",
        "wire_format.cc",
    ],
    hdrs = [
        "tensor_data.h",
        "wire_format.h",
    ],
    deps = [
        ":file_system",
        "//ir:tensor",
    ],
)

opshift_library(
    name = "wire",
    srcs = [
        "wire_reader.cc",
        "wire_writer.cc",
    ],
    hdrs = [
        "wire_reader.h",
        "wire_writer.h",
    ],
    deps = [":tensor_data"],
)

opshift_library(
    name = "text_format",
    srcs = [
        "onnx_text.cc",
        "onnx_text.h",
        "text_format.cc",
    ],
    hdrs = ["text_format.h"],
    implementation_deps = ["@opshift_env//:onnx"],
    deps = [":tensor_data"],
)

opshift_library(
    name = "reference",
    srcs = ["reference.cc"],
    hdrs = ["reference.h"],
    deps = [
        ":file_system",
        "//ir:tensor",
    ],
)

opshift_library(
    name = "source",
    srcs = [
        "locator.cc",
        "sniff.cc",
        "source.cc",
    ],
    hdrs = [
        "locator.h",
        "sniff.h",
        "source.h",
    ],
    deps = [
        ":reference",
        ":text_format",
        ":wire",
        "//ir:serde",
        "//ir:visit",
    ],
)

opshift_library(
    name = "checksum",
    srcs = ["checksum.cc"],
    hdrs = ["checksum.h"],
    implementation_deps = ["@opshift_env//:crypto"],
    deps = [":source"],
)

opshift_library(
    name = "needed_values",
    srcs = ["needed_values.cc"],
    hdrs = ["needed_values.h"],
    deps = ["//ir:visit"],
)

opshift_library(
    name = "layout",
    srcs = [
        "contents.cc",
        "layout.cc",
    ],
    hdrs = [
        "contents.h",
        "layout.h",
    ],
    deps = [
        ":needed_values",
        ":source",
    ],
)

opshift_library(
    name = "output",
    srcs = [
        "output.cc",
        "output_folder.cc",
        "staging.cc",
    ],
    hdrs = [
        "output.h",
        "output_folder.h",
        "staging.h",
    ],
    deps = [":layout"],
)
