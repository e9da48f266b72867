//! The run folder's copies of the study's files. Workers are served from them, so an edit during a
//! run reaches nobody, and `uphill play` on the folder has the simulator as it was.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use uphill_proto::MESSAGE_BYTES;
use uphill_study::{COPIES_DIR, InputFiles};

use crate::{Error, Result};

/// Each copy is synced, so more than this take long enough to mention.
const MANY_FILES: usize = 200;

/// Where each file is, by its hash.
pub struct FileCopies(BTreeMap<String, PathBuf>);

impl FileCopies {
    pub fn new(dir: &Path, files: &InputFiles) -> Self {
        let hashes = files.digests.values().map(|digest| &digest.hash);
        Self(hashes.map(|hash| (hash.clone(), dir.join(COPIES_DIR).join(hash))).collect())
    }

    /// Makes those that are missing.
    pub fn make(dir: &Path, files: &InputFiles) -> Result<()> {
        let (copies, dir) = (Self::new(dir, files), dir.join(COPIES_DIR));
        if copies.0.is_empty() {
            return Ok(());
        }
        fs::create_dir_all(&dir).map_err(Error::file(&dir))?;
        uphill_tables::sweep(&dir, &copies.0.keys().map(String::as_str).collect::<Vec<_>>())?;
        let missing = copies.0.values().filter(|path| !path.exists()).count();
        if missing > MANY_FILES {
            tracing::info!("copying {missing} files into the study's folder");
        }
        for (name, digest) in &files.digests {
            let path = &copies.0[&digest.hash];
            if !path.exists() {
                uphill_tables::write_whole(path, |file| files.copy(name, file))
                    .map_err(Error::file(Path::new(name)))?;
            }
        }
        Ok(())
    }

    /// A message's worth of a file, which is nothing at its end.
    pub fn chunk(&self, hash: &str, offset: u64) -> io::Result<Vec<u8>> {
        let mut file = File::open(self.0.get(hash).ok_or(io::ErrorKind::NotFound)?)?;
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(offset))?;
        file.take(MESSAGE_BYTES as u64).read_to_end(&mut bytes).map(|_| bytes)
    }
}
