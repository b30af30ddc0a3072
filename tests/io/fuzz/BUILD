load("//tools:rules.bzl", "opshift_test", "opshift_test_library")

# run.sh builds the coverage-guided fuzzers, which need Clang.
opshift_test_library(
    name = "targets",
    srcs = ["targets.cc"],
    hdrs = ["targets.h"],
    deps = [
        "//ir/io:reference",
        "//ir/io:wire",
    ],
)

genrule(
    name = "seeds",
    srcs = ["seeds.py"],
    outs = [
        "reference.hex",
        "wire.hex",
    ],
    cmd = "for target in reference wire; do $(location @opshift_env//:python.sh) -B $< $$target >$(RULEDIR)/$$target.hex; done",
    tools = ["@opshift_env//:python.sh"],
)

opshift_test(
    name = "seeded_test",
    data = [":seeds"],
    deps = [":targets"],
)
