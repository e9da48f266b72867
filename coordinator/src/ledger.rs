//! The journal as one plan sees it: searches by their ids, and games by their scores.

use std::ops::Range;

use prost::Message;
use uphill_game::Settings;
use uphill_proto::{MESSAGE_BYTES, wire};
use uphill_search::{SearchId, Summary};
use uphill_store::{Error, Journal, Note, Result, SearchKey, SeriesId};
use uphill_study::Plan;

pub struct Ledger {
    pub plan: Plan,
    pub journal: Journal,
    /// For each arm, for each method.
    series: Vec<SeriesId>,
}

impl Ledger {
    pub fn new(plan: Plan, journal: Journal) -> Result<Self> {
        let mut series = Vec::new();
        for arm in &plan.arms {
            for method in &plan.searches.methods {
                series.push(journal.series(&arm.key, method.name)?);
            }
        }
        Ok(Self { plan, journal, series })
    }

    pub(crate) fn series(&self, arm: usize, method: usize) -> SeriesId {
        self.series[arm * self.plan.searches.methods.len() + method]
    }

    pub(crate) fn key(&self, id: SearchId, budget: Option<u64>) -> SearchKey {
        SearchKey { series: self.series(id.arm, id.method), start: id.start, budget }
    }

    pub(crate) fn id(&self, key: SearchKey) -> Result<SearchId> {
        let place = self.series.iter().position(|series| *series == key.series);
        let place = place.ok_or_else(|| Error::Damaged("a search of no arm or method".into()))?;
        let methods = self.plan.searches.methods.len();
        Ok(SearchId { arm: place / methods, method: place % methods, start: key.start })
    }

    /// A search that has finished under the budget that this plan gives it.
    pub(crate) fn finished(&self, id: SearchId) -> Result<Option<(SearchKey, Summary)>> {
        let budget = match self.plan.searches.leader_of(id.method) {
            None => self.plan.searches.budget,
            Some(method) => match self.finished(SearchId { method, ..id })? {
                Some((_, leader)) => Some(leader.games),
                None => return Ok(None),
            },
        };
        let key = self.key(id, budget);
        Ok(self.journal.summary(key)?.map(|summary| (key, summary)))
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
            for piece in stored.iter().map(wire::Piece::from) {
                bytes += piece.encoded_len();
                history.pieces.push(piece);
            }
        }
        Ok(history)
    }

    pub(crate) fn accepted_changes(&self) -> Result<Vec<String>> {
        let note = self.journal.note(Note::Accepted)?.unwrap_or_default();
        Ok(String::from_utf8_lossy(&note).lines().map(str::to_owned).collect())
    }

    /// Each seed's score in order, up to the first game that is missing.
    pub(crate) fn scores(
        &self,
        settings: &Settings,
        seeds: Range<u64>,
    ) -> impl Iterator<Item = Result<f64>> + use<'_> {
        let unscored = || Error::Damaged("a game has no score".into());
        self.journal
            .games(settings, seeds)
            .map(move |game| self.plan.score(&game?).ok_or_else(unscored))
    }
}
