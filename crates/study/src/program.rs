//! What a plan does differently when an outside program plays its games.

use uphill_game::{
    Direction, FAILED, Failure, Fetch, INSTANCE, Invalid, Kind, Objective, Settings, Terms, Value,
};
use uphill_search::{Pace, Rules};
use uphill_tables::{Column, Layout, Trials};

use crate::{Plan, limits};

/// What stands in for the budget of a table of settings.
const USUAL_BUDGET: u64 = 1000;

impl Plan {
    /// The program's terms, unless the game is built in.
    pub fn terms(&self) -> Option<Terms> {
        self.game.program().map(|program| program.terms())
    }

    /// Whether a game played again must come out the same.
    pub fn is_deterministic(&self) -> bool {
        self.terms().is_none_or(|terms| terms.deterministic)
    }

    /// The cores that one game takes.
    pub fn cpus(&self) -> usize {
        self.terms().map_or(1, |terms| terms.cpus)
    }

    /// Readies this machine to play, with the files beside the study.
    pub fn install(&self) -> Result<(), Failure> {
        self.install_from(&mut |name, to| self.files.copy(name, to))
    }

    pub fn install_from(&self, fetch: Fetch) -> Result<(), Failure> {
        self.stock.fill(fetch).map_err(|why| Failure(why.to_string()))?;
        self.game.program().map_or(Ok(()), |program| program.install(fetch))
    }

    /// How many consecutive seeds it takes to come back to the same instance.
    pub fn lap(&self) -> u64 {
        // An evaluation that is too small to meet every file must not keep to the same few.
        let files = Some(self.stock.lap(&self.base)).filter(|it| *it <= self.searches.games);
        self.terms().map(|terms| terms.instances).or(files).unwrap_or(1).max(1)
    }

    /// Held-out and final games that come to about a fifth of one search's, in whole laps if that
    /// is affordable. Every held-out instance gets a game.
    pub(crate) fn thrifty_validation(&self, has_baseline: bool) -> Option<[u64; 2]> {
        let (terms, searches) = (self.terms()?, &self.searches);
        searches.methods.first()?;
        let climbs = searches.methods.iter().any(|method| method.pace == Pace::Stepwise);
        let unbudgeted = if climbs { self.climb_games() } else { USUAL_BUDGET };
        let budget = searches.budget.unwrap_or(unbudgeted);
        let finals = (budget * 3 / 20 / (1 + u64::from(has_baseline))).max(10);
        let lap = match terms.holdout_instances {
            0 if self.lap() <= finals => self.lap(),
            count => count.max(1),
        };
        Some([(budget / 40).clamp(2, limits::EVALUATION_GAMES), finals.next_multiple_of(lap)])
    }

    /// Whether some phase would run out of its own seeds.
    pub(crate) fn outruns_seeds(&self) -> bool {
        let searches = &self.searches;
        let is_lapped = searches.methods.iter().any(|method| method.pace != Pace::Adaptive);
        let stride =
            if is_lapped { searches.games.next_multiple_of(self.lap()) } else { searches.games };
        let trials = (searches.budget.unwrap_or(0) / searches.games).saturating_mul(stride);
        trials.max(self.final_games) >= self.seeds.most_trials()
    }

    /// Settings to play by hand. Those that have no value get their arm's first, the baseline's,
    /// the `start` or the middle of their range, and those that do not apply are taken out.
    pub fn complete(&self, given: &Settings) -> Result<Settings, Invalid> {
        let middle = self.space.start(&self.space.middle());
        let usual =
            [self.baseline.as_deref().unwrap_or_default(), &middle].map(|it| self.settings(0, it));
        let value = |place| {
            let mut known = [given, &usual[0], &usual[1]].into_iter().map(|it| &it[place]);
            known.find(|value| **value != Value::Absent).cloned().unwrap_or(Value::Absent)
        };
        let mut settings: Settings = (0..given.len()).map(value).collect();
        let rules = Rules { settings: settings.to_vec(), ..self.space.rules.clone() };
        let point =
            rules.apply(&[]).map_err(|rule| Invalid(format!("`forbid` rules this out: {rule}")))?;
        self.tuned.iter().zip(&*point).for_each(|(place, it)| settings.set(*place, it.clone()));
        Ok(settings)
    }

    pub(crate) fn trials(&self) -> Option<Trials> {
        let has_holdout = self.terms()?.holdout_instances > 0;
        let unit = self.game.schema().outcome_index(INSTANCE).ok().filter(|_| has_holdout);
        Some(Trials { unit, ..Trials::default() })
    }
}

/// Whether tuning this setting of a program would give some table two columns of one name.
pub fn would_collide(setting: &str, objective: &str) -> bool {
    let column = |name: &&str| Column { name: (*name).to_owned(), kind: Kind::Real };
    let layout = Layout {
        game: String::new(),
        rules: 0,
        study: String::new(),
        compare: Vec::new(),
        tuned: vec![column(&setting)],
        outcomes: [objective, FAILED, INSTANCE].iter().map(column).collect(),
        passed: Vec::new(),
        objective: Objective { outcome: 0, direction: Direction::Minimize },
        partial: false,
        compared: Vec::new(),
        final_files: Vec::new(),
        conditional: false,
        trials: Some(Trials::default()),
    };
    layout.collision().is_some()
}

/// `word` as a POSIX shell must be given it. `shlex` would also quote every `key=value`.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+=./:,@%".contains(c);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
