workspace(name = "opshift")

load("//third_party:dependencies.bzl", "opshift_dependencies")

opshift_dependencies()
