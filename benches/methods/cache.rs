//! Keeps the peers' results, which take an hour to make.
//!
//! There is a file for each problem and peer, with a line of JSON for each search.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::problem::Problem;

/// One problem's folder, whose name changes whenever the problem does.
pub struct Cache(PathBuf);

/// The loss of one answer. A search may give several, by different rules.
#[derive(Serialize, Deserialize)]
pub struct Record {
    /// How the peer was set up, and which of its answers this is.
    pub variant: String,
    pub search: u64,
    pub loss: f64,
}

impl Cache {
    pub fn new(root: &Path, problem: &Problem) -> Self {
        let name = problem.name.replace('/', "-");
        Self(root.join(format!("{name}-{:016x}", problem.fingerprint())))
    }

    pub fn read(&self, peer: &str) -> io::Result<Vec<Record>> {
        match fs::read_to_string(self.file(peer)) {
            Ok(text) => text.lines().map(|line| Ok(serde_json::from_str(line)?)).collect(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }

    pub fn append(&self, peer: &str, records: &[Record]) -> io::Result<()> {
        let mut text = String::new();
        for record in records {
            text += &(serde_json::to_string(record)? + "\n");
        }
        fs::create_dir_all(&self.0)?;
        // One write, so that a run that is stopped leaves whole searches.
        OpenOptions::new()
            .create(true)
            .append(true)
            .open(self.file(peer))?
            .write_all(text.as_bytes())
    }

    fn file(&self, peer: &str) -> PathBuf {
        self.0.join(format!("{peer}.jsonl"))
    }
}
