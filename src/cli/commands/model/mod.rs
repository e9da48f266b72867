//! `uphill model`.

mod output;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{fs, io, thread};

use uphill_game::Game;
use uphill_player::{
    CrossFit, Direction, LookaheadConfig, Move, PlayerModel, Prediction, Recording, Style, Weights,
};

use super::Threads;
use super::play::assignments;
use super::replay::recorded_text;
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(after_help = "`uphill games player` lists the settings, such as depth=3")]
pub struct Model {
    /// One player's recorded games or folders of them, and any settings to change
    #[arg(value_name = "REPLAY|KEY=VALUE", required = true)]
    words: Vec<String>,
    /// Write every prediction to a .parquet file
    #[arg(long, value_name = "FILE", value_parser = parquet_path)]
    out: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
}

struct Recorded {
    name: String,
    moves: Vec<Move>,
}

enum Predictor {
    KeepGoing,
    /// A style's weights, or those on the command line.
    Fixed(&'static str, Weights),
    Fitted(CrossFit),
}

impl Model {
    pub fn execute(self) -> Result {
        let is_setting = |word: &String| word.contains('=') && !Path::new(word).exists();
        let (changes, paths): (Vec<_>, Vec<_>) = self.words.into_iter().partition(is_setting);
        let (player, changes) = (PlayerModel::new(), assignments(&changes)?);
        if paths.is_empty() || changes.iter().any(|change| change.0 == "recording") {
            return Err(Error::input("name the recorded games, as in `uphill model game.txt`"));
        }
        let schema = player.schema();
        let settings = schema.assign(schema.defaults(), changes)?;
        let files = files(&paths)?;
        let real = |path: &PathBuf| path.canonicalize().ok();
        if let Some(out) = self.out.as_ref().and_then(real)
            && files.iter().any(|file| real(file).as_ref() == Some(&out))
        {
            return Err(Error::input("--out names one of the recorded games"));
        }
        let recorded = read(&files, &LookaheadConfig::new(&settings), self.threads.count())?;

        let games: Vec<_> = recorded.iter().map(|game| &*game.moves).collect();
        let given = Some(Weights::new(&settings)).filter(|it| *it != Style::Conqueror.weights());
        let mut predictors = vec![Predictor::KeepGoing];
        predictors.extend(Style::ALL.map(|style| Predictor::Fixed(style.name(), style.weights())));
        predictors.extend(given.map(|weights| Predictor::Fixed("given", weights)));
        predictors.push(Predictor::Fitted(CrossFit::new(&games)));
        if let Some(path) = &self.out {
            save(path, &recorded, &predictors)?;
        }
        let fitted = uphill_player::fit(games.iter().copied().flatten());
        Ok(output::print(&recorded, &predictors, &fitted)?)
    }
}

impl Predictor {
    fn name(&self) -> &'static str {
        match self {
            Self::KeepGoing => "keep going",
            Self::Fixed(name, _) => name,
            Self::Fitted(_) => "fitted",
        }
    }

    fn predict(&self, place: usize, it: &Move) -> Direction {
        match self {
            Self::KeepGoing => it.onward,
            Self::Fixed(_, weights) => it.predict(weights),
            Self::Fitted(fit) => it.predict(fit.weights(place)),
        }
    }
}

/// A folder stands for the files in it that are neither hidden nor tables of predictions.
fn files(paths: &[String]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !Path::new(path).is_dir() {
            files.push(path.into());
            continue;
        }
        let list = || fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>();
        let mut inside: Vec<PathBuf> =
            list().map_err(|why| Error::input(format!("{path}: {why}")))?;
        let is_shown = |name: &OsStr| !name.as_encoded_bytes().starts_with(b".");
        inside.retain(|it| it.is_file() && it.file_name().is_some_and(is_shown));
        inside.retain(|it| it.extension().is_none_or(|it| it != "parquet"));
        if inside.is_empty() {
            return Err(Error::input(format!("{path}: there is no file in it")));
        }
        inside.sort();
        files.extend(inside);
    }
    Ok(files)
}

fn read(
    files: &[PathBuf],
    config: &LookaheadConfig,
    threads: NonZeroUsize,
) -> Result<Vec<Recorded>> {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let read = |path: &PathBuf| {
        let name = path.display().to_string();
        let text = recorded_text(path)?;
        let lines = hasher.hash_one(Vec::from_iter(text.trim_end().lines()));
        let recording =
            Recording::read(&text).map_err(|why| Error::input(format!("{name}: {why}")))?;
        Ok((Recorded { name, moves: recording.moves(config) }, lines))
    };
    thread::scope(|scope| {
        let shares = files.chunks(files.len().div_ceil(threads.get()));
        let readers: Vec<_> = shares
            .map(|share| scope.spawn(move || share.iter().map(read).collect::<Result<Vec<_>>>()))
            .collect();
        let (mut all, mut seen) = (Vec::new(), BTreeSet::new());
        for reader in readers {
            for (game, lines) in reader.join().expect("reading does not panic")? {
                // Twice the same moves would make a verdict seem surer than it is.
                if seen.insert(lines) {
                    all.push(game);
                } else {
                    tracing::warn!("{} is a copy of another game, and is left out", game.name);
                }
            }
        }
        Ok(all)
    })
}

fn save(path: &Path, recorded: &[Recorded], predictors: &[Predictor]) -> Result {
    let word = |way: Direction| ["up", "right", "down", "left"][way as usize];
    let pairs = recorded.iter().flat_map(|game| predictors.iter().map(move |it| (game, it)));
    let rows = pairs.flat_map(|(game, predictor)| {
        game.moves.iter().enumerate().map(move |(place, it)| Prediction {
            recording: &game.name,
            predictor: predictor.name(),
            tick: it.tick,
            level: it.level,
            from: [it.from.x, it.from.y],
            is_at_junction: it.is_at_junction,
            made: word(it.made),
            predicted: word(predictor.predict(place, it)),
        })
    });
    Prediction::write_all(path, rows).map_err(Error::system)
}

/// Holding to the extension keeps a slip of the hand from writing over a recording.
fn parquet_path(text: &str) -> std::result::Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_parquet = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("parquet"));
    match path.parent() {
        _ if !is_parquet => Err("it must end in .parquet"),
        Some(folder) if !Path::new(".").join(folder).is_dir() => Err("its folder does not exist"),
        _ => Ok(path),
    }
}
