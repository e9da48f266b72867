//! Decides whether a study may go on in a folder that holds one, and readies the journal if so.

use std::collections::BTreeSet;
use std::path::Path;

use uphill_proto::wire::{Cut, Phase, Progress};
use uphill_search::Versions;
use uphill_store::{Journal, StudyText};
use uphill_study::{Catalog, CatalogEntry, Change, Impact, Key, Plan, StoredStudy, Study, changes};

use crate::fingerprints::Fingerprints;
use crate::{Error, LoadedStudy, Result, StudyStore, cut, probes, retire, warm_start};

/// The note of accepted changes names this many.
const MOST_LISTED: usize = 5;

/// An error or the log shows this many.
const MOST_SHOWN: usize = 50;

/// A study that may go on from the one in its journal. Nothing is committed until it is applied.
pub struct Resumption {
    store: StudyStore,
    earlier: StoredStudy,
    later: StoredStudy,
    /// Each is one that the study may make, or that the user has accepted.
    changes: Vec<Change>,
    /// The places of the methods that are not as they were.
    changed_methods: BTreeSet<usize>,
    /// As the journal has them.
    fingerprints: Fingerprints,
    is_played: bool,
    /// How the study was ended early, if that still stands.
    cut: Option<Cut>,
}

impl Resumption {
    /// A study may differ from the stored one only in ways that keep its finished games good.
    pub fn check(
        dir: &Path,
        mut study: LoadedStudy,
        earlier: StoredStudy,
        journal: Journal,
        accept_changes: bool,
    ) -> Result<Self> {
        let cut = cut::keep(&mut study, &journal.progress()?);
        let later = StoredStudy::new(&study.plan, &study.written, Some(&earlier));
        let mut changes = changes(&earlier, &later, &study.plan, &study.catalog);
        let advice = warm_start::advice(dir, &earlier.study, &later.study);
        refuse_other_study(dir, &changes, &advice)?;
        let fingerprints = Fingerprints::load(&journal)?;
        for name in fingerprints.differing(&study.plan.game.fingerprints()) {
            changes.push(Change::new(Impact::Simulator, format_args!("{name} has changed")));
        }

        let (versions, is_played) =
            (journal.versions()?, journal.progress()?.phase() >= Phase::Tables);
        let store = StudyStore::new(study, journal)?;
        let changed_methods = changed_methods(&store, &versions);
        let mut resumption =
            Self { store, earlier, later, changes, changed_methods, fingerprints, is_played, cut };

        let raised = raised_versions(&versions, &resumption.plan().versions());
        if resumption.is_finished() && !raised.is_empty() {
            for change in raised {
                tracing::warn!(
                    "{change}. The results stand as they were played: to play the study anew, choose another folder with --out"
                );
            }
            return Ok(resumption);
        }
        resumption.changes.extend(raised);
        if resumption.changes.iter().all(|change| change.impact == Impact::None) {
            let found = probes::changed_code(
                &resumption.store,
                is_played,
                &resumption.checkable_methods(),
            )?;
            resumption.changes.extend(found);
        }
        refuse_other_study(dir, &resumption.changes, &advice)?;
        let mut differences = texts(&resumption.changes, Impact::Simulator);
        if differences.is_empty() || accept_changes {
            return Ok(resumption);
        }
        if resumption.store.journal.has_games()? {
            differences.extend(advice);
        } else if warm_start::tells_games(resumption.plan()) {
            differences.push("The games here are those that it took with `from`.".to_owned());
        } else {
            // Until there is a game, to mend the simulator mixes nothing.
            return Ok(resumption);
        }
        Err(Error::OtherSimulator { dir: dir.to_owned(), differences })
    }

    pub fn plan(&self) -> &Plan {
        &self.store.plan
    }

    /// Whether the folder's results are no longer this study's.
    pub fn has_changed(&self) -> bool {
        !self.changes.is_empty()
    }

    /// Whether nothing is left to play, so that it does not matter what the code would do now.
    fn is_finished(&self) -> bool {
        self.is_played && !self.has_changed()
    }

    fn has_other_holdout(&self) -> bool {
        self.earlier.study.validate.holdout_games != self.later.study.validate.holdout_games
    }

    /// The methods that should still make just the moves that are stored.
    fn checkable_methods(&self) -> BTreeSet<usize> {
        if self.has_other_holdout() {
            return BTreeSet::new();
        }
        let all = 0..self.plan().searches.methods.len();
        all.filter(|method| !self.changed_methods.contains(method)).collect()
    }

    /// Readies the journal for the later study, in one transaction. That of a finished study is
    /// left as it is, in whichever format.
    pub fn apply(mut self) -> Result<StudyStore> {
        if self.is_finished() {
            return Ok(self.store);
        }
        let StudyStore { plan, journal, .. } = &self.store;
        for change in texts(&self.changes, Impact::None) {
            tracing::info!("the study has changed: {change}");
        }
        self.note_accepted()?;
        if self.changes.iter().any(|change| change.impact == Impact::Simulator) {
            self.fingerprints.forget();
        }
        self.fingerprints.extend(plan.game.fingerprints());
        self.fingerprints.save(journal)?;
        retire::searches(&self.store, &self.earlier.study, &self.changed_methods)?;
        if self.earlier.study.search.parallel != self.later.study.search.parallel {
            journal.retire_pieces()?;
        }
        if self.has_changed() {
            let Progress { seconds_spent, cut, mut earlier_cuts, .. } = journal.progress()?;
            let (was, now) = (&self.earlier.study, &self.later.study);
            if was.compare != now.compare || was.search.methods != now.search.methods {
                // They say nothing of the games that other arms or methods have.
                earlier_cuts.clear();
            } else if self.cut.is_none() {
                earlier_cuts.extend(cut);
            }
            journal.set_progress(&Progress {
                seconds_spent,
                cut: self.cut,
                earlier_cuts,
                ..Progress::default()
            })?;
            let stand_in = |settings, seed| plan.game.stand_in(&plan.template(settings).job(seed));
            // Either can happen only in a study whose games are all stored singly.
            if journal.renew_stand_ins(stand_in)? || self.has_other_holdout() {
                journal.forget_searches()?;
            }
        }
        self.store.record(&self.later)?;
        Ok(self.store)
    }

    /// Keeps the games of an earlier simulator, and notes that for the summary.
    fn note_accepted(&self) -> Result<()> {
        let accepted = self.changes.iter().filter(|change| change.impact == Impact::Simulator);
        let accepted: Vec<_> = accepted.map(Change::shareable).collect();
        if accepted.is_empty() {
            return Ok(());
        }
        let StudyStore { plan, journal, .. } = &self.store;
        let had_games = journal.has_games()?;
        // The playoff too, or scores of the old simulator would choose the champion.
        let kept = journal.retire_games(|seed| {
            matches!(
                plan.seeds.phase(seed),
                uphill_game::Phase::Playoff | uphill_game::Phase::Final
            )
        })?;
        let is_told = warm_start::tells_games(plan);
        if had_games || is_told {
            let more = if accepted.len() > MOST_LISTED { ", and more" } else { "" };
            let listed = accepted[..accepted.len().min(MOST_LISTED)].join("; ");
            let what = match kept {
                0 => "the whole final was played after".to_owned(),
                _ => format!("{kept} games, none of them in the final, were kept from before"),
            };
            let told =
                if is_told { "the searches were told older games by `from`, and " } else { "" };
            journal.add_accepted_change(&format!("{told}{what} this change: {listed}{more}"))?;
        }
        Ok(())
    }
}

/// Takes up a study in a journal that holds one, as [`Folder::open`](crate::Folder::open) does in `dir`,
/// but touches no other file.
pub fn resume(
    dir: &Path,
    journal: Journal,
    study: &Study,
    catalog: &Catalog,
) -> Result<StudyStore> {
    let stored = journal.study()?.ok_or_else(|| Error::NoStudy(dir.to_owned()))?;
    let (study, earlier) = keep_defaults(dir, study, catalog, stored)?;
    Resumption::check(dir, study, earlier, journal, false)?.apply()
}

/// The study with the defaults that the folder began with, and the stored one as it reads today.
pub fn keep_defaults(
    dir: &Path,
    written: &Study,
    catalog: &Catalog,
    stored: StudyText,
) -> Result<(LoadedStudy, StoredStudy)> {
    let unsuited = |why: uphill_study::Error| Error::OtherStudy {
        dir: dir.to_owned(),
        differences: vec![format!("its study does not suit this program: {why}")],
    };
    let defaults = stored.defaults.iter().map(|names| Key::new(names.iter().map(String::as_str)));
    let stored = StoredStudy {
        study: Study::parse_stored(&stored.text).map_err(unsuited)?,
        defaults: defaults.collect(),
    };
    let respelled = match catalog.find(&written.game) {
        Ok(CatalogEntry::Factory(factory)) => factory.resume(written, &stored.study),
        _ => None,
    };
    if respelled.is_some() {
        tracing::info!("[{}] is read as it was when the study began", written.game);
    }
    let mut written =
        keep_late_baseline_out(respelled.unwrap_or_else(|| written.clone()), &stored.study);
    warm_start::use_copies(&mut written, &stored.study, dir);
    let written = &written;
    // A study that today's defaults do not suit may be sound with the folder's.
    let loaded = LoadedStudy::unvetted(written, catalog);
    let plan = loaded.as_ref().ok().map(|study| &study.plan);
    let resumed = stored.resume(written, plan, catalog).map_err(unsuited)?;
    if resumed.kept.is_empty() {
        return Ok((loaded?, resumed.earlier));
    }
    for (key, value) in &resumed.kept {
        tracing::info!("{key} stays at {value}, which was its default when the study began");
    }
    Ok((LoadedStudy::unvetted(&resumed.written, catalog)?, resumed.earlier))
}

/// A baseline that comes after the searches have begun must not change them.
fn keep_late_baseline_out(mut written: Study, stored: &Study) -> Study {
    let is_late = written.baseline.is_some() && !stored.tries_baseline();
    if is_late && written.search.try_baseline.is_none() {
        tracing::info!("the searches began without the baseline, so it only plays the final");
        written.search.try_baseline = Some(false);
    }
    written
}

fn raised_versions(was: &Versions, now: &Versions) -> Vec<Change> {
    let mut changes = Vec::new();
    for (name, was, now, impact) in [
        (&*now.game, was.rules, now.rules, Impact::Simulator),
        ("seeds", was.seeds, now.seeds, Impact::Study),
    ] {
        if was != now {
            let text = format_args!("it was run with {name} {was}, and this is {name} {now}");
            changes.push(Change::new(impact, text));
        }
    }
    changes
}

fn changed_methods(store: &StudyStore, was: &Versions) -> BTreeSet<usize> {
    let (mut changed, now) = (BTreeSet::new(), store.plan.versions());
    for (place, method) in store.plan.searches.methods.iter().enumerate() {
        let info = &method.kind.info;
        let Some(&version) = was.methods.get(&info.name) else { continue };
        // One that is told a new outcome is as good as a new method.
        if version != now.methods[&info.name] || info.supports.outcomes && store.has_new_outcomes {
            changed.insert(place);
        }
    }
    changed
}

fn refuse_other_study(dir: &Path, changes: &[Change], advice: &Option<String>) -> Result<()> {
    let mut differences = texts(changes, Impact::Study);
    if differences.is_empty() {
        return Ok(());
    }
    differences.extend(advice.clone());
    Err(Error::OtherStudy { dir: dir.to_owned(), differences })
}

fn texts(changes: &[Change], impact: Impact) -> Vec<String> {
    let mut found = changes.iter().filter(|change| change.impact == impact);
    let mut texts: Vec<_> = found.by_ref().take(MOST_SHOWN).map(Change::to_string).collect();
    if let more @ 1.. = found.count() {
        texts.push(format!("and {more} more"));
    }
    texts
}
