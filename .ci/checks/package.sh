# Every crate builds from its package alone, and the documentation has no broken links.
source "$(dirname "$0")/../lib.sh"
cd "$ROOT"

RUSTDOCFLAGS='-D warnings' cargo doc -q --locked --no-deps --lib
# Cargo takes a version in a registry never to change, so it would reuse an earlier run's packages.
rm -rf "${CARGO_HOME:-$HOME/.cargo}"/registry/src/-*/uphill-* "${CARGO_TARGET_DIR:-target}"/debug/.fingerprint/uphill-*
# With the workspace's profile, the packages share the dependencies that are built already.
cargo package -q --locked --workspace --exclude uphill-bench --allow-dirty \
    --config 'profile.dev.debug="line-tables-only"' --config 'profile.dev.package."*".debug=false'
