//! Readies this machine for a study, with its files from the coordinator.

use std::io::{self, Cursor, Read, Write};
use std::sync::Arc;

use tokio::runtime::Handle;
use uphill_proto::{Client, wire};
use uphill_study::Plan;

use crate::Error;

pub async fn install(plan: Arc<Plan>, mut client: Client) -> Result<(), Error> {
    let runtime = Handle::current();
    let install = move || {
        let mut lost = None;
        let installed = plan.install_from(&mut |name, to: &mut dyn Write| {
            let digest = &plan.files.digests[name];
            let fetch = |offset| {
                let request = wire::FetchRequest { hash: digest.hash.clone(), offset };
                let chunk = runtime.block_on(client.fetch(request));
                chunk.map(|it| it.into_inner().bytes).map_err(|status| {
                    io::Error::other(lost.insert(Error::from(status)).to_string())
                })
            };
            digest.copy(Download { fetch, offset: 0, chunk: Cursor::default() }, to)
        });
        installed.map_err(|why| lost.unwrap_or(Error::Unfit(why.message)))
    };
    tokio::task::spawn_blocking(install).await.map_err(|cause| Error::Unfit(cause.to_string()))?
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
