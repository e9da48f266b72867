//! Ends a study early, whether it is running or has stopped.

use std::path::Path;
use std::thread;
use std::time::Duration;

use uphill_proto::{Access, Ticket, wire};

use super::{Event, Runner};
use crate::status::folder_of;
use crate::{Error, Result, RunFolder, State, runtime, status};

const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A coordinator that is ending answers nobody for a moment, and still holds its folder.
const MOST_SILENT_POLLS: u32 = 5;

impl Runner<'_> {
    /// Ends the search of the study that has this folder or this ticket where it is, validates what it
    /// has, and gives the results. A stopped study is run here. A running one is left to its own
    /// coordinator and workers, and waited for. With only a copy of its ticket there is no folder to
    /// read, so that gives nothing, as soon as the coordinator has the request on disk.
    pub fn finish(mut self, place: impl AsRef<Path>) -> Result<Option<RunFolder>> {
        let place = place.as_ref();
        let state = status(place)?.state;
        if state == State::Running
            && let Ok(Ticket::Open(access)) = Ticket::read(place)
        {
            runtime::block_on(request(&access))?;
        }
        let Some(dir) = folder_of(place) else { return Ok(None) };
        match state {
            State::Running => self.wait_for(dir)?,
            State::Finished => (self.on_event)(Event::Played { already: true }),
            State::Stopped => {
                self.is_finishing = true;
                let study = uphill_coordinator::stored_study(dir)?;
                return self.run(&study, dir).map(Some);
            }
        }
        RunFolder::open(dir).map(Some)
    }

    fn wait_for(&mut self, dir: &Path) -> Result {
        let mut silent_polls = 0;
        while !self.stop.is_cancelled() {
            match status(dir) {
                Ok(status) if status.state == State::Running => {
                    silent_polls = 0;
                    (self.on_event)(Event::Progress(status.progress));
                }
                Ok(status) if status.state == State::Finished => {
                    (self.on_event)(Event::Played { already: false });
                    return Ok(());
                }
                Ok(_) => {
                    let why = "the study's coordinator stopped before the end: the same command will finish it";
                    return Err(Error::cluster(why));
                }
                Err(error) if silent_polls == MOST_SILENT_POLLS => return Err(error),
                Err(_) => silent_polls += 1,
            }
            thread::sleep(POLL_INTERVAL);
        }
        Err(Error::interrupted())
    }
}

async fn request(access: &Access) -> Result {
    let mut client = uphill_proto::connect(access).await.map_err(uphill_worker::Error::from)?;
    client.finish(wire::FinishRequest {}).await.map_err(uphill_worker::Error::from)?;
    Ok(())
}
