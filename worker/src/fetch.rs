//! Readies this machine for a study, with its files from the coordinator.

use std::collections::HashMap;
use std::io::{self, Cursor, Read, Write};
use std::ops::Bound;
use std::sync::Arc;

use tokio::runtime::Handle;
use uphill_proto::{Client, Malformed, wire};
use uphill_study::Plan;

use crate::Error;
use crate::prepare::blocking;

/// How many further files are asked for along with one.
const FILES_AHEAD: usize = 500;

/// The text of a study that was too long for its welcome.
pub async fn study(hash: String, mut client: Client) -> Result<String, Error> {
    let mut bytes = Vec::new();
    loop {
        let (hash, offset) = (hash.clone(), bytes.len() as u64);
        let chunk = client.fetch(wire::FetchRequest { hash, offset, next: Vec::new() }).await?;
        if chunk.get_ref().bytes.is_empty() {
            return String::from_utf8(bytes)
                .map_err(|_| Malformed("a study that is no text").into());
        }
        bytes.extend(&chunk.get_ref().bytes);
    }
}

pub async fn install(plan: Arc<Plan>, mut client: Client) -> Result<(), Error> {
    let runtime = Handle::current();
    let install = move || {
        let (mut lost, mut ahead) = (None, HashMap::<String, Vec<u8>>::new());
        let installed = plan.install_from(&mut |name, to: &mut dyn Write| {
            let digests = &plan.files.digests;
            let digest = &digests[name];
            if let Some(bytes) = ahead.get(&digest.hash) {
                return digest.copy(&**bytes, to);
            }
            // Files are wanted in the order of their names, as a rule.
            let later = digests.range::<str, _>((Bound::Excluded(name), Bound::Unbounded));
            let mut wanted: Vec<_> = later.take(FILES_AHEAD).map(|it| it.1.hash.clone()).collect();
            let fetch = |offset| {
                let (hash, next) = (digest.hash.clone(), std::mem::take(&mut wanted));
                let request = wire::FetchRequest { hash, offset, next: next.clone() };
                let chunk = runtime.block_on(client.fetch(request)).map_err(|status| {
                    io::Error::other(lost.insert(Error::from(status)).to_string())
                })?;
                let chunk = chunk.into_inner();
                if !next.is_empty() {
                    ahead = next.into_iter().zip(chunk.next).collect();
                }
                Ok(chunk.bytes)
            };
            digest.copy(Download { fetch, offset: 0, chunk: Cursor::default() }, to)
        });
        installed.map_err(|why| lost.unwrap_or(Error::Unfit(why.message)))
    };
    blocking(install).await
}

/// Reads a file whose chunks `fetch` gets by their offsets.
struct Download<F> {
    fetch: F,
    offset: u64,
    chunk: Cursor<Vec<u8>>,
}

impl<F: FnMut(u64) -> io::Result<Vec<u8>>> Read for Download<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 {
            self.offset += self.chunk.position();
            self.chunk = Cursor::new((self.fetch)(self.offset)?);
        }
        self.chunk.read(buffer)
    }
}
