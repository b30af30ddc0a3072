load("//tools:rules.bzl", "opshift_library")

opshift_library(
    name = "verification",
    hdrs = ["verification.h"],
    visibility = ["//tools:__subpackages__"],
    deps = ["//converter:opshift"],
)

opshift_library(
    name = "data",
    srcs = ["data.cc"],
    hdrs = ["data.h"],
    deps = [
        "//ir:data_type",
        "//ir:status_macros",
    ],
)

opshift_library(
    name = "compare",
    srcs = ["compare.cc"],
    hdrs = ["compare.h"],
    deps = [
        ":data",
        ":verification",
    ],
)

opshift_library(
    name = "runtime_library",
    srcs = ["runtime_library.cc"],
    hdrs = ["runtime_library.h"],
    implementation_deps = [
        "@opshift_env//:onnx_proto",
        "@opshift_env//:onnxruntime_headers",
    ],
    deps = ["@opshift_env//:abseil"],
)

opshift_library(
    name = "session",
    srcs = ["session.cc"],
    hdrs = ["session.h"],
    implementation_deps = ["@opshift_env//:onnxruntime_headers"],
    deps = [
        ":data",
        ":runtime_library",
    ],
)

opshift_library(
    name = "numpy_files",
    srcs = ["numpy_files.cc"],
    hdrs = ["numpy_files.h"],
    implementation_deps = ["@opshift_env//:zlib"],
    deps = [":data"],
)

opshift_library(
    name = "proto_files",
    srcs = ["proto_files.cc"],
    hdrs = ["proto_files.h"],
    deps = [
        ":data",
        "@opshift_env//:onnx_proto",
    ],
)

opshift_library(
    name = "graph_facts",
    srcs = ["graph_facts.cc"],
    hdrs = ["graph_facts.h"],
    deps = ["@opshift_env//:onnx_proto"],
)

opshift_library(
    name = "input_files",
    srcs = ["input_files.cc"],
    hdrs = ["input_files.h"],
    implementation_deps = [
        ":graph_facts",
        ":numpy_files",
        ":proto_files",
    ],
    deps = [
        ":data",
        ":verification",
        "@opshift_env//:onnx_proto",
    ],
)

opshift_library(
    name = "generated_inputs",
    srcs = ["generated_inputs.cc"],
    hdrs = ["generated_inputs.h"],
    implementation_deps = [":graph_facts"],
    deps = [
        ":data",
        "@opshift_env//:onnx_proto",
    ],
)

opshift_library(
    name = "randomness",
    srcs = ["randomness.cc"],
    hdrs = ["randomness.h"],
    implementation_deps = [":graph_facts"],
    deps = ["@opshift_env//:onnx_proto"],
)

opshift_library(
    name = "departure",
    srcs = ["departure.cc"],
    hdrs = ["departure.h"],
    implementation_deps = [
        ":graph_facts",
        "//ir:status_macros",
    ],
    deps = [
        ":verification",
        "@opshift_env//:onnx_proto",
    ],
)

opshift_library(
    name = "scratch_folder",
    srcs = ["scratch_folder.cc"],
    hdrs = ["scratch_folder.h"],
    deps = ["@opshift_env//:abseil"],
)

opshift_library(
    name = "subject",
    srcs = ["subject.cc"],
    hdrs = ["subject.h"],
    implementation_deps = [
        ":session",
        "//converter:opshift",
    ],
    deps = [
        ":data",
        ":randomness",
        ":runtime_library",
        "@opshift_env//:onnx_proto",
    ],
)

opshift_library(
    name = "verify",
    srcs = [
        "convert_and_verify.cc",
        "verify.cc",
    ],
    hdrs = ["verify.h"],
    implementation_deps = [
        ":compare",
        ":departure",
        ":generated_inputs",
        ":graph_facts",
        ":input_files",
        ":scratch_folder",
        ":subject",
    ],
    visibility = ["//tools:__subpackages__"],
    deps = [
        ":verification",
        "//converter:opshift",
    ],
)
