# The host's side of `uphill launch ssh`. It is sent only what it has just asked for, so no shell
# or `head` that reads ahead can swallow the next part.

ask() { echo "uphill wants $1"; }
refuse() { echo "$*" >&2; exit 1; }

receive_binary() {
    # /tmp is often mounted noexec.
    for base in "${TMPDIR:-/tmp}" "$HOME"; do
        dir=$(mktemp -d "$base/uphill.XXXXXX") || continue
        binary=$dir/uphill
        touch "$binary" && chmod 700 "$binary" && [ -x "$binary" ] && break
        rm -r "$dir" && dir=
    done
    [ -n "$dir" ] || refuse "no folder here may hold a program: $advice"
    ask binary
    head -c "$1" >"$binary" && [ "$(($(wc -c <"$binary")))" = "$1" ] ||
        refuse "the copy of uphill in $base is incomplete"
}

main() {
    platform=$1 bytes=$2 binary=$3 dir=
    advice="install uphill here, and name it with --remote-binary"
    shift 3
    echo "uphill is in"
    trap '[ -z "$dir" ] || rm -r "$dir"' EXIT
    trap 'exit 1' HUP INT PIPE TERM

    case $binary in \~/*) binary=$HOME/${binary#??} ;; esac
    if [ -z "$binary" ] || ! command -v -- "$binary" >/dev/null; then
        [ -z "$binary" ] || echo "$binary is not here" >&2
        [ "$(uname -sm)" = "$platform" ] ||
            refuse "this is $(uname -sm), and uphill was built for $platform: $advice"
        receive_binary "$bytes"
    fi
    "$binary" --version </dev/null | grep -q '^uphill ' || refuse "uphill does not run here: $advice"
    ask ticket
    "$binary" "$@"
}
