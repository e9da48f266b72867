//! The ticket: a small private file with all that a worker needs to join a study.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use serde::{Deserialize, Serialize};

/// What a study's `ticket` file says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ticket {
    /// The study is under way.
    Open(Access),
    /// The study has finished, and its secrets are gone.
    Done,
}

/// Where a coordinator is, how to know it, and what it takes to be let in.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    /// Each is `host:port`. Any one that answers will do.
    pub addresses: Vec<String>,
    /// The secret that every call must carry.
    pub token: String,
    /// In PEM.
    pub certificate: String,
    /// The cores that one game takes, which a launcher must get for each worker.
    #[serde(default = "one")]
    pub cpus: usize,
    /// The variables whose values the coordinator sends, which a launcher keeps from its scheduler.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secret_names: Vec<String>,
}

fn one() -> usize {
    1
}

/// Why a ticket cannot be had.
#[derive(Debug, thiserror::Error)]
pub enum TicketError {
    /// The file cannot be read.
    #[error("cannot read the ticket {}: {source}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The file is something else. The parser's own message is left out, since it would quote the token.
    #[error("{} is not a ticket: a coordinator writes one named `ticket` in its folder", .0.display())]
    Foreign(PathBuf),
}

const DONE: &str = "done = true\n";

impl Ticket {
    /// Its name in a run's folder.
    pub const FILE_NAME: &str = "ticket";

    /// No ticket is longer, so there is no need to read on.
    pub const MOST_BYTES: u64 = 1 << 20;

    /// `path` is the ticket, or the run folder that holds it.
    pub fn read(path: &Path) -> Result<Self, TicketError> {
        let path = if path.is_dir() { path.join(Self::FILE_NAME) } else { path.to_owned() };
        let mut bytes = Vec::new();
        match File::open(&path).and_then(|it| it.take(Self::MOST_BYTES + 1).read_to_end(&mut bytes))
        {
            Ok(_) => Self::parse(&bytes).ok_or(TicketError::Foreign(path)),
            Err(source) => Err(TicketError::Unreadable { path, source }),
        }
    }

    /// The ticket in these bytes, if they are one.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        if bytes.len() as u64 > Self::MOST_BYTES {
            return None;
        }
        let table: toml::Table = toml::from_slice(bytes).ok()?;
        if table.get("done").and_then(toml::Value::as_bool) == Some(true) {
            return Some(Self::Done);
        }
        let access: Access = table.try_into().ok()?;
        (!access.addresses.is_empty() && access.cpus > 0).then_some(Self::Open(access))
    }

    /// The file's text, secrets included.
    pub fn to_toml(&self) -> String {
        match self {
            Self::Open(access) => toml::to_string(access).expect("a ticket is plain text"),
            Self::Done => DONE.to_owned(),
        }
    }
}

/// Leaves the token out, so that it cannot reach a log.
impl fmt::Debug for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Access").field("addresses", &self.addresses).finish_non_exhaustive()
    }
}

/// Writes a file that appears whole, and that only its owner can ever read.
pub fn write_private(path: &Path, text: &str) -> io::Result<()> {
    let mut options = AtomicWriteFile::options();
    #[cfg(unix)]
    {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        atomic_write_file::unix::OpenOptionsExt::preserve_mode(&mut options, false);
    }
    let mut file = options.open(path)?;
    file.write_all(text.as_bytes())?;
    file.commit()
}
