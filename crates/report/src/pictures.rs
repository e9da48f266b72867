//! What the game draws of the answer. It is saved in the run's folder, where the report
//! finds it, so that the report needs no game.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};
use uphill_analysis::{Summary, numbers};
use uphill_game::Film;
use uphill_replay::Clip;
use uphill_study::Plan;
use uphill_tables::{Layout, Tables};

use crate::files::{Folder, digest};
use crate::{Champion, Error, Result};

pub const DIR: &str = "pictures";
const INDEX: &str = "index.toml";
const ANIMATION: &str = "median-game.gif";

/// A longer game is sped up to take about this many seconds.
const ANIMATION_SECONDS: f64 = 40.0;
/// A larger animation is sped up further, to leave room on the page.
const ANIMATION_BYTES: usize = 900_000;

#[derive(Serialize, Deserialize)]
struct Index {
    /// A hash of the study that the pictures are of.
    study: String,
    picture: Vec<SavedPicture>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedPicture {
    pub file: String,
    pub title: String,
    pub caption: String,
    /// The file as a data URL, unless the page has no room for it.
    #[serde(skip)]
    pub url: Option<String>,
}

/// Has the game draw the answer of the tables in `dir`, if it can.
pub fn draw_pictures(dir: &Path, summary: &Summary, plan: &Plan) -> Result {
    let (tables, folder) = (Tables::open(dir)?, Folder::at(dir.join(DIR)));
    let is_whole =
        |entries: Vec<SavedPicture>| entries.iter().all(|it| folder.get(&it.file).is_some());
    // An unfinished study may have another champion by now.
    if !summary.partial && listed(&folder, tables.layout()).is_some_and(is_whole) {
        return Ok(());
    }
    let Some((viewer, answer)) = plan.game.viewer().zip(summary.answer.as_ref()) else {
        return folder.replace_all([]);
    };
    let champion = Champion::new(&answer.finalist, &tables, plan)?;
    let (job, score) = champion.median_game()?;
    let mut drawn = vec![animation(&*viewer.film(&job)?, score, summary, dir)?];
    for picture in champion.with_games(|games| viewer.pictures(&job.settings, games))? {
        let (file, svg) = (format!("{}.svg", picture.name), uphill_replay::svg(&picture));
        let entry =
            SavedPicture { file, title: picture.title, caption: picture.caption, url: None };
        drawn.push((entry, svg.into_bytes()));
    }

    let (picture, contents): (Vec<_>, Vec<_>) = drawn.into_iter().unzip();
    let index = Index { study: study_hash(tables.layout()), picture };
    let text = toml::to_string(&index).expect("an index is plain data");
    let names = index.picture.into_iter().map(|entry| entry.file);
    folder.replace_all(names.zip(contents).chain([(INDEX.to_owned(), text.into_bytes())]))
}

fn animation(
    film: &dyn Film,
    score: f64,
    summary: &Summary,
    dir: &Path,
) -> Result<(SavedPicture, Vec<u8>)> {
    let (speed, gif) = fitted(film).map_err(Error::write(&dir.join(DIR).join(ANIMATION)))?;
    let pace = if speed > 1.0 { format!(", at {speed} times its speed") } else { String::new() };
    let (outcome, score) = (&summary.objective.outcome, numbers::amount(score));
    let caption = format!("The final game with the median {outcome} ({score}){pace}.");
    Ok((
        SavedPicture { file: ANIMATION.into(), title: "A typical game".into(), caption, url: None },
        gif,
    ))
}

/// The whole film as a GIF that leaves room on the page, and the speed that this took.
fn fitted(film: &dyn Film) -> std::io::Result<(f64, Vec<u8>)> {
    let seconds = film.frames() as f64 / film.rate();
    let mut clip =
        Clip { frames: 0..film.frames(), speed: (seconds / ANIMATION_SECONDS).ceil(), zoom: 1 };
    loop {
        let gif = uphill_replay::gif(film, &clip)?;
        if gif.len() <= ANIMATION_BYTES || clip.speed >= seconds {
            return Ok((clip.speed, gif));
        }
        clip.speed *= 2.0;
    }
}

/// The pictures in `dir` that were drawn for this study. Their URLs take at most `room` bytes.
pub fn found(dir: &Path, layout: &Layout, mut room: usize) -> Vec<SavedPicture> {
    let folder = Folder::at(dir.join(DIR));
    let embed = |entry: SavedPicture| {
        let kind = if entry.file.ends_with(".gif") { "gif" } else { "svg+xml" };
        let encoded = BASE64_STANDARD.encode(folder.get(&entry.file)?);
        if encoded.len() > room {
            return Some(entry);
        }
        room -= encoded.len();
        Some(SavedPicture { url: Some(format!("data:image/{kind};base64,{encoded}")), ..entry })
    };
    listed(&folder, layout).into_iter().flatten().filter_map(embed).collect()
}

fn listed(folder: &Folder, layout: &Layout) -> Option<Vec<SavedPicture>> {
    let index: Index = toml::from_slice(&folder.get(INDEX)?).ok()?;
    if index.study == study_hash(layout) { Some(index.picture) } else { None }
}

fn study_hash(layout: &Layout) -> String {
    digest(&[layout.study.as_bytes(), &layout.rules.to_le_bytes(), &[layout.partial.into()]])
}
