# shellcheck shell=bash
# Shared by the steps, which run from the root of the repository.

tools=${FLEETPOINT_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/fleetpoint-ci}

# debian_file FILE PACKAGE...: installs Debian's packages if the file is missing.
debian_file() {
  if [[ ! -e $1 ]]; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${@:2}" >/dev/null
  fi
}

# debian_command COMMAND PACKAGE...: the same for a command.
debian_command() {
  debian_file "$(command -v "$1")" "${@:2}"
}

# debian_unpacked PACKAGE: prints where a Debian package is unpacked. Installing it would start its service.
debian_unpacked() {
  local prefix=$tools/$1
  if [[ ! -e $prefix/.complete ]]; then
    mkdir -p "$prefix"
    (cd "$prefix" && apt-get update -qq && apt-get download -qq "$1" && dpkg -x ./*.deb . && touch .complete) >&2 || return
  fi
  echo "$prefix"
}

# conda_prefix NAME SPEC: prints where conda-forge's SPEC is installed, installing it the first time.
conda_prefix() {
  local prefix=$tools/$1
  if [[ ! -e $prefix/.complete ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "$2 is missing, and so is micromamba, which would install it" >&2
      return 1
    fi
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" -c conda-forge "$2" >&2 || return
    touch "$prefix/.complete"
  fi
  echo "$prefix"
}

# jdk_home FEATURE: prints the home of a JDK of that release, such as 25.
jdk_home() {
  local home prefix
  for home in /usr/lib/jvm/*; do
    if [[ -x $home/bin/javac ]] && grep -qs "^JAVA_VERSION=\"$1[.\"]" "$home/release"; then
      echo "$home"
      return
    fi
  done
  prefix=$(conda_prefix "jdk-$1" "openjdk=$1") || return
  echo "$prefix/lib/jvm"
}

# real_parts CLASSES [MAVEN OPTION]...: runs these system tests, which are tagged real-parts, on what is installed.
real_parts() {
  mvn -B -Preal-parts -pl system-tests failsafe:integration-test failsafe:verify -Dit.test="$1" "${@:2}"
}
