//! A study as plain data: what a study file says, before anything is looked up or checked.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use uphill_game::{Direction, Value};

use crate::walk::STATE_DIR;
use crate::{Error, Mistake, limits, read, read_text, write};

/// What to tune or compare, and how hard. Its fields are a study file's keys, and `None` stands for
/// the default. It serialises as that file does, in TOML or any other format.
///
/// ```
/// use uphill_study::{Study, Tune};
///
/// let mut study = Study::new("pacman");
/// study.tune.insert("pill".into(), Tune::range(1, 40));
/// study.search.budget = Some(3000);
///
/// let text = "game = 'pacman'\ntune.pill = { min = 1, max = 40 }\nsearch.budget = 3e3";
/// assert_eq!(Study::parse(text)?, study);
/// # Ok::<(), uphill_study::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Study {
    /// The simulator's name in the catalog.
    pub game: String,
    /// Decides every random start and every game's seed.
    pub seed: Option<u64>,
    /// `maximize` or `minimize`, and the name of the outcome.
    pub objective: Option<(Direction, String)>,
    /// Conditions that rule settings out.
    pub forbid: Vec<String>,
    /// The table that describes the game, such as `[command]`, under the game's name.
    pub game_options: IndexMap<String, toml::Table>,
    /// What games are played on. A file spells it in the game's table. The files that a setting
    /// names are instances too, and need not be listed here.
    pub instances: Option<InstanceSource>,
    /// Other instances, which the final alone plays.
    pub holdout_instances: Option<InstanceSource>,
    /// The settings that are held fixed.
    pub set: IndexMap<String, Value>,
    /// The settings that are compared. There is an arm for each combination of their values.
    pub compare: IndexMap<String, Vec<Value>>,
    /// The settings that are tuned.
    pub tune: IndexMap<String, Tune>,
    /// The tuned settings as the user has them today.
    pub baseline: Option<IndexMap<String, Value>>,
    /// How to tune.
    pub search: SearchSection,
    /// How to judge what was found.
    pub validate: ValidateSection,
    /// In a study as it was run: the files that each path stood for.
    pub files: IndexMap<String, Vec<String>>,
    /// In a study as it was run: each file's SHA-256. No other files are then looked for.
    pub hashes: Option<IndexMap<String, String>>,
    /// Where it came from. It is no part of what the study means, and is not serialised.
    pub source: Source,
}

/// One line of `[tune]`: a range, some choices, or nothing for a network to evolve.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tune {
    /// The least value.
    pub min: Option<Value>,
    /// The greatest.
    pub max: Option<Value>,
    /// Whether only whole numbers are tried.
    pub integer: Option<bool>,
    /// Whether equal ratios count as equally wide.
    pub log: Option<bool>,
    /// The spacing of a grid, or the climber's stride: a number, or text such as `"5%"`.
    pub step: Option<Value>,
    /// Whether only whole steps from `min` are tried. By default they are, if `step` is given as a
    /// number and no method takes it as a stride.
    pub grid: Option<bool>,
    /// The values to choose among, in place of a range.
    pub choices: Option<Vec<Value>>,
    /// The value in each search's first evaluation.
    pub start: Option<Value>,
    /// The decimal places that a real value is rounded to.
    pub digits: Option<u64>,
    /// The condition under which the setting applies.
    pub when: Option<String>,
}

/// `[search]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SearchSection {
    /// The methods to run, each in every arm.
    pub methods: Option<Vec<String>>,
    /// The CSV or Parquet file of settings, for a method that reads one.
    pub table: Option<String>,
    /// How many independent searches each arm and method gets.
    pub starts: Option<u64>,
    /// How their starts are drawn.
    pub sampling: Option<Sampling>,
    /// The games in one evaluation.
    pub games: Option<u64>,
    /// How many games one search may ask for ahead of their scores.
    pub parallel: Option<u64>,
    /// The most games in one search.
    pub budget: Option<u64>,
    /// How long the whole study may take, such as `8h`.
    pub time: Option<String>,
    /// The folders of earlier runs, whose search games it starts from.
    pub from: Vec<String>,
    /// Whether the methods are told of the baseline, as they are by default.
    pub try_baseline: Option<bool>,
    /// The methods' own keys.
    pub options: IndexMap<String, Value>,
}

/// `[validate]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ValidateSection {
    /// Fresh games for each search's start and result.
    pub holdout_games: Option<u64>,
    /// Fresh games for each pick, and about as many for each arm's playoff.
    pub final_games: Option<u64>,
    /// Further outcomes to compare in the final.
    pub outcomes: Vec<String>,
    /// Whether the results are to hold for other instances like the study's, as they are by
    /// default. If not, its instances are all that matter.
    pub generalize: Option<bool>,
    /// The share of the instances that no search plays, so that the final has fresh ones.
    pub holdout_share: Option<f64>,
    /// The path that the final plays in place of a file setting's own, by the setting's name.
    pub files: IndexMap<String, String>,
}

/// How the starts are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// Each by itself.
    Uniform,
    /// Spread evenly, by a Sobol sequence.
    Sobol,
}

/// Where a study's instances are found.
#[derive(Clone, Debug, PartialEq)]
pub enum InstanceSource {
    /// These, of which some may name files.
    List(Vec<Value>),
    /// A glob, a folder, or a text file with one on each line.
    Path(String),
}

/// Where a study came from, which is where its paths start and what its errors point at.
#[derive(Clone, Debug, Default)]
pub enum Source {
    /// A program made it. Its paths are from the working directory.
    #[default]
    Code,
    /// A study file. Its paths are from that file's folder.
    File {
        /// As the user gave it.
        path: PathBuf,
        /// What it held.
        text: Arc<str>,
    },
    /// A coordinator or a journal gave it, as it is run. Reading it touches no disk.
    Stored,
}

/// Studies that say the same are equal, wherever they came from.
impl PartialEq for Source {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Study {
    /// A study of this game, with everything else at its default.
    pub fn new(game: &str) -> Self {
        Self { game: game.to_owned(), ..Self::default() }
    }

    /// Reads a study file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let is_a_runs = path.with_file_name(STATE_DIR).is_dir();
        let limit = if is_a_runs { limits::RUN_FILE_BYTES } else { limits::FILE_BYTES };
        Self::parse_at(&read_text(path, limit)?, path)
    }

    /// Reads `text` as if it were the file at `path`.
    pub fn parse_at(text: &str, path: &Path) -> Result<Self, Error> {
        Self::parse_from(text, Source::File { path: path.to_owned(), text: text.into() })
    }

    /// Reads the text of a study file. Its paths are from the working directory.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::parse_from(text, Source::Code)
    }

    /// Reads a study as it is run, which lists its files and touches no disk.
    pub fn parse_stored(text: &str) -> Result<Self, Error> {
        Self::parse_from(text, Source::Stored)
    }

    fn parse_from(text: &str, source: Source) -> Result<Self, Error> {
        let table = text.parse().map_err(|error| Error::syntax(&error, text, &source))?;
        match read::study(&table) {
            Ok(study) => Ok(Self { source, ..study }),
            Err(mistake) => Err(mistake.locate(&source)),
        }
    }

    /// Whether it has a baseline that its methods are told of.
    pub fn tries_baseline(&self) -> bool {
        self.baseline.is_some() && self.search.try_baseline != Some(false)
    }

    /// The text of its study file.
    pub fn to_toml(&self) -> String {
        write::text(&self.to_table())
    }

    pub(crate) fn to_table(&self) -> toml::Table {
        write::table(self)
    }

    pub(crate) fn from_table(table: &toml::Table) -> Result<Self, Mistake> {
        read::study(table)
    }
}

impl Serialize for Study {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_table().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Study {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_table(&toml::Table::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl Tune {
    /// From `min` to `max`, both included.
    pub fn range(min: impl Into<Value>, max: impl Into<Value>) -> Self {
        Self { min: Some(min.into()), max: Some(max.into()), ..Self::default() }
    }

    /// Its `min` and its `max`, if it has both and they are numbers.
    pub fn ends(&self) -> Option<[f64; 2]> {
        Some([self.min.as_ref()?.as_real()?, self.max.as_ref()?.as_real()?])
    }

    /// Where a value lies from its `min` to its `max`, from 0 to 1, if it is a range of numbers.
    pub fn place(&self, value: &Value) -> Option<f64> {
        let [min, max] = self.ends()?;
        let mut values = [min, max, value.as_real()?];
        if self.log == Some(true) {
            values = values.map(libm::log);
        }
        let [min, max, value] = values;
        (min < max).then(|| (value - min) / (max - min))
    }

    /// One of these values.
    pub fn choices(values: impl IntoIterator<Item: Into<Value>>) -> Self {
        Self { choices: Some(values.into_iter().map(Into::into).collect()), ..Self::default() }
    }
}

impl Sampling {
    pub(crate) const ALL: [Self; 2] = [Self::Uniform, Self::Sobol];

    /// As a study file spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Uniform => "uniform",
            Self::Sobol => "sobol",
        }
    }
}
