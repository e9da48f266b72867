# `uphill launch kubernetes` and deploy/kubernetes, on a real control plane. It has no node, so this
# script plays the kubelet's part: it runs a pod's command with the Secret's ticket.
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
    2>controllers.log &
await kubectl get serviceaccount default

count_is() { [[ $(kubectl get "$1" --output name | wc -l) == "$2" ]]; }

echo "The Job and its Secret"
start_coordinator out --listen "$HERE"
uphill launch kubernetes out/ticket --image uphill --workers 2 --dry-run | tee dry-run.log |
    kubectl create --dry-run=server --filename -
job=$(uphill launch kubernetes out/ticket --image uphill --workers 2 -- --namespace lab)
await count_is pods 2
{ kubectl get jobs,pods --output yaml && kubectl describe secrets; } >objects.log
expect_no_token out
kubectl get pods --output json | jq '.items[0].spec' >pod.json
mount=$(jq -r '.containers[0].volumeMounts[0].mountPath' pod.json)
mkdir "$mount"
kubectl get secret "$(jq -r '.volumes[0].secret.secretName' pod.json)" \
    --output 'jsonpath={.data.ticket}' | base64 --decode >"$mount/ticket"
mapfile -t command < <(jq -r '.containers[0] | .command + .args | .[]' pod.json)
ip netns exec there "${command[@]}"
expect_exit 0 "$coordinator"
expect_undisturbed_tables out

echo "One worker's success ends the Job, and the Secret expires with it"
kubectl get pods --output name | sed -n 1p |
    xargs kubectl patch --subresource status --patch '{"status": {"phase": "Succeeded"}}'
kubectl wait "$job" --for condition=complete --timeout 180s
count_is secrets 1
kubectl patch "$job" --patch '{"spec": {"ttlSecondsAfterFinished": 0}}'
await count_is secrets,jobs,pods 0

echo "A whole study's manifests"
cp -r "$ROOT/deploy/kubernetes" manifests
cp study.toml manifests
kubectl apply --kustomize manifests --validate=strict --warnings-as-errors
await count_is pods 6
pass kubernetes
