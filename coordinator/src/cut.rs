//! Where to cut a study that ends early, and whether a cut still stands when it is run again.

use std::time::Duration;

use uphill_proto::wire::{self, Phase};
use uphill_search::{Driver, SearchId};
use uphill_store::{Error, Result};
use uphill_study::{Key, Plan, Size, StoredStudy};

use crate::unfinished::Unfinished;
use crate::{LoadedStudy, StudyStore};

/// Validation is allowed this many times the games that it is expected to take.
pub const MARGIN: f64 = 1.25;

/// The clock leaves the search at least this share of the time, and shrinks the validation instead.
pub const SEARCH_SHARE: f64 = 0.5;

/// The size that keeps the most search games: some of the first starts, each with as many games as
/// the least advanced of them has. One slow game does not void those that overtook it, so the gaps that
/// such games leave are still to be played. `live` has the drivers that are at hand.
pub fn size_reached<'a>(
    store: &StudyStore,
    live: impl Fn(SearchId) -> Option<&'a Driver>,
) -> Result<Size> {
    let plan = &store.plan;
    // A search that is matched to another's games follows from that one.
    let methods = 0..plan.searches.methods.len();
    let methods: Vec<_> = methods.filter(|it| plan.searches.leader_of(*it).is_none()).collect();
    let (mut least, mut most, mut total, mut count) = (u64::MAX, 0, 0, 0_u64);
    let mut best = None;
    for start in 0..plan.searches.starts {
        for arm in 0..plan.design.arms.len() {
            for &method in &methods {
                let id = SearchId { arm, method, start };
                let (games, is_searching) = reached(store, id, live(id))?;
                (most, total, count) = (most.max(games), total + games, count + 1);
                if is_searching {
                    least = least.min(games);
                }
            }
        }
        let kept = total.min(count.saturating_mul(least));
        let is_shortened = least < u64::MAX || plan.searches.is_open_ended;
        if best.is_none_or(|(most_kept, _, _)| kept > most_kept) {
            best = Some((kept, start + 1, is_shortened.then_some(least.min(most))));
        }
        if least == 0 {
            break;
        }
    }
    let (_, starts, games) = best.expect("a study has a start");
    Ok(plan.size_at(starts, games))
}

/// A search's games, and whether it wants more.
fn reached(store: &StudyStore, id: SearchId, live: Option<&Driver>) -> Result<(u64, bool)> {
    if let Some(driver) = live {
        return Ok((driver.games_searched(), driver.is_searching()));
    } else if let Some((_, summary)) = store.finished(id)? {
        return Ok((summary.games, false));
    }
    let key = store.key(id, store.plan.searches.budget);
    let pieces = store.journal.piece_count(key)?;
    if pieces > 0 && !store.hosts(id, key.budget)? {
        // A worker's search has all its games in pieces, so its method need not retrace them.
        let mut games = 0;
        for index in 0..pieces {
            let runs = store.journal.piece(key, index)?.into_iter().flat_map(|it| it.piece.runs);
            games += runs
                .filter(|run| run.evaluation.is_some())
                .map(|run| run.observations.len() as u64)
                .sum::<u64>();
        }
        return Ok((games, true));
    }
    Ok(Unfinished::of(store, id)?.map_or((0, true), |it| (it.games, it.is_searching)))
}

/// Commits the study at this size as the journal's own.
pub fn apply(store: &mut StudyStore, size: Size) -> Result<()> {
    if size.holdout_games != store.plan.validation.holdout_games {
        store.journal.forget_searches()?;
    }
    store.plan.resize(size);
    let stored = store.journal.study()?.ok_or_else(|| Error::Damaged("it has no study".into()))?;
    let defaults = stored.defaults.iter().map(|names| Key::new(names.iter().map(String::as_str)));
    let mut study = store.plan.study.clone();
    let given = store.plan.write_size(&mut study);
    store.record(&StoredStudy {
        study,
        defaults: defaults.filter(|it| !given.contains(it)).collect(),
    })
}

/// Gives a study the size that it was cut to, if that still stands, and gives the note to keep.
///
/// A cut stands while the study asks for the same searches. One that was made on request does so only
/// until its tables are written, and the same file then goes on to its own end. One by the clock also
/// outlasts a new `time` that is too short to search on.
pub fn keep(study: &mut LoadedStudy, progress: &wire::Progress) -> Option<wire::Cut> {
    let (mut cut, now) = (progress.cut?, study.plan.size());
    let (asked, mut size) = (decode(cut.asked?), decode(cut.size?));
    let is_done = progress.phase() == Phase::Done;
    cut.is_last |= is_done;
    let is_only_retimed = Size { time: asked.time, ..now }.searches_as(&asked);
    let is_still_out_of_time =
        cut.by_clock && is_only_retimed && !has_time_to_search(&study.plan, &size, progress);
    if now == size {
        return Some(cut);
    } else if !now.searches_as(&asked) && !is_still_out_of_time || is_done && !cut.by_clock {
        return None;
    }
    // The validation may still be edited.
    let given = &study.written.validate;
    for (given, asked, kept) in [
        (given.holdout_games, asked.holdout_games, &mut size.holdout_games),
        (given.final_games, asked.final_games, &mut size.final_games),
    ] {
        if let Some(edited) = given.filter(|games| *games != asked) {
            (*kept, cut.is_last) = (edited, true);
        }
    }
    study.plan.resize(size);
    study.plan.write_size(&mut study.written);
    let advice = if cut.by_clock { ". Raise `time` to search on" } else { "" };
    tracing::info!("the study was ended early, at {}{advice}", describe(&study.plan));
    Some(cut)
}

/// Whether the plan's time leaves more than it would take to validate searches of this size again.
fn has_time_to_search(plan: &Plan, size: &Size, progress: &wire::Progress) -> bool {
    let Some(time) = plan.searches.time else { return true };
    let searches = plan.search_count() / plan.searches.starts * size.starts;
    let share = validation_games(plan, size, searches) / progress.games_done.max(1) as f64;
    let needed = MARGIN * share.min(1.0 - SEARCH_SHARE) * progress.seconds_spent;
    time.as_secs_f64() - progress.seconds_spent > needed
}

/// About how many games validate a study of this size, with the held-out games of so many `searches`.
pub fn validation_games(plan: &Plan, size: &Size, searches: u64) -> f64 {
    let guess = plan.estimate_at(size);
    let each_arm = guess.each_playoff + guess.finalists * size.final_games;
    (2 * searches * size.holdout_games) as f64 + plan.design.arms.len() as f64 * each_arm as f64
}

/// Whether the searches of the one size include all those of the other.
pub fn covers(larger: &Size, smaller: &Size) -> bool {
    let games = |size: &Size| size.budget.unwrap_or(u64::MAX);
    larger.starts >= smaller.starts && games(larger) >= games(smaller)
}

/// Whether a study has shrunk to searches that it had played before the clock cut it.
pub fn is_searched_already(now: &Size, earlier_cuts: &[wire::Cut]) -> bool {
    earlier_cuts.iter().any(|cut| {
        let (Some(asked), Some(reached)) = (cut.asked, cut.size) else { return false };
        cut.by_clock && covers(&decode(reached), now) && !covers(now, &decode(asked))
    })
}

/// Its size in the words of a study file.
pub fn describe(plan: &Plan) -> String {
    let (search, mut keys) = (&plan.study.search, Vec::new());
    keys.extend(search.budget.map(|budget| format!("budget = {budget}")));
    for method in &plan.searches.methods {
        let option = method.kind.info.budget_option.as_ref();
        keys.extend(option.map(|name| format!("{name} = {}", search.options[name])));
    }
    keys.extend(search.starts.map(|starts| format!("starts = {starts}")));
    keys.push(format!("final_games = {}", plan.validation.final_games));
    keys.join(", ")
}

pub fn encode(size: Size) -> wire::Size {
    let Size { starts, budget, time, holdout_games, final_games } = size;
    wire::Size { starts, budget, seconds: time.map(|it| it.as_secs()), holdout_games, final_games }
}

pub fn decode(size: wire::Size) -> Size {
    let wire::Size { starts, budget, seconds, holdout_games, final_games } = size;
    Size { starts, budget, time: seconds.map(Duration::from_secs), holdout_games, final_games }
}
