# deploy/Dockerfile and deploy/compose.yaml on the local engine, with one container killed and one
# cut off. No image is pulled: the base is made from this machine's files, and the builder is that
# base with the debug binary already where `cargo install` would put it.
source "$(dirname "$0")/../lib.sh"
source "$ROOT/.ci/cluster.sh"
need_debian jq
command -v dockerd >/dev/null || need_debian docker.io
need_conda compose docker-compose

if ! docker info >/dev/null 2>&1; then
    dockerd >dockerd.log 2>&1 &
    at_exit "kill $!; wait $!"
    await docker info
fi

export COMPOSE_PROJECT_NAME=uphill-check-$$ COMPOSE_FILE=$ROOT/deploy/compose.yaml
export IMAGE=$COMPOSE_PROJECT_NAME STUDY=$PWD/study.toml
at_exit "docker rmi $IMAGE{,-built,-builder,-base} >/dev/null"
make_base root sh mkdir chown grep chmod rm sleep tr
install -d -m 1777 root/tmp
tar -C root -c . | docker import - "$IMAGE-base"
cp /bin/true root/bin/cargo
install -D --strip "$(command -v uphill)" root/built/bin/uphill
tar -C root -c . | docker import - "$IMAGE-builder"
mkdir context
build() {
    DOCKER_BUILDKIT=0 docker build --quiet --network none --file "$ROOT/deploy/Dockerfile" \
        --build-arg "BASE=$IMAGE-base" --build-arg "BUILDER=$IMAGE-builder" "$@" context 2>build.log
}
build --target build --tag "$IMAGE-built" # named, so that it can be removed
build --tag "$IMAGE"

compose() { docker-compose "$@" 2>>compose.log; }
at_exit "compose down --volumes --timeout 0"
at_exit "compose logs >containers.log"
status_is() { compose exec -T coordinator uphill status /results --json | jq -e "$2"; }

echo "services: { worker: { environment: [$SLOW] } }" >slow.yaml
CPUS=0.2 compose --file "$COMPOSE_FILE" --file slow.yaml up --detach --pull never --scale worker=3
await_workers /results 3
status_is /results 'all(.workers[]; .threads == 1)' || fail "the quota did not set the threads"
coordinator=$(compose ps --quiet coordinator)
[[ $(docker top "$coordinator" -o uid,pid) == *65532* ]] || fail "it runs as another user"

mapfile -t workers < <(compose ps --quiet worker)
docker kill "${workers[0]}"
docker network disconnect "${COMPOSE_PROJECT_NAME}_default" "${workers[1]}"
status_is /results '.phase == "search"' || fail "the faults came too late"
compose run --rm --no-deps -T worker
for container in "$coordinator" "${workers[2]}"; do
    [[ $(timeout 180 docker wait "$container") == 0 ]] || fail "a container failed"
done
compose cp coordinator:/results out
expect_undisturbed_tables out
compose down --volumes --timeout 0

echo "An outside program, with its files"
study=program/study.toml
echo "$SECRET" >secrets
export STUDY=$PWD/$study CPUS=2 SECRETS=$PWD/secrets
compose up --detach --pull never --no-deps coordinator
compose up --detach --pull never --no-deps worker
[[ $(timeout 180 docker wait "$(compose ps --all --quiet coordinator)") == 0 ]] || fail "it failed"
compose cp coordinator:/results tuned
expect_undisturbed_tables tuned
pass compose
