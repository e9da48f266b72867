//! `uphill replay`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use uphill_analysis::Finalist;
use uphill_game::{Film, Job, Viewer};
use uphill_replay::{Clip, Key, Screen};
use uphill_report::Champion;
use uphill_study::{CatalogEntry, Plan};

use super::play::{assignments, simulator};
use crate::cli::terminal;
use crate::{Catalog, Error, Result, RunFolder};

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
    pub fn execute(self, catalog: &Catalog) -> Result {
        if self.keyboard {
            return self.record(catalog);
        }
        let film = self.film(catalog)?;
        let clip = self.clip(&*film)?;
        match &self.out {
            None => watch(&*film, &clip),
            Some(Output::Gif(path)) => save(path, &uphill_replay::gif(&*film, &clip)?),
            Some(Output::Text(_)) if clip.frames.len() < film.frames() => {
                Err(Error::input("replay text holds a whole game, so leave out --from and --to"))
            }
            Some(Output::Text(path)) => {
                let text =
                    film.text().ok_or_else(|| Error::input("this game has no replay text"))?;
                match path {
                    Some(path) => save(path, text.as_bytes()),
                    None => Ok(terminal::print(&text)?),
                }
            }
        }
    }

    fn film(&self, catalog: &Catalog) -> Result<Box<dyn Film>> {
        if !self.is_recording(catalog) {
            return self.start(catalog, |viewer, job| Ok(viewer.film(job)?));
        }
        if !self.settings.is_empty() || self.seed.is_some() {
            return Err(Error::input("a recorded game takes no settings and no seed"));
        }
        recording(Path::new(&self.subject), catalog)
    }

    fn is_recording(&self, catalog: &Catalog) -> bool {
        let path = Path::new(&self.subject);
        catalog.find(&self.subject).is_err()
            && path.is_file()
            && path.extension().is_none_or(|it| it != "toml")
    }

    /// Hands `begin` the game that the arguments name.
    fn start<T>(
        &self,
        catalog: &Catalog,
        begin: impl FnOnce(&dyn Viewer, &Job) -> Result<T>,
    ) -> Result<T> {
        let (path, changes) = (Path::new(&self.subject), assignments(&self.settings)?);
        let mut simulator = simulator(&self.subject, catalog)?;
        if simulator.game().viewer().is_none() {
            let name = &simulator.game().schema().name;
            return Err(Error::input(format!("a `{name}` game draws nothing to watch")));
        }
        let mut seed = self.seed.unwrap_or(0);
        if let Some(plan) = simulator.plan()
            && path.is_dir()
        {
            let run = RunFolder::open(path)?;
            let finalist = champion(&run, plan, &changes)?;
            let champion = Champion::new(finalist, run.tables(), plan)?;
            if self.seed.is_none() {
                seed = champion.median_game()?.0.seed;
            }
            simulator.set_to(finalist)?;
        }
        simulator.set(changes)?;
        let job = simulator.job(seed)?;
        match simulator.plan().map(|plan| plan.job_words(&job)) {
            Some(words) if words.len() > LONGEST_COMMAND => tracing::info!("this is seed {seed}"),
            Some(words) => tracing::info!("this is: uphill replay {words}"),
            None => {}
        }
        begin(simulator.game().viewer().expect("it has one"), &job)
    }

    /// The file is made before play and grows with it, so that no game is played and then lost.
    fn record(&self, catalog: &Catalog) -> Result {
        let Some(Output::Text(Some(path))) = &self.out else {
            return Err(Error::input("--keyboard records replay text, so --out needs a .txt"));
        };
        if self.is_recording(catalog) {
            return Err(Error::input("--keyboard plays a new game, and not a recorded one"));
        }
        let mut game = self.start(catalog, |viewer, job| {
            let live = viewer.live(job);
            Ok(live.ok_or_else(|| Error::input("people cannot play this game"))??)
        })?;
        let name = path.display();
        let mut file = File::create_new(path).map_err(|why| match why.kind() {
            ErrorKind::AlreadyExists => Error::input(format!(
                "{name} exists, and a recording is never written over; choose another name"
            )),
            _ => Error::input(format!("{name}: cannot write: {why}")),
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
        ending(played.ok_or_else(|| Error::input("playing needs a terminal"))??)
    }

    fn clip(&self, film: &dyn Film) -> Result<Clip> {
        let (from, all) = (self.from as usize, film.frames());
        let to = self.to.map_or(all, |to| all.min(to as usize));
        if from > to {
            return Err(Error::input(format!("--from {from} is past the last frame, {to}")));
        }
        Ok(Clip { frames: from - 1..to, speed: self.speed, zoom: self.zoom })
    }
}

/// The best champion among the arms that `changes` fit.
fn champion<'a>(run: &'a RunFolder, plan: &Plan, changes: &[(&str, &str)]) -> Result<&'a Finalist> {
    // Values are compared as the game reads them, so that 1 and 1.0 name the same arm.
    let schema = plan.game.schema();
    let asked = schema.assign(schema.defaults(), changes.iter().copied())?;
    let fits = |finalist: &&Finalist| {
        let mut named =
            finalist.arm.iter().filter(|(key, _)| changes.iter().any(|it| it.0 == &**key));
        named.all(|(key, value)| asked.value(key) == value)
    };
    let none = || Error::input(format!("{} has no champion for such an arm", run.dir().display()));
    run.summary().champions.iter().find(fits).ok_or_else(none)
}

pub fn recorded_text(path: &Path) -> Result<String> {
    uphill_study::read_text(path, MOST_RECORDING_BYTES).map_err(Error::input)
}

/// The film in a file of any game's. If none reads it, the one that read furthest says why.
fn recording(path: &Path, catalog: &Catalog) -> Result<Box<dyn Film>> {
    let text = recorded_text(path)?;
    let readings = catalog.games().iter().filter_map(|entry| match entry {
        CatalogEntry::Game(game) => game.viewer()?.open(&text),
        CatalogEntry::Factory(_) => None,
    });
    let best =
        readings.max_by_key(|reading| reading.as_ref().err().map_or(usize::MAX, |it| it.line));
    let best = best.ok_or_else(|| Error::input("no game reads recordings"))?;
    best.map_err(|why| Error::input(format!("{}: {why}", path.display())))
}

fn watch(film: &dyn Film, clip: &Clip) -> Result {
    let screen = Screen::open().ok_or_else(|| {
        Error::input("watching needs a terminal; to write a file, add --out game.gif")
    })?;
    ending(uphill_replay::watch(film, clip, screen)?)
}

fn ending(quit: Key) -> Result {
    if quit == Key::CtrlC { Err(Error::interrupted()) } else { Ok(()) }
}

fn save(path: &Path, contents: &[u8]) -> Result {
    let describe = |why| format!("{}: cannot write: {why}", path.display());
    if fs::metadata(path).is_ok_and(|it| !it.is_file()) {
        return Err(Error::input(format!("{} is not a plain file", path.display())));
    } else if fs::metadata(path).is_ok_and(|it| it.permissions().readonly()) {
        let why = "is read-only, as a person's recording is; choose another name";
        return Err(Error::input(format!("{} {why}", path.display())));
    }
    let mut file = AtomicWriteFile::open(path).map_err(|why| Error::input(describe(why)))?;
    file.write_all(contents)
        .and_then(|()| file.commit())
        .map_err(|why| Error::system(describe(why)))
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
