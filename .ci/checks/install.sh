# Both ways to install give binaries that run a study in an empty folder. They are built unoptimised,
# to share the dependencies that the tests have built.
source "$(dirname "$0")/../lib.sh"

install_and_run() {
    local root=$SCRATCH/$1
    shift
    cargo install -q --locked --debug --target-dir "${CARGO_TARGET_DIR:-$ROOT/target}" --root "$root" "$@"
    mkdir "$root/empty"
    (
        cd "$root/empty"
        PATH=$root/bin:$PATH
        uphill example quick >s.toml
        uphill run s.toml >printed
        uphill-analysis runs/s | cmp - printed
    )
}

# Installing from git replaces the debug binaries, so the checkout's own are installed last.
install_and_run from-git --git "file://$ROOT" uphill
install_and_run from-path --path "$ROOT"
cmp from-{git,path}/empty/runs/s/games.parquet
