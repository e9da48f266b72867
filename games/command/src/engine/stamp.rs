//! Tells whether a file has been touched, without reading it.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    inode: u64,
    mode: u32,
    pub length: u64,
    modified: (i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        path.metadata().map(Self::from)
    }

    /// Dates a file of our own back. File times are coarse, so only an old one is sure to change
    /// with a write.
    pub fn backdate(file: &File) -> io::Result<Self> {
        file.set_modified(SystemTime::now() - Duration::from_secs(60))?;
        file.metadata().map(Self::from)
    }
}

impl From<Metadata> for Stamp {
    fn from(metadata: Metadata) -> Self {
        Self {
            inode: metadata.ino(),
            mode: metadata.mode(),
            length: metadata.len(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
        }
    }
}
