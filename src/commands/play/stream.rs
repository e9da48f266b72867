//! Plays a range of seeds on several threads, in order and in constant memory.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::sync::{Arc, mpsc};
use std::thread;

use uphill_game::{Game, Outcomes, Settings, play_all};

use crate::error::{Error, Result};

/// Threads take turns at chunks that fill an engine's lanes this many times.
const CHUNK_FILLS: u64 = 4;
const CHUNKS_AHEAD: usize = 8;

/// Each game's seed and outcomes.
pub type Played<'a> = &'a mut dyn Iterator<Item = Result<(u64, Outcomes)>>;

pub fn play(
    game: &dyn Game,
    settings: Arc<Settings>,
    seeds: RangeInclusive<u64>,
    threads: NonZeroUsize,
    consume: impl FnOnce(Played) -> Result,
) -> Result {
    let (first, count) = (*seeds.start(), seeds.end() - seeds.start() + 1);
    let most =
        if game.program().is_some() { 1 } else { CHUNK_FILLS * game.lanes(&settings) as u64 };
    let chunk = count.div_ceil(threads.get() as u64).min(most);
    let chunks = count.div_ceil(chunk);
    let threads = chunks.min(threads.get() as u64);

    thread::scope(|scope| {
        let start = |thread| {
            let (sender, receiver) = mpsc::sync_channel(CHUNKS_AHEAD);
            let settings = &settings;
            scope.spawn(move || {
                // One engine plays all of a thread's chunks, so its lanes never drain between them.
                let own = (thread..chunks).step_by(threads as usize);
                let own = own.flat_map(|index| (index * chunk..count).take(chunk as usize));
                let mut played =
                    play_all(game.engine(), own.map(|i| (Arc::clone(settings), first + i)));
                let chunks =
                    std::iter::repeat_with(|| played.by_ref().take(chunk as usize).collect());
                chunks
                    .take_while(|chunk: &Vec<_>| !chunk.is_empty())
                    .try_for_each(|it| sender.send(it).ok())
            });
            receiver
        };
        let receivers: Vec<_> = (0..threads).map(start).collect();
        let mut results =
            receivers.iter().cycle().map_while(|receiver| receiver.recv().ok()).flatten();
        consume(&mut seeds.map(|seed| match results.next() {
            Some(Ok(outcomes)) => Ok((seed, outcomes)),
            Some(Err(failure)) => Err(Error::failed(format_args!("seed {seed} failed: {failure}"))),
            None => Err(Error::failed(format_args!("a game from seed {seed} on panicked"))),
        }))
    })
}
