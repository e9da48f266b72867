//! Ends a study early, when it is told to or its time runs short.
//!
//! Either way it becomes a smaller study, whose searches the journal already holds. The schedule then
//! walks that study as it would any other.

use std::time::Instant;

use uphill_proto::wire::{self, Phase};
use uphill_study::Size;

use super::{Core, NOTE_INTERVAL};
use crate::Result;
use crate::cut::{self, MARGIN, SEARCH_SHARE};

/// A final that has been fitted to the time may go on until this many times the limit. Retracing the
/// searches can delay it, and a long search deserves more than a few games.
const GRACE: f64 = 1.2;

/// A request leaves the final this many games, if it was to have them.
const FEWEST_FINAL_GAMES: u64 = 100;

/// The clock leaves this many, and these held-out games.
const FEWEST_HURRIED_GAMES: u64 = 10;
const FEWEST_HOLDOUT_GAMES: u64 = 2;

impl Core {
    /// Has the next [step](Self::step) end the search where it is. If the search is over, that
    /// shortens the playoff or the final.
    pub fn finish(&mut self) {
        self.is_told_to_finish = true;
    }

    /// Whether the study has been ended early.
    pub fn is_cut(&self) -> bool {
        self.cut.is_some()
    }

    pub(super) fn cut_if_due(&mut self, now: Instant) -> Result<()> {
        let (phase, is_told) = (self.schedule.phase(), std::mem::take(&mut self.is_told_to_finish));
        if phase >= Phase::Audit || !is_told && !self.is_out_of_time(now) {
            return Ok(());
        }
        let fewest = if is_told { FEWEST_FINAL_GAMES } else { FEWEST_HURRIED_GAMES };
        let (plan, mut size) = (&self.store.plan, self.store.plan.size());
        size.time = None;
        match phase {
            Phase::Search => size = cut::size_reached(&self.store, |id| self.schedule.driver(id))?,
            Phase::Playoff if is_told => {
                let played =
                    self.schedule.forecast.validation_games / plan.design.arms.len() as u64;
                size.final_games = size.final_games.min(played.max(plan.usual_final_games()));
            }
            Phase::Playoff => {}
            _ => {
                let played = self.schedule.final_games_played(&self.store)?.max(fewest);
                // A shorter playoff may have another winner, whose final would begin anew.
                let cost = if plan.estimate().each_playoff > 0 { 2 * played } else { played };
                if cost < size.final_games {
                    size.final_games = played;
                }
            }
        }
        let unhurried = size;
        if !is_told && phase < Phase::Final {
            size = self.within_the_time(size);
        }
        if !is_told || phase == Phase::Search {
            size = self.validated_as_before(size, &unhurried);
        }
        self.resize(size, !is_told, phase == Phase::Final)
    }

    /// Whether the time that is left is all needed for validation, or in the final is used up.
    fn is_out_of_time(&mut self, now: Instant) -> bool {
        let (Some(limit), Some(left)) = (self.clock.limit, self.clock.left()) else { return false };
        if self.schedule.phase() == Phase::Final {
            let deadline = if self.is_cut() { limit * GRACE } else { limit };
            return self.clock.spent >= deadline && !self.cut.is_some_and(|cut| cut.is_last);
        } else if self.is_cut() || self.clock.spent < limit * SEARCH_SHARE {
            return false;
        }
        let interval = NOTE_INTERVAL.as_secs_f64().min(limit / 100.0);
        if self.timed.is_some_and(|then| (now - then).as_secs_f64() < interval) {
            return false;
        }
        self.timed = Some(now);
        let needed = || MARGIN * self.games_to_validate(&self.likely_size());
        left == 0.0 || self.clock.games_left().is_some_and(|games| games <= needed())
    }

    /// About the size that a cut would give now, without a look at the journal.
    fn likely_size(&self) -> Size {
        let (plan, forecast) = (&self.store.plan, &self.schedule.forecast);
        let (series, open) =
            (plan.search_count() / plan.searches.starts, self.schedule.open_searches());
        if open == 0 || !plan.searches.is_open_ended && forecast.searches >= series.max(open) {
            return plan.size_at(forecast.searches.checked_div(series).unwrap_or(1).max(1), None);
        }
        let searches = forecast.searches + open;
        plan.size_at(searches.div_ceil(series), Some(forecast.unfinished_games() / open))
    }

    /// About how many games are left if the study takes this size now.
    fn games_to_validate(&self, size: &Size) -> f64 {
        let (plan, forecast) = (&self.store.plan, &self.schedule.forecast);
        let mut searches = plan.search_count() / plan.searches.starts * size.starts;
        if size.budget == plan.searches.budget {
            searches = searches.saturating_sub(forecast.searches);
        }
        cut::validation_games(plan, size, searches) - forecast.validation_games as f64
    }

    /// Shrinks the validation to the games that there is time for.
    fn within_the_time(&self, mut size: Size) -> Size {
        let share = self.clock.games_left().unwrap_or(0.0) / self.games_to_validate(&size).max(1.0);
        let shrunk = |games: u64, fewest| games.min(((games as f64 * share) as u64).max(fewest));
        size.final_games = shrunk(size.final_games, FEWEST_HURRIED_GAMES);
        if self.store.plan.may_change_holdout(&size) {
            size.holdout_games = shrunk(size.holdout_games, FEWEST_HOLDOUT_GAMES);
        }
        size
    }

    /// Raises the validation to that of any earlier cut that searched no further, so that an edit does not
    /// trade an answer for a less certain one. It stays within what the study now asks for.
    fn validated_as_before(&self, mut size: Size, unhurried: &Size) -> Size {
        let whole = self.store.plan.size();
        let most_final = whole.final_games.max(unhurried.final_games);
        let most_holdout = whole.holdout_games.max(unhurried.holdout_games);
        for earlier in self.earlier_cuts.iter().filter_map(|it| it.size).map(cut::decode) {
            if cut::covers(&size, &earlier) {
                size.final_games = size.final_games.max(earlier.final_games.min(most_final));
                size.holdout_games =
                    size.holdout_games.max(earlier.holdout_games.min(most_holdout));
            }
        }
        size
    }

    /// Makes it the study of this size, in one commit with the note of the cut.
    fn resize(&mut self, size: Size, by_clock: bool, is_last: bool) -> Result<()> {
        let was = self.store.plan.size();
        self.cut = Some(wire::Cut {
            asked: self.cut.map_or(Some(cut::encode(was)), |cut| cut.asked),
            size: Some(cut::encode(size)),
            by_clock: self.cut.map_or(by_clock, |cut| cut.by_clock),
            is_last,
        });
        self.store.journal.set_progress(&self.tally())?;
        cut::apply(&mut self.store, size)?;
        let why = if by_clock { "the time is running out" } else { "told to finish" };
        tracing::info!("{why}: the study ends at {}", cut::describe(&self.store.plan));

        if size != (Size { time: None, ..was }) {
            self.forget_failures();
            self.walk_anew()?;
            self.schedule.prepare(&self.store)?;
        }
        Ok(())
    }
}
