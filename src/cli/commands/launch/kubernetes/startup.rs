//! Whether a new Job's pods start. A Job is accepted even if none of them can be.

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::Kubernetes;
use crate::{Error, Result};

/// Long enough for the Job's controller to try three times. A node or an image may take far longer.
const WATCH: Duration = Duration::from_secs(8);
const INTERVAL: Duration = Duration::from_millis(500);

const IMAGE_ERRORS: [&str; 4] =
    ["ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"];

/// A look at a Job's pods.
struct Startup {
    pods: Vec<Value>,
    /// Why the latest that was refused was.
    refusal: Option<String>,
}

impl Kubernetes {
    /// Fails if no pod can start, and warns if some must wait.
    pub(super) fn await_pods(&self, job: &str) -> Result {
        let (began, wanted) = (Instant::now(), self.workers as usize);
        loop {
            let Some(startup) = self.look(job) else {
                tracing::warn!("cannot list the pods, so check that they start");
                return Ok(());
            };
            let is_settled = startup.pods.len() >= wanted || startup.refusal.is_some();
            if (startup.has_started() && is_settled) || began.elapsed() >= WATCH {
                return startup.judge(wanted);
            }
            sleep(INTERVAL);
        }
    }

    fn look(&self, job: &str) -> Option<Startup> {
        let refused = format!("--field-selector=involvedObject.name={job},reason=FailedCreate");
        let events = self.list(&["events", &refused]).unwrap_or_default();
        let refusal = events.last().and_then(|event| event["message"].as_str()).map(str::to_owned);
        let pods =
            self.list(&["pods", &format!("--selector=batch.kubernetes.io/job-name={job}")])?;
        Some(Startup { pods, refusal })
    }
}

impl Startup {
    fn has_started(&self) -> bool {
        self.pods.iter().any(|pod| matches!(phase(pod), "Running" | "Succeeded"))
    }

    fn judge(&self, wanted: usize) -> Result {
        let created = self.pods.len();
        if let Some(why) = &self.refusal {
            if created == 0 {
                return Err(Error::cluster(format!(
                    "the cluster refuses the workers' pods: {why}"
                )));
            } else if created < wanted {
                tracing::warn!("only {created} of the {wanted} pods fit, and the rest wait: {why}");
            }
        }
        if self.has_started() {
            return Ok(());
        }
        let why = self.pods.iter().find_map(trouble).map_or(String::new(), |it| format!(": {it}"));
        if created > 0 && self.pods.iter().all(cannot_start) {
            return Err(Error::cluster(format!("the workers' pods do not start{why}")));
        }
        tracing::warn!("no worker has started yet{why}");
        Ok(())
    }
}

fn phase(pod: &Value) -> &str {
    pod["status"]["phase"].as_str().unwrap_or_default()
}

fn state(pod: &Value) -> &Value {
    &pod["status"]["containerStatuses"][0]["state"]
}

fn cannot_start(pod: &Value) -> bool {
    phase(pod) == "Failed" || IMAGE_ERRORS.iter().any(|it| state(pod)["waiting"]["reason"] == *it)
}

/// What the cluster says is wrong with a pod.
fn trouble(pod: &Value) -> Option<&str> {
    let (state, status) = (state(pod), &pod["status"]);
    let mut conditions = status["conditions"].as_array().into_iter().flatten();
    let unscheduled = conditions.find(|it| it["reason"] == "Unschedulable");
    let sources = [&state["waiting"], &state["terminated"], status].into_iter().chain(unscheduled);
    sources.filter_map(|it| it["message"].as_str().or(it["reason"].as_str())).next().map(str::trim)
}
