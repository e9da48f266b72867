//! `uphill replay`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use uphill_analysis::Finalist;
use uphill_game::{Film, Game, Settings, Viewer};
use uphill_replay::{Clip, Key, Screen};
use uphill_report::Champion;
use uphill_study::{Catalog, Offer};
use uphill_tables::Tables;

use super::play::{assignments, subject, with_typed_files};
use crate::error::{Error, Result};
use crate::{games, terminal};

/// A longer one, as with an evolved network in it, is of no use on a screen.
const LONGEST_COMMAND: usize = 500;
const MOST_RECORDING_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
#[command(
    after_help = "Keys: space pauses, ← and → step, ↑ and ↓ jump, + and - change the speed, q quits"
)]
pub struct Replay {
    /// A game's name, a study file, a finished study's folder for its champion, or a recorded game
    #[arg(value_name = "GAME|STUDY|DIR|FILE")]
    subject: String,
    /// Settings to change. With a folder, those under [compare] choose the arm
    #[arg(value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// The game's seed [default: 0, or with a folder that of the champion's median game]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Write a .gif, or the game's own replay text to a .txt or to `-`, and show nothing
    #[arg(long, value_name = "FILE", value_parser = output)]
    out: Option<Output>,
    /// Play it yourself with the arrow keys, and record it in a new .txt file that --out names
    #[arg(long, requires = "out", conflicts_with_all = ["from", "to", "zoom"])]
    keyboard: bool,
    /// The first frame to show
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    from: u32,
    /// The last frame to show [default: the game's last]
    #[arg(long, value_name = "N")]
    to: Option<u32>,
    /// A multiple of the game's own speed
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = speed)]
    speed: f64,
    /// How many times to enlarge a GIF
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=8))]
    zoom: u8,
}

#[derive(Clone)]
enum Output {
    Gif(PathBuf),
    /// To standard output, without a path.
    Text(Option<PathBuf>),
}

impl Replay {
    pub fn execute(self) -> Result {
        if self.keyboard {
            return self.record();
        }
        let film = self.film()?;
        let clip = self.clip(&*film)?;
        match &self.out {
            None => watch(&*film, &clip),
            Some(Output::Gif(path)) => save(path, &uphill_replay::gif(&*film, &clip)?),
            Some(Output::Text(_)) if clip.frames.len() < film.frames() => Err(Error::bad_input(
                "replay text holds a whole game, so leave out --from and --to",
            )),
            Some(Output::Text(path)) => {
                let text =
                    film.text().ok_or_else(|| Error::bad_input("this game has no replay text"))?;
                path.as_ref()
                    .map_or_else(|| Ok(terminal::print(&text)?), |it| save(it, text.as_bytes()))
            }
        }
    }

    fn film(&self) -> Result<Box<dyn Film>> {
        let catalog = games::catalog()?;
        if !self.is_recording(&catalog) {
            return self.start(|viewer, settings, seed| Ok(viewer.film(settings, seed)?));
        }
        if !self.settings.is_empty() || self.seed.is_some() {
            return Err(Error::bad_input("a recorded game takes no settings and no seed"));
        }
        let named = |why| Error::bad_input(format_args!("{}: {why}", self.subject));
        recording(Path::new(&self.subject), &catalog).map_err(named)
    }

    fn is_recording(&self, catalog: &Catalog) -> bool {
        let path = Path::new(&self.subject);
        catalog.find(&self.subject).is_err()
            && path.is_file()
            && path.extension().is_none_or(|it| it != "toml")
    }

    /// Hands `begin` the game that the arguments name.
    fn start<T>(&self, begin: impl FnOnce(&dyn Viewer, &Settings, u64) -> Result<T>) -> Result<T> {
        let (path, changes) = (Path::new(&self.subject), assignments(&self.settings)?);
        let (game, plan) = subject(&self.subject)?;
        let game = with_typed_files(game, &changes, plan.as_ref())?;
        let schema = game.schema();
        let viewer = game.viewer().ok_or_else(|| {
            Error::bad_input(format_args!("a `{}` game draws nothing to watch", schema.name))
        })?;
        let (base, seed) = match &plan {
            Some(_) if path.is_dir() => champion(path, &*game, &changes, self.seed)?,
            Some(plan) => (plan.base.clone(), self.seed.unwrap_or(0)),
            None => (schema.defaults(), self.seed.unwrap_or(0)),
        };
        let settings = schema.assign(base, changes)?;
        game.check(&settings)?;
        match plan.map(|plan| plan.game_words(&settings, seed)) {
            Some(words) if words.len() > LONGEST_COMMAND => tracing::info!("this is seed {seed}"),
            Some(words) => tracing::info!("this is: uphill replay {words}"),
            None => {}
        }
        begin(viewer, &settings, seed)
    }

    /// The file is made before play and grows with it, so that no game is played and then lost.
    fn record(&self) -> Result {
        let Some(Output::Text(Some(path))) = &self.out else {
            return Err(Error::bad_input("--keyboard records replay text, so --out needs a .txt"));
        };
        if self.is_recording(&games::catalog()?) {
            return Err(Error::bad_input("--keyboard plays a new game, and not a recorded one"));
        }
        let mut game = self.start(|viewer, settings, seed| {
            let live = viewer.live(settings, seed);
            Ok(live.ok_or_else(|| Error::bad_input("people cannot play this game"))??)
        })?;
        let name = path.display();
        let mut file = File::create_new(path).map_err(|why| match why.kind() {
            ErrorKind::AlreadyExists => Error::bad_input(format_args!(
                "{name} exists, and a recording is never written over; choose another name"
            )),
            _ => Error::bad_input(format_args!("{name}: cannot write: {why}")),
        })?;
        // A person's game cannot be played again, so `save` must be able to tell it from an agent's.
        let mut permissions = file.metadata()?.permissions();
        permissions.set_readonly(true);
        let _where_modes_work = file.set_permissions(permissions);
        let played = Screen::open()
            .map(|screen| uphill_replay::play(&mut *game, self.speed, screen, &mut file));
        match file.metadata()?.len() {
            0 => fs::remove_file(path)?,
            _ => tracing::info!("recorded in {name}: {}", game.frame().status),
        }
        ending(played.ok_or_else(|| Error::bad_input("playing needs a terminal"))??)
    }

    fn clip(&self, film: &dyn Film) -> Result<Clip> {
        let (from, all) = (self.from as usize, film.frames());
        let to = self.to.map_or(all, |to| all.min(to as usize));
        if from > to {
            return Err(Error::bad_input(format_args!(
                "--from {from} is past the last frame, {to}"
            )));
        }
        Ok(Clip { frames: from - 1..to, speed: self.speed, zoom: self.zoom })
    }
}

/// The settings of the best champion among the arms that `changes` fit, and `seed` or else that of
/// its median game.
fn champion(
    dir: &Path,
    game: &dyn Game,
    changes: &[(&str, &str)],
    seed: Option<u64>,
) -> Result<(Settings, u64)> {
    let (summary, tables, schema) =
        (uphill_analysis::analyze(dir)?, Tables::open(dir)?, game.schema());
    // Values are compared as the game reads them, so that 1 and 1.0 name the same arm.
    let asked = schema.assign(schema.defaults(), changes.iter().copied())?;
    let fits = |finalist: &&Finalist| {
        let mut named =
            finalist.arm.iter().filter(|(key, _)| changes.iter().any(|it| it.0 == &**key));
        named.all(|(key, value)| schema.setting_index(key).is_ok_and(|it| asked[it] == *value))
    };
    let finalist = summary.champions.iter().find(fits).ok_or_else(|| {
        Error::bad_input(format_args!("{} has no champion for such an arm", dir.display()))
    })?;
    let champion = Champion::new(finalist, &tables, game)?;
    let seed = seed.map_or_else(|| champion.median_game().map(|(seed, _)| seed), Ok)?;
    Ok((champion.settings, seed))
}

pub fn recorded_text(path: &Path) -> std::result::Result<String, String> {
    let text =
        uphill_tables::read_text(path, MOST_RECORDING_BYTES).map_err(|why| why.to_string())?;
    text.ok_or_else(|| format!("a recorded game may have up to {} MiB", MOST_RECORDING_BYTES >> 20))
}

/// The film in a file of any game's. If none reads it, the one that read furthest says why.
fn recording(path: &Path, catalog: &Catalog) -> std::result::Result<Box<dyn Film>, String> {
    let text = recorded_text(path)?;
    let readings = catalog.offers().filter_map(|offer| match offer {
        Offer::BuiltIn(game) => game.viewer()?.open(&text),
        Offer::Described(_) => None,
    });
    let best =
        readings.max_by_key(|reading| reading.as_ref().err().map_or(usize::MAX, |it| it.line));
    best.ok_or("no game reads recordings")?.map_err(|why| why.to_string())
}

fn watch(film: &dyn Film, clip: &Clip) -> Result {
    let screen = Screen::open().ok_or_else(|| {
        Error::bad_input("watching needs a terminal; to write a file, add --out game.gif")
    })?;
    ending(uphill_replay::watch(film, clip, screen)?)
}

fn ending(quit: Key) -> Result {
    if quit == Key::CtrlC { Err(Error::Interrupted) } else { Ok(()) }
}

fn save(path: &Path, contents: &[u8]) -> Result {
    let describe = |why| format!("{}: cannot write: {why}", path.display());
    if fs::metadata(path).is_ok_and(|it| !it.is_file()) {
        return Err(Error::bad_input(format_args!("{} is not a plain file", path.display())));
    } else if fs::metadata(path).is_ok_and(|it| it.permissions().readonly()) {
        let why = "is read-only, as a person's recording is; choose another name";
        return Err(Error::bad_input(format_args!("{} {why}", path.display())));
    }
    let mut file = AtomicWriteFile::open(path).map_err(|why| Error::bad_input(describe(why)))?;
    file.write_all(contents)
        .and_then(|()| file.commit())
        .map_err(|why| Error::failed(describe(why)))
}

fn output(text: &str) -> std::result::Result<Output, &'static str> {
    let extension = Path::new(text).extension().unwrap_or_default().to_ascii_lowercase();
    match extension.to_str() {
        _ if text == "-" => Ok(Output::Text(None)),
        Some("gif") => Ok(Output::Gif(text.into())),
        Some("txt") => Ok(Output::Text(Some(text.into()))),
        _ => Err("it must end in .gif or .txt, or be `-`"),
    }
}

fn speed(text: &str) -> std::result::Result<f64, &'static str> {
    let speed = text.parse().ok().filter(|speed| (0.05..=100.0).contains(speed));
    speed.ok_or("it must be a number from 0.05 to 100")
}
