//! Writes files among a user's own, and never harms those.
//!
//! Each file ends in a seal: a comment with a hash of its name and its contents. Only a file whose
//! seal holds is ever replaced or removed, so one that somebody made, copied or edited is safe. No
//! list of files is kept, so a crash cannot leave a wrong one.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// How the name of a file that is not yet whole begins.
const UNFINISHED: &str = ".uphill-unfinished-";
/// A larger file is not read to see whether it is ours.
const MOST_BYTES: u64 = 256 << 20;

/// A folder that holds our files, and perhaps the user's too.
pub struct Folder(PathBuf);

impl Folder {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// Makes `files` the only ones of ours here. The folder is there only if it holds something.
    pub fn replace_all(&self, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Result {
        let mut kept = Vec::new();
        for (name, contents) in files {
            self.put(&name, contents)?;
            kept.push(name);
        }
        for name in self.names() {
            if !kept.contains(&name) {
                self.remove(&name)?;
            }
        }
        self.remove_unfinished();
        let _only_if_empty = fs::remove_dir(&self.0);
        Ok(())
    }

    /// Writes a file, whole or not at all, unless somebody else's is in the way. Says which.
    pub fn put(&self, name: &str, contents: Vec<u8>) -> Result<bool> {
        let (path, contents) = (self.0.join(name), sealed(name, contents));
        let exists = |path: &Path| path.symlink_metadata().is_ok();
        self.remove_unfinished();
        let obstacle = match self.get(name) {
            Some(old) if old == contents => return Ok(true),
            None if exists(&path) => &path,
            None if exists(&self.0) && !self.0.is_dir() => &self.0,
            _ => return self.replace(&path, &contents).map(|()| true).map_err(Error::write(&path)),
        };
        let obstacle = obstacle.display();
        tracing::warn!("{name} is not written, to spare your own {obstacle}: move that away first");
        Ok(false)
    }

    /// A file's contents, if it is ours.
    pub fn get(&self, name: &str) -> Option<Vec<u8>> {
        let (path, length) = (self.0.join(name), seal(name, &[])?.len());
        let metadata = path.symlink_metadata().ok()?;
        if !metadata.is_file() || metadata.len() > MOST_BYTES {
            return None;
        }
        let contents = fs::read(path).ok()?;
        let (body, found) = contents.split_at(contents.len().checked_sub(length)?);
        if seal(name, body)? == found { Some(contents) } else { None }
    }

    /// Removes a file if it is ours.
    pub fn remove(&self, name: &str) -> Result {
        if self.get(name).is_none() {
            return Ok(());
        }
        let path = self.0.join(name);
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::write(&path)(cause)),
            _ => Ok(()),
        }
    }

    fn replace(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.0)?;
        let mut file = tempfile::Builder::new()
            .prefix(UNFINISHED)
            .make_in(&self.0, |it| File::create_new(it))?;
        let _where_locks_work = file.as_file().try_lock();
        file.write_all(contents)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }

    /// Removes what a crash left unfinished. What another process is writing is locked.
    fn remove_unfinished(&self) {
        for name in self.names().iter().filter(|name| name.starts_with(UNFINISHED)) {
            let path = self.0.join(name);
            let lock = File::open(&path).map(|file| file.try_lock_shared());
            if !matches!(lock, Ok(Err(TryLockError::WouldBlock))) {
                let _ = fs::remove_file(path);
            }
        }
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }
}

pub fn digest(parts: &[&[u8]]) -> String {
    let hash = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    hash[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn sealed(name: &str, mut contents: Vec<u8>) -> Vec<u8> {
    if name.ends_with(".gif") || name.ends_with(".json") {
        // The byte that ends a GIF or an object comes after the seal.
        contents.pop();
    }
    contents.extend(seal(name, &contents).expect("our files are of kinds that take a seal"));
    contents
}

fn seal(name: &str, body: &[u8]) -> Option<Vec<u8>> {
    let text = format!("uphill {}", digest(&[name.as_bytes(), body]));
    Some(match name.rsplit_once('.')?.1 {
        "html" | "svg" => format!("\n<!-- {text} -->\n").into(),
        "toml" => format!("\n# {text}\n").into(),
        "json" => format!(",\"seal\":\"{text}\"}}\n").into(),
        "gif" => [&[0x21, 0xfe, text.len() as u8], text.as_bytes(), &[0, 0x3b]].concat(),
        _ => return None,
    })
}
