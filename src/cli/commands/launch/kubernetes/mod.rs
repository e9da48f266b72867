//! `uphill launch kubernetes`: a Job of workers, which owns the Secret that holds their ticket.

mod quota;
mod startup;

use clap::builder::NonEmptyStringValueParser;
use serde_json::{Value, json};
use uphill_proto::{Access, Ticket};

use super::tool::Call;
use super::{Common, worker_count};
use crate::Result;
use crate::cli::INTERRUPTED;
use crate::cli::terminal;

/// The user in deploy/Dockerfile.
const USER: u32 = 65532;
const TICKET_DIR: &str = "/run/uphill";

/// Exit codes of a worker that was ended from outside: by Ctrl-C or SIGTERM, by SIGKILL, as for want
/// of memory, and by a SIGTERM that came before it could take one.
const ENDED_FROM_OUTSIDE: [u8; 3] = [INTERRUPTED, 137, 143];

/// How often each worker is replaced after a failure of its own.
const REPLACEMENTS: u32 = 3;

/// How long a Job that has ended stays, for its logs.
const KEPT_SECONDS: u32 = 600;

#[derive(clap::Args)]
pub struct Kubernetes {
    #[command(flatten)]
    pub(super) common: Common,
    /// An image with this uphill on its PATH, such as deploy/Dockerfile builds
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    image: String,
    /// How many pods. Each gets the CPUs that one game takes, or --threads
    #[arg(long, value_name = "N", value_parser = worker_count())]
    workers: u32,
    /// Each pod's memory request and limit, such as 4Gi [default: no limit, unless a quota needs one]
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    memory: Option<String>,
    /// Options for kubectl, such as --context or --namespace
    #[arg(last = true)]
    kubectl_options: Vec<String>,
}

fn memory(text: &str) -> std::result::Result<String, &'static str> {
    // A bare number is bytes, and `m` thousandths of one.
    match quota::parse_quantity(text) {
        Some(bytes) if bytes >= 1e6 => Ok(text.to_owned()),
        _ => Err("give a size such as 512Mi or 4Gi"),
    }
}

impl Kubernetes {
    pub(super) fn launch(self, access: Access) -> Result {
        self.common.require_reachable(&access)?;
        let name = format!("uphill-{:08x}", fastrand::u32(..));
        // `apply` would copy the Secret's data into an annotation, which `describe` prints.
        let create = self.kubectl(&["create", "--filename=-", "--output=jsonpath={.metadata.uid}"]);
        let job = self.job(&name, self.common.worker.threads().unwrap_or(access.cpus));
        if self.common.dry_run {
            let secret = secret(&name, "(the Job's uid)", "(left out)");
            // JSON is YAML, so this is a manifest that tools can read.
            let heading = format!("# Each goes to: {create}").replace('\n', "\n# ");
            return Ok(terminal::print(format_args!("{heading}\n{job:#}\n---\n{secret:#}\n"))?);
        }
        // The Job comes first, so that there is never a Secret without an owner. Its pods wait.
        let owner = create.run(&job.to_string())?;
        let secret = secret(&name, &owner, &Ticket::Open(access).to_toml());
        if let Err(error) = create.run(&secret.to_string()).and_then(|_| self.await_pods(&name)) {
            self.kubectl(&["delete", "job", &name]).run("")?;
            return Err(error);
        }
        tracing::info!("created: to stop the workers, delete this Job");
        Ok(terminal::print(format_args!("job/{name}\n"))?)
    }

    fn kubectl(&self, args: &[&str]) -> Call {
        Call::new("kubectl").args(&self.kubectl_options).args(args.iter().copied())
    }

    /// The objects that `kubectl get` finds, if it may.
    fn list(&self, what: &[&str]) -> Option<Vec<Value>> {
        let get = self.kubectl(&["get", "--output=json", "--request-timeout=20s"]);
        let mut list: Value = get.args(what.iter().copied()).ask()?.parse().ok()?;
        serde_json::from_value(list.get_mut("items")?.take()).ok()
    }

    fn job(&self, name: &str, cpus: usize) -> Value {
        json!({
            "apiVersion": "batch/v1",
            "kind": "Job",
            "metadata": { "name": name, "labels": labels() },
            "spec": {
                "parallelism": self.workers,
                "completions": self.workers,
                "completionMode": "Indexed",
                // Once a worker has seen the study done, pods that are still pending need not start.
                "successPolicy": { "rules": [{ "succeededCount": 1 }] },
                "backoffLimitPerIndex": REPLACEMENTS,
                "podFailurePolicy": { "rules": [
                    { "action": "Ignore", "onPodConditions": [{ "type": "DisruptionTarget" }] },
                    { "action": "Ignore", "onExitCodes": { "operator": "In", "values": ENDED_FROM_OUTSIDE } },
                ] },
                "ttlSecondsAfterFinished": KEPT_SECONDS,
                "template": { "metadata": { "labels": labels() }, "spec": self.pod(name, cpus) },
            },
        })
    }

    /// It meets the `restricted` Pod Security Standard.
    fn pod(&self, secret: &str, cpus: usize) -> Value {
        let worker = &self.common.worker;
        let mut args = worker.arguments(&format!("{TICKET_DIR}/{}", Ticket::FILE_NAME));
        // Not every node enforces a CPU limit.
        if worker.threads().is_none() {
            args.extend(["--threads".into(), cpus.to_string()]);
        }
        json!({
            "restartPolicy": "Never",
            "automountServiceAccountToken": false,
            "securityContext": {
                "runAsNonRoot": true,
                "runAsUser": USER,
                "fsGroup": USER,
                "seccompProfile": { "type": "RuntimeDefault" },
            },
            "containers": [{
                "name": "worker",
                "image": self.image,
                "command": ["uphill"],
                "args": args,
                "resources": self.resources(cpus),
                "terminationMessagePolicy": "FallbackToLogsOnError",
                "securityContext": {
                    "allowPrivilegeEscalation": false,
                    "capabilities": { "drop": ["ALL"] },
                },
                "volumeMounts": [{ "name": "ticket", "mountPath": TICKET_DIR, "readOnly": true }],
            }],
            "volumes": [{ "name": "ticket", "secret": { "secretName": secret, "defaultMode": 0o440 } }],
        })
    }

    fn resources(&self, cpus: usize) -> Value {
        let request = self.memory.clone().unwrap_or(format!("{}Mi", quota::REQUEST_MIB));
        let mut resources =
            json!({ "requests": { "cpu": cpus, "memory": request }, "limits": { "cpu": cpus } });
        if let Some(limit) = self.memory.clone().or_else(|| self.share_of_quota(cpus)) {
            resources["limits"]["memory"] = limit.into();
        }
        resources
    }

    fn share_of_quota(&self, cpus: usize) -> Option<String> {
        let objects = self.list(&["resourcequotas,limitranges"])?;
        let limit = format!("{}Mi", quota::memory_limit(&objects, self.workers, cpus)?);
        tracing::info!("a quota needs a memory limit, so each pod gets {limit}; --memory sets it");
        Some(limit)
    }
}

/// It has the name of the Job that owns it.
fn secret(name: &str, owner_uid: &str, ticket: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {
            "name": name,
            "labels": labels(),
            "ownerReferences": [
                { "apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": owner_uid },
            ],
        },
        "stringData": { Ticket::FILE_NAME: ticket },
    })
}

fn labels() -> Value {
    json!({ "app.kubernetes.io/name": "uphill", "app.kubernetes.io/component": "worker" })
}
