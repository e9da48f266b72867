//! The files that settings name, such as maps, and the game that is handed them.
//!
//! Everywhere else such a setting is only its text. It becomes a file here, on its way into an
//! engine, so neither a game nor a method nor the journal knows of paths.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::{Arc, OnceLock};

use uphill_game::{
    BadLine, Engine, Fetch, File, Film, Finished, Game, Invalid, Job, JobId, Live, Outcomes,
    Picture, Schema, Settings, Viewer,
};
use uphill_search::{SEED_LIMIT, Seeds};

use crate::Files;

/// A setting's value that begins so is itself the file's text.
const INLINE: char = '{';
const INLINE_NAME: &str = "the setting's own text";

#[derive(Debug, Default)]
pub struct Stock {
    /// The names of the files that each path, folder or glob stands for.
    pub(crate) lists: BTreeMap<String, Vec<String>>,
    /// What the final games have in place of a setting's own value, by its place.
    pub(crate) finals: BTreeMap<usize, String>,
    /// By name. A worker has them only once it has fetched them.
    files: OnceLock<BTreeMap<String, Arc<File>>>,
}

/// Whether a file setting's value is a path, and not empty or the text itself.
pub(crate) fn is_path(value: &str) -> bool {
    !value.is_empty() && !value.starts_with(INLINE)
}

fn is_unread_inline(file: &File) -> bool {
    file.name == INLINE_NAME && !file.is_read()
}

impl Stock {
    /// The files that some paths on a command line stand for.
    pub fn typed<'a>(paths: impl IntoIterator<Item = &'a str>) -> Result<Self, Invalid> {
        let (mut stock, mut files) = (Self::default(), Files::here());
        for path in paths.into_iter().filter(|path| is_path(path)) {
            stock.lists.insert(path.to_owned(), files.ship(path).map_err(Invalid)?);
        }
        stock.fill(&mut |name, to| files.copy(name, to)).map_err(|it| Invalid(it.to_string()))?;
        Ok(stock)
    }

    pub fn has(&self, path: &str) -> bool {
        self.lists.contains_key(path)
    }

    /// How many consecutive seeds it takes to meet every file that `settings` name.
    pub(crate) fn lap(&self, settings: &Settings) -> u64 {
        let lists = settings.iter().filter_map(|value| self.lists.get(value.as_text()?));
        lists.map(|names| names.len() as u64).max().unwrap_or(1)
    }

    /// Reads every file into memory, unless that is done.
    pub fn fill(&self, fetch: Fetch) -> io::Result<()> {
        let mut files = BTreeMap::new();
        let held_out: BTreeSet<_> =
            self.finals.values().flat_map(|path| &self.lists[path]).collect();
        for name in self.lists.values().flatten().filter(|_| self.files.get().is_none()) {
            if !files.contains_key(name) {
                let mut bytes = Vec::new();
                fetch(name, &mut bytes)
                    .map_err(|why| io::Error::other(format!("cannot read {name}: {why}")))?;
                let text = encoding_rs::UTF_8.decode(&bytes).0;
                files.insert(name.clone(), File::held_out(name, text, held_out.contains(name)));
            }
        }
        self.files.get_or_init(|| files);
        Ok(())
    }

    /// Two files that are the same but for how their lines end: the first of `one`, and the second
    /// of `other`. Within one path they have different names.
    pub(crate) fn twins(&self, one: &str, other: &str) -> Option<[&str; 2]> {
        let files = self.files.get()?;
        let lines = |name: &String| Vec::from_iter(files[name].text.trim_end().lines());
        let known: BTreeMap<_, _> =
            self.lists[one].iter().rev().map(|it| (lines(it), it)).collect();
        self.lists[other].iter().find_map(|name| {
            let twin = known.get(&lines(name)).filter(|twin| one != other || **twin != name)?;
            Some([twin.as_str(), name])
        })
    }

    /// `game`, with the files that its settings name handed to it.
    pub fn supply(self: Arc<Self>, game: Arc<dyn Game>) -> Arc<dyn Game> {
        let settings = game.schema().settings.iter().enumerate();
        let places: Arc<[_]> =
            settings.filter(|(_, it)| it.domain.is_file()).map(|(place, _)| place).collect();
        match places.is_empty() {
            true => game,
            false => Arc::new(Supplied { game, supply: Supply { stock: self, places } }),
        }
    }
}

#[derive(Clone)]
struct Supply {
    stock: Arc<Stock>,
    /// Those of the settings that are files.
    places: Arc<[usize]>,
}

impl Supply {
    /// The places of the settings that name a file and have none yet, with their values.
    fn wanting<'a>(&'a self, settings: &'a Settings) -> impl Iterator<Item = (usize, &'a str)> {
        let open = self.places.iter().filter(|&&place| settings.file(place).is_none());
        open.filter_map(|&place| Some((place, settings.get(place)?.as_text()?)))
            .filter(|(place, value)| !value.is_empty() || self.stock.finals.contains_key(place))
    }

    /// `settings` with the files whose text they hold themselves.
    fn with_inline(&self, settings: &Settings) -> Settings {
        let mut supplied = settings.clone();
        for (place, text) in self.wanting(settings).filter(|it| it.1.starts_with(INLINE)) {
            supplied.attach(place, File::new(INLINE_NAME, text));
        }
        supplied
    }

    /// `settings` with the files whose turn it is.
    fn with_turn(&self, settings: &Settings, turn: u64, is_final: bool) -> Settings {
        let (Stock { lists, finals, files }, mut supplied) = (&*self.stock, settings.clone());
        for (place, path) in self.wanting(settings) {
            let path = finals.get(&place).filter(|_| is_final).map_or(path, String::as_str);
            if let Some((names, files)) = lists.get(path).zip(files.get()) {
                let name = &names[(turn % names.len() as u64) as usize];
                supplied.attach(place, Arc::clone(&files[name]));
            }
        }
        supplied
    }

    fn for_seed(&self, settings: &Settings, seed: u64) -> Settings {
        self.with_turn(settings, seed, Seeds::is_final(seed, SEED_LIMIT.ilog2()))
    }
}

struct Supplied {
    game: Arc<dyn Game>,
    supply: Supply,
}

impl Supplied {
    fn supplying(&self, engine: Box<dyn Engine>) -> Box<dyn Engine> {
        Box::new(SuppliedEngine { engine, supply: self.supply.clone(), latest: None })
    }

    fn inner_viewer(&self) -> &dyn Viewer {
        self.game.viewer().expect("it is offered only if the game has one")
    }
}

impl Game for Supplied {
    fn schema(&self) -> &Schema {
        self.game.schema()
    }

    /// Checks each file that a game could get.
    fn check(&self, settings: &Settings) -> Result<(), Invalid> {
        let (supply, Stock { lists, finals, files }) = (&self.supply, &*self.supply.stock);
        if files.get().is_none() && !lists.is_empty() {
            return Ok(());
        }
        let settings = supply.with_inline(settings);
        let paths = supply.wanting(&settings).map(|it| it.1).chain(finals.values().map(|it| &**it));
        let turns = paths.filter_map(|path| lists.get(path)).map(Vec::len).max().unwrap_or(1);
        for is_final in [false].into_iter().chain((!finals.is_empty()).then_some(true)) {
            for turn in 0..turns as u64 {
                self.game.check(&supply.with_turn(&settings, turn, is_final))?;
            }
        }
        // Such as a network that would be evolved for an agent that has no use for one.
        match supply.places.iter().find(|&&it| settings.file(it).is_some_and(is_unread_inline)) {
            Some(&place) => {
                let name = &self.schema().settings[place].name;
                Err(Invalid(format!("with these settings the game does not use `{name}`")))
            }
            None => Ok(()),
        }
    }

    fn engine(&self) -> Box<dyn Engine> {
        self.supplying(self.game.engine())
    }

    fn reference_engine(&self) -> Box<dyn Engine> {
        self.supplying(self.game.reference_engine())
    }

    fn lanes(&self, settings: &Settings) -> usize {
        self.game.lanes(settings)
    }

    fn engine_name(&self) -> &str {
        self.game.engine_name()
    }

    fn viewer(&self) -> Option<&dyn Viewer> {
        self.game.viewer().map(|_| self as _)
    }
}

impl Viewer for Supplied {
    fn film(&self, settings: &Settings, seed: u64) -> Result<Box<dyn Film>, Invalid> {
        let settings = self.supply.for_seed(&self.supply.with_inline(settings), seed);
        self.inner_viewer().film(&settings, seed)
    }

    fn open(&self, text: &str) -> Option<Result<Box<dyn Film>, BadLine>> {
        self.inner_viewer().open(text)
    }

    fn live(&self, settings: &Settings, seed: u64) -> Option<Result<Box<dyn Live>, Invalid>> {
        let settings = self.supply.for_seed(&self.supply.with_inline(settings), seed);
        self.inner_viewer().live(&settings, seed)
    }

    fn pictures(
        &self,
        settings: &Settings,
        games: &mut dyn Iterator<Item = Outcomes>,
    ) -> Vec<Picture> {
        let settings = self.supply.with_turn(&self.supply.with_inline(settings), 0, true);
        self.inner_viewer().pictures(&settings, games)
    }
}

struct SuppliedEngine {
    engine: Box<dyn Engine>,
    supply: Supply,
    /// The latest job's settings, and the same with their inline files, which are then parsed once
    /// for a whole evaluation.
    latest: Option<(Arc<Settings>, Settings)>,
}

impl Engine for SuppliedEngine {
    fn room(&self) -> usize {
        self.engine.room()
    }

    fn submit(&mut self, mut job: Job) {
        if self.supply.wanting(&job.settings).next().is_some() {
            self.latest.take_if(|(given, _)| !Arc::ptr_eq(given, &job.settings));
            let supplied = || (Arc::clone(&job.settings), self.supply.with_inline(&job.settings));
            let (_, settings) = self.latest.get_or_insert_with(supplied);
            job.settings = Arc::new(self.supply.for_seed(settings, job.seed));
        }
        self.engine.submit(job);
    }

    fn advance(&mut self, finished: &mut Vec<Finished>) {
        self.engine.advance(finished);
    }

    fn cancel(&mut self, id: JobId) -> bool {
        self.engine.cancel(id)
    }
}
