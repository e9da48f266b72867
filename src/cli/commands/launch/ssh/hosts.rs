//! The hosts to launch on, from the command line and from a file.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::path::Path;
use std::str::FromStr;

use crate::{Error, Result};

const MOST_HOSTS: usize = 1000;
const FILE_BYTES: u64 = 1 << 20;

/// A destination for ssh that neither it nor a `ProxyCommand`'s shell could take for anything else.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Host(String);

impl FromStr for Host {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let is_plain = |letter: char| letter.is_alphanumeric() || "-._@:/%+[]".contains(letter);
        if text.is_empty() || text.starts_with('-') || !text.chars().all(is_plain) {
            return Err("give one host, as HOST, USER@HOST or ssh://USER@HOST:PORT");
        }
        // An IPv6 address has more colons than one.
        if text.matches(':').count() == 1 && !text.starts_with("ssh://") {
            return Err("ssh takes a port only as ssh://HOST:PORT");
        }
        Ok(Self(text.to_owned()))
    }
}

impl Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Each host comes once, since one worker uses all its CPUs.
pub fn gather(named: &[Host], file: Option<&Path>) -> Result<Vec<Host>> {
    let mut hosts = [named, &file.map(read).transpose()?.unwrap_or_default()].concat();
    let mut seen = HashSet::new();
    hosts.retain(|host| seen.insert(host.clone()));
    if hosts.len() > MOST_HOSTS {
        let count = hosts.len();
        return Err(Error::input(format!("{count} hosts are over the limit of {MOST_HOSTS}")));
    }
    Ok(hosts)
}

/// One host a line. `#` starts a comment.
fn read(path: &Path) -> Result<Vec<Host>> {
    let refuse = |why: &dyn Display| Error::input(format!("{}: {why}", path.display()));
    let text = uphill_study::read_text(path, FILE_BYTES).map_err(Error::input)?;
    let mut hosts = Vec::new();
    for (line, number) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
        let name = line.split('#').next().unwrap_or_default().trim();
        if !name.is_empty() {
            let explain = |why| refuse(&format_args!("line {number}: {why}"));
            hosts.push(name.parse().map_err(explain)?);
        }
    }
    if hosts.is_empty() { Err(refuse(&"it names no host")) } else { Ok(hosts) }
}
