# What each script in .ci/checks starts with. It gets `uphill` on its PATH, the repository in $ROOT,
# and an empty working directory that is removed when it ends.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/uphill-ci
export PATH=${CARGO_TARGET_DIR:-$ROOT/target}/debug:$PATH

SCRATCH=$(mktemp -d)
cd "$SCRATCH"
cleanups=()
trap 'for cleanup in "${cleanups[@]}"; do eval "$cleanup" || true; done; rm -rf "$SCRATCH"' EXIT

# Runs a command when the script ends, however it ends. The last one added runs first.
at_exit() {
    cleanups=("$1" "${cleanups[@]}")
}

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Installs Debian packages.
need_debian() {
    dpkg -s "$@" >/dev/null 2>&1 && return
    apt-get -qq -o DPkg::Lock::Timeout=300 update
    DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=300 \
        --no-install-recommends install "$@" >/dev/null
}

# Installs conda-forge packages as the environment $1, and puts its programs on the PATH.
need_conda() {
    local prefix=$TOOLS/$1
    shift
    if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
        rm -rf "$prefix"
        micromamba create -q -y -p "$prefix" -c conda-forge "$@"
        echo "$*" >"$prefix/.packages"
    fi
    export PATH=$prefix/bin:$PATH
}

# Puts a Python with tests/checks/requirements.txt on the PATH.
need_python() {
    [[ -x $TOOLS/python/bin/pip ]] || python3 -m venv "$TOOLS/python"
    export PATH=$TOOLS/python/bin:$PATH
    pip install -q --disable-pip-version-check -r "$ROOT/tests/checks/requirements.txt"
}
