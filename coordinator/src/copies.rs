//! The run folder's copies of the study's files. Workers are served from them, so an edit during a
//! run reaches nobody, and `uphill play` on the folder has the simulator as it was.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use uphill_proto::{MESSAGE_BYTES, wire};
use uphill_study::{COPIES_DIR, InputFiles};

use crate::{Error, Result};

/// More than this take long enough to mention, and are synced all at once where that can be done.
const MANY_FILES: usize = 200;

/// Within the copies' folder, where they are until they are whole and on disk.
const UNFINISHED_DIR: &str = "unfinished";

/// What a study that is too long for a welcome is fetched by.
const STUDY_HASH: &str = "study";

/// What workers may fetch.
pub struct FileCopies {
    dir: PathBuf,
    hashes: BTreeSet<String>,
    long_study: Option<String>,
}

impl FileCopies {
    /// It takes the study's text out of `welcome`, if that is too long for one message.
    pub fn new(dir: &Path, files: &InputFiles, welcome: &mut wire::Welcome) -> Self {
        let mut long_study = None;
        if welcome.study.len() > MESSAGE_BYTES {
            long_study = Some(std::mem::take(&mut welcome.study));
            welcome.study_hash = Some(STUDY_HASH.to_owned());
        }
        let hashes = files.digests.values().map(|digest| digest.hash.clone()).collect();
        Self { dir: dir.join(COPIES_DIR), hashes, long_study }
    }

    /// Makes those that are missing or damaged.
    pub fn make(dir: &Path, files: &InputFiles) -> Result<()> {
        let dir = dir.join(COPIES_DIR);
        let by_hash = files.digests.iter().map(|(name, digest)| (&digest.hash, name));
        let mut missing: BTreeMap<_, _> = by_hash.collect();
        missing.retain(|hash, name| {
            let Ok(copy) = File::open(dir.join(hash)) else { return true };
            let is_damaged = files.digests[*name].copy(copy, &mut io::sink()).is_err();
            if is_damaged {
                tracing::warn!("the folder's copy of {name} is damaged, and is made again");
            }
            is_damaged
        });
        if missing.is_empty() {
            return Ok(());
        }
        let (unfinished, are_many) = (dir.join(UNFINISHED_DIR), missing.len() > MANY_FILES);
        if are_many {
            tracing::info!("copying {} files into the study's folder", missing.len());
        }
        let _ = fs::remove_dir_all(&unfinished);
        fs::create_dir_all(&unfinished).map_err(Error::file(&unfinished))?;
        let syncs_each = !are_many || cfg!(not(target_os = "linux"));
        for (hash, name) in &missing {
            let copy = || {
                let mut file = File::create(unfinished.join(hash))?;
                if let Some(Ok(original)) = files.dir().map(|dir| dir.join(name).metadata()) {
                    // Some file systems have no modes.
                    let _ = file.set_permissions(original.permissions());
                }
                files.copy(name, &mut file)?;
                if syncs_each { file.sync_all() } else { Ok(()) }
            };
            let advised = |cause: io::Error| match dir.join(hash).exists() {
                true => io::Error::other(format!(
                    "the folder's copy is damaged, and cannot be made again ({cause}). Run the \
                     study from its own file, with this one beside it as it was"
                )),
                false => cause,
            };
            copy().map_err(advised).map_err(Error::file(Path::new(name)))?;
        }
        let finish = || {
            #[cfg(target_os = "linux")]
            if !syncs_each {
                rustix::fs::syncfs(File::open(&dir)?)?;
            }
            missing
                .keys()
                .try_for_each(|hash| fs::rename(unfinished.join(hash), dir.join(hash)))?;
            fs::remove_dir(&unfinished)?;
            #[cfg(unix)]
            File::open(&dir)?.sync_all()?;
            Ok(())
        };
        finish().map_err(Error::file(&dir))
    }

    /// A message's worth of a file, which is nothing at its end, and of the next ones.
    pub fn chunk(&self, request: &wire::FetchRequest) -> io::Result<wire::Chunk> {
        let bytes = self.read(&request.hash, request.offset, MESSAGE_BYTES)?;
        let (mut room, mut next) = (MESSAGE_BYTES - bytes.len(), Vec::new());
        for hash in &request.next {
            let whole = self.read(hash, 0, room + 1)?;
            let Some(left) = room.checked_sub(whole.len()) else { break };
            room = left;
            next.push(whole);
        }
        Ok(wire::Chunk { bytes, next })
    }

    fn read(&self, hash: &str, offset: u64, most: usize) -> io::Result<Vec<u8>> {
        if let (STUDY_HASH, Some(text)) = (hash, &self.long_study) {
            let rest = text.as_bytes().get(offset as usize..).unwrap_or_default();
            return Ok(rest[..rest.len().min(most)].to_vec());
        } else if !self.hashes.contains(hash) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let (mut file, mut bytes) = (File::open(self.dir.join(hash))?, Vec::new());
        file.seek(SeekFrom::Start(offset))?;
        file.take(most as u64).read_to_end(&mut bytes).map(|_| bytes)
    }
}
