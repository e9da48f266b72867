# Health and reflection as grpcurl sees them: behind TLS and the token, and on the probes' own port.
source "$(dirname "$0")/../lib.sh"
source "$ROOT/.ci/cluster.sh"
need_conda grpcurl grpcurl
isolate

start_coordinator out --listen 127.0.0.1:7070 --health 127.0.0.1:7071
sed -n '/BEGIN/,/END/p' out/ticket >certificate.pem
TOKEN=$(token_of out)
call() { grpcurl -cacert certificate.pem -authority uphill "$@"; }
with_token() { TOKEN=$TOKEN call -expand-headers -H 'authorization: Bearer ${TOKEN}' localhost:7070 "$@"; }

with_token list | grep -x uphill.v1.Coordinator
with_token describe uphill.v1.Coordinator | grep 'rpc Work'
with_token grpc.health.v1.Health/Check | jq -e '.status == "SERVING"'
with_token uphill.v1.Coordinator/Status >/dev/null
not call localhost:7070 list 2>refusal
grep Unauthenticated refusal

TOKEN=$TOKEN call -expand-headers -H 'authorization: Bearer ${TOKEN}' -protoset-out services \
    localhost:7070 describe >/dev/null
probe() { grpcurl -plaintext -protoset services -d "$1" localhost:7071 "$2"; }
for service in '' uphill.v1.Coordinator; do
    probe "{\"service\": \"$service\"}" grpc.health.v1.Health/Check | jq -e '.status == "SERVING"'
done
not probe '{}' uphill.v1.Coordinator/Status 2>refusal
grep Unimplemented refusal

uphill worker out/ticket
expect_exit 0 "$coordinator"
expect_undisturbed_tables out
pass grpc
