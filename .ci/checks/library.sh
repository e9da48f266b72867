# A crate outside the repository adds a game, and gets every command.
source "$(dirname "$0")/../lib.sh"

cp -r "$ROOT"/examples/darts/{Cargo.toml,aim.toml,src} "$ROOT"/{Cargo.lock,rustfmt.toml} .
sed -i "s|path = \"../..\"|path = \"$ROOT\"|" Cargo.toml
# With the workspace's profile, it shares the dependencies that are built already.
printf '[profile.dev]\ndebug = "line-tables-only"\n[profile.dev.package."*"]\ndebug = false\n' >>Cargo.toml
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$ROOT/target}

cargo fmt --check
cargo clippy -q -- -D warnings
cargo build -q

darts games | grep darts
darts play darts spread=0 --format json >thrown
grep -q '"score":60' thrown || fail "a steady throw at the treble 20 gave $(cat thrown)"

sed -i 's/20_000/500/' aim.toml
darts run aim.toml >printed
darts coordinator aim.toml --out shared >printed-shared &
coordinator=$!
at_exit "kill $coordinator 2>/dev/null"
darts worker shared/ticket
wait "$coordinator"
cmp runs/aim/games.parquet shared/games.parquet

# The tables need no game to be read.
uphill analyze runs/aim | cmp - printed
