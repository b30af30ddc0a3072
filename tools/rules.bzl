"""The project's build rules: C++ with warnings as errors, and Python on the pinned interpreter."""

_WARNINGS = [
    "-Wall",
    "-Wextra",
    "-Werror",
    # Designated initializers leave fields at their defaults on purpose.
    "-Wno-missing-field-initializers",
]

_COPTS = _WARNINGS + ["-include", "opshift_precompiled.h"]

# Tests take longer to compile than to run.
TEST_COPTS = ["-O0", "-U_FORTIFY_SOURCE"]

def opshift_library(name, copts = [], implementation_deps = [], **kwargs):
    native.cc_library(
        name = name,
        copts = _COPTS + copts,
        implementation_deps = implementation_deps + [Label("//third_party:common_headers")],
        **kwargs
    )

def opshift_binary(name, copts = [], deps = [], **kwargs):
    native.cc_binary(name = name, copts = _COPTS + copts, deps = deps + [Label("//third_party:common_headers")], **kwargs)

def opshift_test_library(name, implementation_deps = [], deps = [], **kwargs):
    """Helpers that tests share."""
    native.cc_library(
        name = name,
        testonly = True,
        copts = _COPTS + TEST_COPTS,
        implementation_deps = implementation_deps + [Label("//third_party:common_test_headers")],
        deps = deps + [Label("@opshift_env//:gtest")],
        **kwargs
    )

def opshift_test(name, deps = [], size = "small", **kwargs):
    """A GoogleTest target made of NAME.cc."""
    native.cc_test(
        name = name,
        srcs = [name + ".cc"],
        size = size,
        copts = _COPTS + TEST_COPTS,
        deps = deps + [Label("//third_party:common_test_headers"), Label("@opshift_env//:gtest")],
        **kwargs
    )

def _python(rule, name, args, data, **kwargs):
    python = Label("@opshift_env//:python.sh")
    rule(
        name = name,
        srcs = [Label("//tools:run_python.sh")],
        args = ["$(rootpath %s)" % python] + args,
        data = data + [python],
        **kwargs
    )

def python_binary(name, main, data = [], args = [], **kwargs):
    """A script for `bazel run`. The repository's root is on its import path."""
    _python(native.sh_binary, name, ["$(rootpath %s)" % main] + args, data + [main], **kwargs)

def python_test(name, data = [], size = "medium", **kwargs):
    """A pytest target made of NAME.py. Modules that it imports go in `data`."""
    main = name + ".py"
    args = ["-m", "pytest", "-q", "-p", "no:cacheprovider", "$(rootpath %s)" % main]
    _python(native.sh_test, name, args, data + [main], size = size, **kwargs)
