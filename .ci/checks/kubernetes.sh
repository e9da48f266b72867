# `uphill launch kubernetes` and deploy/kubernetes, on a real control plane. It has no node, so this
# script plays the kubelet's part: it runs a pod's command with its volumes, and reports its state.
source "$(dirname "$0")/../lib.sh"
source "$ROOT/.ci/cluster.sh"
need_debian openssl
need_conda kubernetes kubernetes-server=1.34 kubernetes-client=1.34 etcd
isolate

openssl genrsa -out accounts.key 2048 2>/dev/null
admin=$(openssl rand -hex 16)
echo "$admin,admin,admin,system:masters" >users.csv
etcd --data-dir /run/etcd 2>etcd.log &
kube-apiserver --etcd-servers http://localhost:2379 --bind-address "$HERE" --cert-dir certificates \
    --token-auth-file users.csv --service-cluster-ip-range 10.77.1.0/24 \
    --service-account-issuer https://here --service-account-key-file accounts.key \
    --service-account-signing-key-file accounts.key 2>apiserver.log &
export KUBECONFIG=$PWD/kubeconfig KUBECACHEDIR=$PWD/cache
cat >kubeconfig <<END
clusters: [{ name: it, cluster: { server: "https://$HERE:6443", certificate-authority: certificates/apiserver.crt } }]
users: [{ name: it, user: { token: "$admin" } }]
contexts: [{ name: it, context: { cluster: it, user: it, namespace: lab } }]
current-context: it
END
await kubectl get --raw /readyz
kubectl create namespace lab
kubectl label namespace lab pod-security.kubernetes.io/enforce=restricted
kube-controller-manager --kubeconfig kubeconfig --leader-elect=false --secure-port 0 \
    --controllers job,ttl-after-finished,garbagecollector,serviceaccount,deployment,replicaset \
    --controllers resourcequota 2>controllers.log &
await kubectl get serviceaccount default

count_is() { [[ $(kubectl get "$1" --output name | wc -l) == "$2" ]]; }

# The pods that the selector $1 finds, and that no kubelet has dealt with yet.
pending() { kubectl get pods --selector "$1" --field-selector status.phase=Pending --output name; }
pending_are() { [[ $(pending "$1" | wc -l) == "$2" ]]; }
WORKERS=app.kubernetes.io/component=worker

# Gives the pod $1 the status $2.
report() { kubectl patch "$1" --subresource status --patch "{\"status\": $2}" >/dev/null; }

# Ends $2 of the pending workers with the exit code $1.
fail_workers() {
    for pod in $(pending $WORKERS | sed -n "1,$2p"); do
        report "$pod" "$(jq -n "{phase: \"Failed\", containerStatuses: [{name: \"worker\",
            state: {terminated: {exitCode: $1}}, image: \"\", imageID: \"\", ready: false}]}")"
    done
}

# Fills the folder of a volume, of the kind $1 and the name $2.
fill_volume() {
    local data key
    install -d -o 65532 "volumes/$2"
    [[ $1 != persistentVolumeClaim ]] || return 0
    data=$(kubectl get "$1/$2" --output json |
        jq 'if .kind == "Secret" then .data | map_values(@base64d) else .data end')
    for key in $(jq -r 'keys[]' <<<"$data"); do
        jq -j --arg key "$key" '.[$key]' <<<"$data" >"volumes/$2/$key"
    done
}

# Runs the pod $1 as its user, in a root that has this machine's programs and the pod's volumes.
# Further arguments take the place of its command.
run_pod() {
    local spec root command path mode kind name
    spec=$(kubectl get "$1" --output json | jq .spec)
    shift
    mapfile -t command < <(jq -r '.containers[0] | .command + .args | .[]' <<<"$spec")
    (($# == 0)) || command=("$@")
    for name in $(jq -r '.containers[0].envFrom[]?.secretRef.name' <<<"$spec"); do
        fill_volume secret "$name"
        for path in "volumes/$name"/*; do command=("${path##*/}=$(<"$path")" "${command[@]}"); done
    done
    root=$(mktemp -d root.XXXX)
    chmod 755 "$root"
    install -d -m 1777 "$root/tmp"
    bind() { echo "$1 $PWD/$root$2 none bind,X-mount.mkdir,$3"; }
    {
        for path in /{bin,dev,etc,lib*,proc,usr}; do bind "$path" "$path" ro; done
        bind "$(dirname "$(command -v uphill)")" /image ro
        jq -r '.volumes[] as $volume | .containers[0].volumeMounts[] | select(.name == $volume.name)
            | ($volume | del(.name) | to_entries[0]) as {$key, $value}
            | [.mountPath, if .readOnly then "ro" else "rw" end, $key]
            + [$value | .secretName // .claimName // .name] | join(" ")' <<<"$spec" |
            while read -r path mode kind name; do
                fill_volume "$kind" "$name"
                bind "$PWD/volumes/$name" "$path" "$mode"
            done
    } >"$root.fstab"
    # The mounts have a namespace of their own, where the clearing of this folder cannot meet them.
    unshare --mount sh -c 'mount --all --fstab "$0.fstab" && exec chroot --userspec 65532:65532 "$0" "$@"' \
        "$root" env -i PATH=/image:/usr/bin "${command[@]}"
}

# Launches workers for the study in $1, and reports the first pod as running. The Job is $job.
launch() {
    uphill launch kubernetes "$1/ticket" --image uphill "${@:2}" >job 2>launch.log &
    await not pending_are $WORKERS 0
    pod=$(pending $WORKERS | sed -n 1p)
    report "$pod" '{"phase": "Running"}'
    expect_exit 0 $!
    job=$(<job)
}

echo "The Job and its Secret"
start_coordinator out --listen "$HERE"
uphill launch kubernetes out/ticket --image uphill --workers 2 --dry-run | tee dry-run.log |
    kubectl create --dry-run=server --filename -
launch out --workers 2 -- --namespace lab
count_is pods 2
{ kubectl get jobs,pods --output yaml && kubectl describe secrets; } >objects.log
expect_no_token out
run_pod "$pod"
expect_exit 0 "$coordinator"
expect_undisturbed_tables out

echo "One worker's success ends the Job, and the Secret expires with it"
report "$pod" '{"phase": "Succeeded"}'
kubectl wait "$job" --for condition=complete --timeout 180s
count_is secrets 1
kubectl patch "$job" --patch '{"spec": {"ttlSecondsAfterFinished": 0}}'
await count_is secrets,jobs,pods 0

echo "A quota that no pod fits is an error, and leaves nothing"
study=program/study.toml
start_coordinator tuned --listen "$HERE"
kubectl create quota lab --hard limits.memory=3Gi,limits.cpu=6
quota_is() { kubectl get quota lab --output json | jq -e ".status.hard[\"limits.cpu\"] == \"$1\""; }
await quota_is 6
not uphill launch kubernetes tuned/ticket --image uphill --workers 2 --memory 4Gi 2>refusal
grep 'refuses.*exceeded quota' refusal
await count_is secrets,jobs 0

echo "An outside program under that quota, which holds three pods of its two CPUs"
launch tuned --workers 4
grep 'only 3 of the 4 pods fit' launch.log
kubectl get "$pod" --output json |
    jq -e '.spec.containers[0].resources.limits == {cpu: "2", memory: "768Mi"}'
run_pod "$pod"
expect_exit 0 "$coordinator"
expect_undisturbed_tables tuned
kubectl delete "$job"
await count_is pods 0

echo "A whole study's manifests, under a quota too, with an outside program and its files"
kubectl patch quota lab --patch '{"spec": {"hard": {"limits.memory": "32Gi", "limits.cpu": "16"}}}'
await quota_is 16
cp -r "$ROOT/deploy/kubernetes" manifests
cp "$study" manifests
sed -i 's/parallelism: 4/parallelism: 8/; s/ticket,/ticket, --threads=2,/' manifests/workers.yaml
apply() { kubectl apply --kustomize manifests --validate=strict --warnings-as-errors "$@"; }
RESULTS=app.kubernetes.io/component=results
apply --selector $RESULTS
await pending_are $RESULTS 1
tar -C program -c . | run_pod "$(pending $RESULTS)" tar -C /results -x --one-top-level=files
kubectl create secret generic uphill-secrets --from-literal "$SECRET"
apply
await count_is pods 10

echo "Eight failed workers are replaced"
fail_workers 1 8
await count_is pods 18
pending_are $WORKERS 8
run_pod "$(pending app.kubernetes.io/component=coordinator)" >whole.out 2>whole.log &
coordinator=$!
run_pod "$(pending $WORKERS | sed -n 1p)"
expect_exit 0 "$coordinator"
expect_undisturbed_tables volumes/uphill-results/study
pass kubernetes
