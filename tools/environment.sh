# shellcheck shell=bash
# Sourced by the scripts that need the pinned environments. Creates them on first use and exports
# OPSHIFT_CACHE, OPSHIFT_BUILD_ENV and OPSHIFT_TOOLS_ENV.

opshift_fail() {
  echo "opshift: $*" >&2
  exit 2
}

opshift_cache_dir() {
  local cache=${OPSHIFT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/opshift}
  [[ $cache == /* ]] || cache=$PWD/$cache
  if [[ $cache == *[[:space:]]* ]]; then
    # Neither Bazel's output base nor conda's compilers work under a path with a space.
    cache=/var/tmp/opshift-$(id -u)-$(printf %s "$cache" | sha256sum | cut -c1-8)
    [[ -d $cache ]] || mkdir -m 700 "$cache"
    [[ -O $cache && ! -L $cache ]] || opshift_fail "$cache is not yours; set OPSHIFT_CACHE to a path without spaces"
  fi
  mkdir -p "$cache/envs" || opshift_fail "cannot create $cache; set OPSHIFT_CACHE to a folder you can write"
  echo "$cache"
}

opshift_find_conda() {
  local candidate
  for candidate in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
    [[ -n $candidate ]] && command -v "$candidate" && return
  done
  opshift_fail "needs micromamba, mamba or conda on PATH to install its compiler and libraries;" \
    "see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
}

# Prints the prefix of the environment that the file $1 describes. The prefix is named after the pins, so
# new pins get a new one, and it counts only once the marker is written, so an interrupted run starts over.
opshift_environment() {
  local file=$1 name specs prefix conda
  name=$(basename "$file" .yml)
  mapfile -t specs < <(sed -n '/^dependencies:/,$s/^  - //p' "$file")
  prefix=$OPSHIFT_CACHE/envs/$name-$(printf '%s\n' "${specs[@]}" | sha256sum | cut -c1-12)
  if [[ ! -e $prefix/.complete ]]; then
    conda=$(opshift_find_conda) || exit
    (
      if command -v flock >/dev/null && ! flock -n 9; then
        echo "opshift: waiting for another process that is creating $prefix" >&2
        flock 9
      fi
      [[ -e $prefix/.complete ]] && exit
      echo "opshift: creating the '$name' environment in $prefix (once; a few minutes)" >&2
      rm -rf "$prefix"
      "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${specs[@]}" >&2 ||
        opshift_fail "could not create the '$name' environment; run the command again to retry"
      touch "$prefix/.complete"
    ) 9>"$prefix.lock" || exit
  fi
  echo "$prefix"
}

[[ $(uname -sm) == "Linux x86_64" ]] || opshift_fail "the pinned toolchain is for Linux on x86-64, not $(uname -sm)"
OPSHIFT_ROOT=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
OPSHIFT_CACHE=$(opshift_cache_dir) || exit
OPSHIFT_TOOLS_ENV=$(opshift_environment "$OPSHIFT_ROOT/third_party/env/tools.yml") || exit
OPSHIFT_BUILD_ENV=$(opshift_environment "$OPSHIFT_ROOT/third_party/env/build.yml") || exit
export OPSHIFT_CACHE OPSHIFT_TOOLS_ENV OPSHIFT_BUILD_ENV
