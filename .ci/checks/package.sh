# Every crate builds from its package alone, and the documentation has no broken links.
source "$(dirname "$0")/../lib.sh"
cd "$ROOT"

RUSTDOCFLAGS='-D warnings' cargo doc -q --locked --no-deps --lib
# With the workspace's profile, the packages share the dependencies that are built already.
cargo package -q --locked --workspace --allow-dirty \
    --config 'profile.dev.debug="line-tables-only"' --config 'profile.dev.package."*".debug=false'
