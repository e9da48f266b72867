//! Names a process so that another can tell whether it still runs, even after its id is reused.

use std::{fmt, fs};

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Process {
    host: String,
    id: u32,
    /// The kernel's boot and the namespace, within which `id` means something. Only Linux has them.
    namespace: Option<String>,
    /// When it began, in the kernel's ticks.
    began: Option<String>,
}

impl Process {
    pub fn current() -> Self {
        let (host, id) = (gethostname::gethostname(), std::process::id());
        let began = status(id).map(|status| status.began);
        Self { host: host.to_string_lossy().into_owned(), id, namespace: namespace(), began }
    }

    /// It is unknown for one on another machine or in another container.
    pub fn is_running(&self) -> Option<bool> {
        let here = Self::current();
        if self.host != here.host || self.namespace != here.namespace {
            return None;
        } else if !exists(self.id) {
            return Some(false);
        }
        let status = status(self.id)?;
        Some(!status.is_zombie && status.began == *self.began.as_ref()?)
    }
}

impl fmt::Display for Process {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "process {} on {}", self.id, self.host.escape_debug())
    }
}

fn namespace() -> Option<String> {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    Some(format!("{} {}", boot.trim(), fs::read_link("/proc/self/ns/pid").ok()?.display()))
}

struct Status {
    is_zombie: bool,
    began: String,
}

fn status(id: u32) -> Option<Status> {
    let text = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    // After the program's name, which may hold anything, come fields 3 and on of proc(5).
    let fields: Vec<_> = text.rsplit_once(')')?.1.split_whitespace().collect();
    Some(Status { is_zombie: *fields.first()? == "Z", began: (*fields.get(19)?).to_owned() })
}

/// Only a process that is surely gone does not.
fn exists(id: u32) -> bool {
    #[cfg(unix)]
    if let Some(pid) = i32::try_from(id).ok().and_then(rustix::process::Pid::from_raw) {
        return rustix::process::test_kill_process(pid) != Err(rustix::io::Errno::SRCH);
    }
    true
}
