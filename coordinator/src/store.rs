//! The journal as one plan sees it: searches by their ids, and games as observations.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use prost::Message;
use uphill_game::{Observation, Outcomes, Settings};
use uphill_proto::{MESSAGE_BYTES, wire};
use uphill_search::{Driver, Piece, SearchId, SearchSummary};
use uphill_store::{EarlierRuns, Error, Journal, Result, SearchKey, SeriesId, StudyText};
use uphill_study::{Plan, StoredStudy};
use uphill_tables::Sheet;

use crate::kept::KeptFiles;
use crate::unfinished::Unfinished;
use crate::warm_start::Copies;
use crate::{LoadedStudy, order, retire};

/// A plan, and the journal that holds its results.
pub struct StudyStore {
    /// The plan.
    pub plan: Plan,
    /// The journal.
    pub journal: Journal,
    pub(crate) sheet: Option<Arc<Sheet>>,
    /// The games of the runs that it starts from.
    pub(crate) from_files: Arc<Copies>,
    /// Whether the game has outcomes that the journal had not met.
    pub(crate) has_new_outcomes: bool,
    /// Where the games' own files go, for a study that has a folder.
    pub(crate) kept: Option<KeptFiles>,
    /// Whether workers whose simulators differ from the study's may play.
    pub(crate) accepts_changes: bool,
    /// The searches that are under way, once they have been [found](Self::find_unfinished).
    pub(crate) unfinished: BTreeMap<SearchId, Unfinished>,
    /// For each arm, for each method.
    series: Vec<SeriesId>,
    places: BTreeMap<SeriesId, usize>,
}

impl StudyStore {
    /// Begins a study in an empty journal.
    pub fn begin(study: LoadedStudy, journal: Journal) -> Result<Self> {
        let stored = StoredStudy::new(&study.plan, &study.written, None);
        let store = Self::new(study, journal)?;
        store.record(&stored)?;
        Ok(store)
    }

    pub(crate) fn new(study: LoadedStudy, mut journal: Journal) -> Result<Self> {
        let LoadedStudy { plan, sheet, from_files, .. } = study;
        let has_new_outcomes = journal.set_schema(plan.game.schema())?;
        let mut series = Vec::new();
        for arm in &plan.design.arms {
            for method in &plan.searches.methods {
                series.push(journal.series(&arm.key, method.name())?);
            }
        }
        let places = series.iter().copied().zip(0..).collect();
        let (kept, accepts_changes, unfinished) = (None, false, BTreeMap::new());
        Ok(Self {
            plan,
            journal,
            sheet,
            from_files,
            has_new_outcomes,
            kept,
            accepts_changes,
            unfinished,
            series,
            places,
        })
    }

    /// Commits the study as the one that the journal holds from now on, with today's versions.
    pub(crate) fn record(&self, study: &StoredStudy) -> Result<()> {
        let defaults = study.defaults.iter().map(|key| key.names().map(str::to_owned).collect());
        self.journal
            .set_study(&StudyText { text: study.study.to_toml(), defaults: defaults.collect() })?;
        self.journal.set_versions(self.plan.versions())?;
        self.journal.commit()
    }

    /// The text of the study that the journal holds.
    pub(crate) fn study_text(&self) -> Result<String> {
        Ok(self.journal.study()?.ok_or_else(|| Error::Damaged("it has no study".into()))?.text)
    }

    pub(crate) fn series(&self, arm: usize, method: usize) -> SeriesId {
        self.series[arm * self.plan.searches.methods.len() + method]
    }

    pub(crate) fn key(&self, id: SearchId, budget: Option<u64>) -> SearchKey {
        SearchKey { series: self.series(id.arm, id.method), start: id.start, budget }
    }

    pub(crate) fn id(&self, key: SearchKey) -> Result<SearchId> {
        let place = self.places.get(&key.series);
        let place = place.ok_or_else(|| Error::Damaged("a search of no arm or method".into()))?;
        let methods = self.plan.searches.methods.len();
        Ok(SearchId { arm: place / methods, method: place % methods, start: key.start })
    }

    /// A search under the budget that this plan gives it, unless that depends on another search
    /// which has not finished.
    pub(crate) fn current_key(&self, id: SearchId) -> Result<Option<SearchKey>> {
        let Some(method) = self.plan.searches.leader_of(id.method) else {
            return Ok(Some(self.key(id, self.plan.searches.budget)));
        };
        let leader = self.finished(SearchId { method, ..id })?;
        Ok(leader.map(|(_, leader)| self.key(id, Some(leader.games))))
    }

    /// A search that has finished under the budget that this plan gives it.
    pub(crate) fn finished(&self, id: SearchId) -> Result<Option<(SearchKey, SearchSummary)>> {
        let Some(key) = self.current_key(id)? else { return Ok(None) };
        Ok(self.journal.summary(key)?.map(|summary| (key, summary)))
    }

    /// What a search played under earlier versions of its method.
    pub(crate) fn earlier_runs(&self, id: SearchId) -> Result<EarlierRuns> {
        self.journal.earlier_runs(self.series(id.arm, id.method), id.start)
    }

    /// Whether a search is driven here. Only the journal has what one played under an earlier method.
    pub(crate) fn hosts(&self, id: SearchId, budget: Option<u64>) -> Result<bool> {
        Ok(order::is_hosted(&self.plan, id, budget) || !self.earlier_runs(id)?.is_empty())
    }

    /// Begins a search, and gives it the games that the journal has in pieces, under any budget. The
    /// pieces that it makes of them go to `on_piece`.
    pub(crate) fn driver(
        &self,
        id: SearchId,
        budget: Option<u64>,
        mut on_piece: impl FnMut(Piece) -> Result<()>,
    ) -> Result<Driver> {
        let earlier = self.earlier_runs(id)?;
        let mut driver = self.plan.driver(id, budget, retire::earlier_games(&earlier));
        driver.recall(&earlier.recorded);
        // Games that are stored singly are taken from there, as a piece does not mark stand-ins.
        let may_recall = !self.plan.capabilities().stores_each_game();
        for index in 0.. {
            driver.take_pieces().into_iter().try_for_each(&mut on_piece)?;
            if !may_recall || driver.is_finished() {
                break;
            }
            let stored = self.journal.pieces_at(self.series(id.arm, id.method), id.start, index)?;
            if stored.is_empty() {
                break;
            }
            stored.iter().for_each(|stored| driver.recall(&stored.piece.runs));
        }
        Ok(driver)
    }

    /// As many of a search's stored pieces as suit one message.
    pub(crate) fn history(&self, id: SearchId, pieces: Range<u64>) -> Result<wire::History> {
        let mut history = wire::History::default();
        let mut bytes = 0;
        for index in pieces.clone() {
            if bytes > MESSAGE_BYTES {
                let (from_piece, until_piece) = (index, pieces.end);
                history.more =
                    Some(wire::RecallRequest { id: Some(id.into()), from_piece, until_piece });
                break;
            }
            let stored = self.journal.pieces_at(self.series(id.arm, id.method), id.start, index)?;
            if stored.is_empty() {
                break;
            }
            for piece in stored.iter().map(|stored| wire::Piece::from(&stored.piece)) {
                bytes += piece.encoded_len();
                history.pieces.push(piece);
            }
        }
        Ok(history)
    }

    /// Each seed's score and outcomes in order, up to the first game that is missing.
    pub(crate) fn scored_games(
        &self,
        settings: &Settings,
        seeds: Range<u64>,
    ) -> impl Iterator<Item = Result<(f64, Outcomes)>> + use<'_> {
        self.journal.games(settings, seeds).map(|game| {
            let game = game?;
            Ok((self.score(&game)?, game))
        })
    }

    /// Games whose outcomes are all known, as observations.
    pub(crate) fn observations(&self, games: Vec<Outcomes>) -> Result<Vec<Observation>> {
        let observe =
            |game| Ok(Observation { score: self.score(&game)?, outcomes: Some(Arc::new(game)) });
        games.into_iter().map(observe).collect()
    }

    fn score(&self, game: &Outcomes) -> Result<f64> {
        self.plan.objective.score(game).ok_or_else(|| Error::Damaged("a game has no score".into()))
    }
}
