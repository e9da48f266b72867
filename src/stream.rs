//! Plays a range of seeds on several threads, in order and in constant memory.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::sync::mpsc;
use std::thread;

use uphill_game::{Failure, Game, Outcomes, catch_panic, play_all};
use uphill_study::JobTemplate;

use crate::Result;

/// Threads take turns at chunks that fill an engine's lanes this many times.
const CHUNK_FILLS: u64 = 4;
const CHUNKS_AHEAD: usize = 8;

pub fn play<T>(
    game: &dyn Game,
    template: &JobTemplate,
    seeds: RangeInclusive<u64>,
    threads: NonZeroUsize,
    consume: impl FnOnce(&mut dyn Iterator<Item = Result<(u64, Outcomes)>>) -> Result<T>,
) -> Result<T> {
    if seeds.is_empty() {
        return consume(&mut std::iter::empty());
    }
    let (first, count) = (*seeds.start(), (seeds.end() - seeds.start()).saturating_add(1));
    let lanes = game.lanes(template.settings()) as u64;
    let most = if game.capabilities().costly { 1 } else { CHUNK_FILLS * lanes };
    let chunk = count.div_ceil(threads.get() as u64).min(most);
    let chunks = count.div_ceil(chunk);
    let threads = chunks.min(threads.get() as u64);

    thread::scope(|scope| {
        let start = |thread| {
            let (sender, receiver) = mpsc::sync_channel(CHUNKS_AHEAD);
            // One engine plays all of a thread's chunks, so its lanes never drain between them.
            let own = (thread..chunks).step_by(threads as usize);
            let own = own.flat_map(move |index| (index * chunk..count).take(chunk as usize));
            let panics = sender.clone();
            let play = move || {
                let played = play_all(game.engine(), own.map(|i| template.job(first + i)));
                let mut played =
                    played.map(|result| result.and_then(|it| it.check(game).map(|()| it)));
                loop {
                    let results: Vec<_> = played.by_ref().take(chunk as usize).collect();
                    if results.is_empty() || sender.send(Ok(results)).is_err() {
                        break;
                    }
                }
            };
            scope.spawn(move || {
                if let Err(panic) = catch_panic(play) {
                    let _ = panics.send(Err(panic));
                }
            });
            receiver
        };
        let receivers: Vec<_> = (0..threads).map(start).collect();
        let mut chunks = receivers.iter().cycle().map_while(|receiver| receiver.recv().ok());
        let mut results = Vec::new().into_iter();
        consume(&mut seeds.map_while(|seed| {
            let failed = |what: String, mut why: Failure| {
                why.message = why.advised(game);
                Failure::caused_by(why.kind, what, why).into()
            };
            if results.len() == 0 {
                match chunks.next()? {
                    Ok(chunk) => results = chunk.into_iter(),
                    // An engine does not say which of its games it was.
                    Err(panic) => {
                        return Some(Err(failed(
                            format!("a game from seed {seed} on failed"),
                            panic,
                        )));
                    }
                }
            }
            let result = results.next()?;
            Some(
                result
                    .map(|outcomes| (seed, outcomes))
                    .map_err(|why| failed(format!("seed {seed} failed"), why)),
            )
        }))
    })
}
