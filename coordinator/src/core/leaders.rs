//! The best settings so far. They are only for show, and no result depends on them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use uphill_game::{Outcomes, Phase, Value};
use uphill_proto::wire;
use uphill_search::{Moments, Point, SearchId, SearchSummary};
use uphill_study::Plan;

/// So many searches are asked for their best at a time, as each may take some milliseconds.
const MOST_ASKED: usize = 8;

/// The final's means take over from the searches' once every pick has played this many games.
const FEWEST_FINAL_GAMES: u64 = 10;

#[derive(Clone)]
struct Leader {
    arm: usize,
    point: Point,
    score: f64,
    scored_in: Phase,
}

struct Finalist {
    arm: usize,
    point: Point,
    games: u64,
    /// Of the games that did not fail.
    scores: Moments,
}

#[derive(Default)]
pub struct Leaders {
    searching: BTreeMap<SearchId, Leader>,
    /// The searches that have moved on since they were last asked, and the order to ask them in.
    stale: BTreeSet<SearchId>,
    turns: VecDeque<SearchId>,
    finished: Option<Leader>,
    finalists: Vec<Finalist>,
}

impl Leaders {
    pub fn on_change(&mut self, id: SearchId) {
        if self.stale.insert(id) {
            self.turns.push_back(id);
        }
    }

    /// The next few searches to ask for their best.
    pub fn take_stale(&mut self) -> Vec<SearchId> {
        let turns = std::iter::from_fn(|| self.turns.pop_front());
        turns.filter(|id| self.stale.remove(id)).take(MOST_ASKED).collect()
    }

    pub fn on_best(&mut self, id: SearchId, (point, score): (Point, f64)) {
        self.searching.insert(id, Leader { arm: id.arm, point, score, scored_in: Phase::Search });
    }

    pub fn on_search(&mut self, plan: &Plan, id: SearchId, summary: &SearchSummary) {
        self.searching.remove(&id);
        self.stale.remove(&id);
        let (point, score) = (summary.best.clone(), summary.best_holdout);
        if self.finished.as_ref().is_none_or(|it| plan.objective.direction.beats(score, it.score)) {
            self.finished = Some(Leader { arm: id.arm, point, score, scored_in: Phase::Holdout });
        }
    }

    /// Gives the number that its games are to be noted under.
    pub fn add_finalist(&mut self, arm: usize, point: Point) -> usize {
        self.finalists.push(Finalist { arm, point, games: 0, scores: Moments::default() });
        self.finalists.len() - 1
    }

    pub fn on_final_games(&mut self, plan: &Plan, finalist: usize, games: &[Outcomes]) {
        let finalist = &mut self.finalists[finalist];
        finalist.games += games.len() as u64;
        let real = games.iter().filter(|game| !plan.is_stand_in(game));
        finalist.scores.extend(real.filter_map(|game| plan.objective.score(game)));
    }

    pub fn best(&self, plan: &Plan) -> Option<wire::Best> {
        let mut leaders = self.of_the_final(plan);
        if leaders.is_empty() {
            leaders.extend(self.finished.iter().chain(self.searching.values()).cloned());
        }
        let direction = plan.objective.direction;
        let best = leaders.into_iter().min_by(|a, b| direction.best_first(a.score, b.score))?;

        let (design, declared) = (&plan.design, &plan.game.schema().settings);
        let places = design.axes.iter().map(|axis| &axis.setting).chain(design.tuned());
        let values = places.zip(design.arms[best.arm].values.iter().chain(&*best.point));
        let settings = values
            .filter(|(_, value)| **value != Value::Absent)
            .map(|(place, value)| wire::NamedValue::new(&declared[*place].name, value));
        let scored_in = best.scored_in.name().to_owned();
        Some(wire::Best { settings: settings.collect(), score: best.score, scored_in })
    }

    fn of_the_final(&self, plan: &Plan) -> Vec<Leader> {
        let enough = FEWEST_FINAL_GAMES.min(plan.validation.final_games);
        if plan.search_count() > 0 && self.finalists.iter().any(|it| it.games < enough) {
            return Vec::new();
        }
        let leader = |it: &Finalist| Leader {
            arm: it.arm,
            point: it.point.clone(),
            score: it.scores.mean(),
            scored_in: Phase::Final,
        };
        self.finalists.iter().filter(|it| it.scores.count() > 0).map(leader).collect()
    }
}
