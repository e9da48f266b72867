//! What the game draws of the leading champion. It is saved in the run's folder, where the report
//! finds it, so that the report needs no game.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};
use uphill_analysis::{Summary, numbers};
use uphill_game::{Film, Game, Viewer};
use uphill_replay::Clip;
use uphill_tables::{Layout, Tables};

use crate::files::{Folder, digest};
use crate::{Champion, Error, Result};

pub const DIR: &str = "pictures";
const INDEX: &str = "index.toml";
const ANIMATION: &str = "median-game.gif";

/// A longer game is sped up to take about this many seconds.
const ANIMATION_SECONDS: f64 = 40.0;
/// What all the pictures may add to the page.
const MOST_BYTES: usize = 1_400_000;

#[derive(Serialize, Deserialize)]
struct Index {
    /// A hash of the study that the pictures are of.
    study: String,
    picture: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub file: String,
    pub title: String,
    pub caption: String,
    /// The file as a data URL, unless the page has no room for it.
    #[serde(skip)]
    pub url: Option<String>,
}

/// Has the game draw the leading champion of the tables in `dir`, if it can.
pub fn draw_pictures(dir: &Path, summary: &Summary, game: &dyn Game) -> Result {
    let (tables, folder) = (Tables::open(dir)?, Folder::at(dir.join(DIR)));
    let Some((viewer, leader)) = game.viewer().zip(summary.champions.first()) else {
        return folder.hold([]);
    };
    let champion = Champion::new(leader, &tables, game)?;
    let mut drawn = vec![animation(viewer, &champion, summary, dir)?];
    for picture in champion.with_games(|games| viewer.pictures(&champion.settings, games))? {
        let (file, svg) = (format!("{}.svg", picture.name), uphill_replay::svg(&picture));
        let entry = Entry { file, title: picture.title, caption: picture.caption, url: None };
        drawn.push((entry, svg.into_bytes()));
    }

    let (picture, contents): (Vec<_>, Vec<_>) = drawn.into_iter().unzip();
    let index = Index { study: study_hash(tables.layout()), picture };
    let text = toml::to_string(&index).expect("an index is plain data");
    let names = index.picture.into_iter().map(|entry| entry.file);
    folder.hold(names.zip(contents).chain([(INDEX.to_owned(), text.into_bytes())]))
}

fn animation(
    viewer: &dyn Viewer,
    champion: &Champion,
    summary: &Summary,
    dir: &Path,
) -> Result<(Entry, Vec<u8>)> {
    let (seed, score) = champion.median_game()?;
    let film = viewer.film(&champion.settings, seed)?;
    let (speed, gif) = fitted(&*film).map_err(Error::write(&dir.join(DIR).join(ANIMATION)))?;
    let pace = if speed > 1.0 { format!(", at {speed} times its speed") } else { String::new() };
    let (outcome, score) = (&summary.objective.outcome, numbers::amount(score));
    let caption = format!("The final game with the median {outcome} ({score}){pace}.");
    Ok((Entry { file: ANIMATION.into(), title: "A typical game".into(), caption, url: None }, gif))
}

/// The whole film as a GIF that leaves room on the page, and the speed that this took.
fn fitted(film: &dyn Film) -> std::io::Result<(f64, Vec<u8>)> {
    let seconds = film.frames() as f64 / film.rate();
    let mut clip =
        Clip { frames: 0..film.frames(), speed: (seconds / ANIMATION_SECONDS).ceil(), zoom: 1 };
    loop {
        let gif = uphill_replay::gif(film, &clip)?;
        if gif.len() <= MOST_BYTES * 2 / 3 || clip.speed >= seconds {
            return Ok((clip.speed, gif));
        }
        clip.speed *= 2.0;
    }
}

/// The pictures in `dir` that were drawn for this study.
pub fn found(dir: &Path, layout: &Layout) -> Vec<Entry> {
    let folder = Folder::at(dir.join(DIR));
    let index = folder.get(INDEX).and_then(|text| toml::from_slice::<Index>(&text).ok());
    let entries = index.filter(|index| index.study == study_hash(layout)).map(|it| it.picture);
    let mut room = MOST_BYTES;
    let embed = |entry: Entry| {
        let kind = if entry.file.ends_with(".gif") { "gif" } else { "svg+xml" };
        let encoded = BASE64_STANDARD.encode(folder.get(&entry.file)?);
        let url = room.checked_sub(encoded.len()).map(|left| {
            room = left;
            format!("data:image/{kind};base64,{encoded}")
        });
        Some(Entry { url, ..entry })
    };
    entries.into_iter().flatten().filter_map(embed).collect()
}

fn study_hash(layout: &Layout) -> String {
    digest(&[layout.study.as_bytes(), &layout.rules.to_le_bytes(), &[layout.partial.into()]])
}
