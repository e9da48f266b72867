//! `uphill launch kubernetes`: a Job of workers, which owns the Secret that holds their ticket.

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

/// How long a Job that has ended stays, for its logs.
const KEPT_SECONDS: u32 = 600;

#[derive(clap::Args)]
pub struct Kubernetes {
    #[command(flatten)]
    pub(super) common: Common,
    /// An image with this uphill on its PATH, such as deploy/Dockerfile builds
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    image: String,
    /// How many pods. Each gets one CPU, or --threads
    #[arg(long, value_name = "N", value_parser = worker_count())]
    workers: u32,
    /// Options for kubectl, such as --context or --namespace
    #[arg(last = true)]
    kubectl_options: Vec<String>,
}

impl Kubernetes {
    pub(super) fn launch(self, access: Access) -> Result {
        self.common.require_reachable(&access)?;
        let name = format!("uphill-{:08x}", fastrand::u32(..));
        // `apply` would copy the Secret's data into an annotation, which `describe` prints.
        let create = self.kubectl(["create", "--filename=-", "--output=jsonpath={.metadata.uid}"]);
        let job = self.job(&name);
        if self.common.dry_run {
            let secret = secret(&name, "(the Job's uid)", "(left out)");
            // JSON is YAML, so this is a manifest that tools can read.
            let heading = format!("# Each goes to: {create}").replace('\n', "\n# ");
            return Ok(terminal::print(format_args!("{heading}\n{job:#}\n---\n{secret:#}\n"))?);
        }
        // The Job comes first, so that there is never a Secret without an owner. Its pods wait.
        let owner = create.run(&job.to_string())?;
        let secret = secret(&name, &owner, &Ticket::Open(access).to_toml());
        if let Err(error) = create.run(&secret.to_string()) {
            self.kubectl(["delete", "job", &name]).run("")?;
            return Err(error);
        }
        tracing::info!("created: to stop the workers, delete this Job");
        Ok(terminal::print(format_args!("job/{name}\n"))?)
    }

    fn kubectl(&self, args: [&str; 3]) -> Call {
        Call::new("kubectl").args(&self.kubectl_options).args(args)
    }

    fn job(&self, name: &str) -> Value {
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
                "backoffLimitPerIndex": 1,
                "podFailurePolicy": { "rules": [
                    { "action": "Ignore", "onPodConditions": [{ "type": "DisruptionTarget" }] },
                    { "action": "Ignore", "onExitCodes": { "operator": "In", "values": [INTERRUPTED] } },
                ] },
                "ttlSecondsAfterFinished": KEPT_SECONDS,
                "template": { "metadata": { "labels": labels() }, "spec": self.pod(name) },
            },
        })
    }

    /// It meets the `restricted` Pod Security Standard.
    fn pod(&self, secret: &str) -> Value {
        let worker = &self.common.worker;
        let cpus = worker.threads().unwrap_or(1);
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
                "args": worker.arguments(&format!("{TICKET_DIR}/{}", Ticket::FILE_NAME)),
                "resources": {
                    "requests": { "cpu": cpus, "memory": "256Mi" },
                    "limits": { "cpu": cpus },
                },
                "securityContext": {
                    "allowPrivilegeEscalation": false,
                    "capabilities": { "drop": ["ALL"] },
                },
                "volumeMounts": [{ "name": "ticket", "mountPath": TICKET_DIR, "readOnly": true }],
            }],
            "volumes": [{ "name": "ticket", "secret": { "secretName": secret, "defaultMode": 0o440 } }],
        })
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
