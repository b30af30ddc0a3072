load("//tests/support:rules.bzl", "rewrite_test")

[rewrite_test(name = source[:-3]) for source in glob(["*_test.py"])]
