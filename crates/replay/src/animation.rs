//! A film as a GIF, in which each frame holds only what changed.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Range;
use std::thread;

use gif::{DisposalMethod, Encoder, Repeat};
use uphill_game::{Color, Film, Frame};

use crate::font;
use crate::raster::{Canvas, Painter};

/// Times are in hundredths of a second. Browsers slow down frames much shorter than this.
const SHORTEST_DELAY: f64 = 4.0;
/// How long the last frame stays, before the GIF begins again.
const LAST_DELAY: u16 = 200;

/// So many frames are in memory together.
const FRAMES_AT_ONCE: usize = 64;

/// The pixel that leaves the last frame showing.
const UNCHANGED: u8 = 0;

const STRIP: Color = Color::hex(0x0d1220);
const STATUS: Color = Color::hex(0xe8ebf2);
/// The room around the status.
const MARGIN: f32 = 4.0;

/// What to take of a film.
#[derive(Clone, Debug)]
pub struct Clip {
    /// At least one, and none past the film's end.
    pub frames: Range<usize>,
    /// 1 is the game's own. A faster GIF leaves frames out.
    pub speed: f64,
    /// Pixels to a scene's unit.
    pub zoom: u8,
}

/// The bytes of a GIF that loops over a clip of a film, with each frame's status under it.
pub fn gif(film: &dyn Film, clip: &Clip) -> io::Result<Vec<u8>> {
    let each = 100.0 / (film.rate() * clip.speed);
    let stride = (SHORTEST_DELAY / each).round().max(1.0);
    let last = clip.frames.end - 1;
    let frames = || {
        let earlier = (clip.frames.start..last).step_by(stride as usize);
        earlier.chain([last]).map(|number| (number, film.frame(number)))
    };
    let palette = Palette::of(frames().map(|(_, frame)| frame));
    let mut painter = Painter::new();
    let mut paint = |frame: &Frame| paint(&mut painter, frame, clip.zoom.into(), &palette);

    let mut shown = paint(&film.frame(last));
    shown.pixels.fill(UNCHANGED);
    let side = |pixels| u16::try_from(pixels).map_err(|_| io::Error::other("too large for a GIF"));
    let (width, height) = (side(shown.width)?, side(shown.height())?);
    let mut write = || {
        let mut encoder = Encoder::new(Vec::new(), width, height, &palette.bytes)?;
        encoder.set_repeat(Repeat::Infinite)?;
        let mut patches = frames().map(|(number, frame)| {
            let before = std::mem::replace(&mut shown, paint(&frame));
            let delay = if number == last { LAST_DELAY } else { (stride * each).round() as u16 };
            gif::Frame { delay, ..changes(&before, &shown) }
        });
        loop {
            let mut chunk: Vec<_> = patches.by_ref().take(FRAMES_AT_ONCE).collect();
            if chunk.is_empty() {
                break;
            }
            compress(&mut chunk);
            for patch in &chunk {
                encoder.write_lzw_pre_encoded_frame(patch)?;
            }
        }
        encoder.into_inner()
    };
    write().map_err(io::Error::other)
}

/// Compresses frames on every core, as that is most of the work.
fn compress(frames: &mut [gif::Frame]) {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        for share in frames.chunks_mut(frames.len().div_ceil(cores)) {
            scope.spawn(|| share.iter_mut().for_each(gif::Frame::make_lzw_pre_encoded));
        }
    });
}

/// The scene, and under it a strip with the status.
fn paint(painter: &mut Painter<u8>, frame: &Frame, zoom: f32, palette: &Palette) -> Canvas<u8> {
    let mut canvas = painter.paint(&frame.scene, zoom, |color| palette.index(color));
    let top = canvas.height() as f32 / zoom + MARGIN;
    let strip = ((font::HEIGHT + 2.0 * MARGIN) * zoom) as usize * canvas.width;
    canvas.pixels.resize(canvas.pixels.len() + strip, palette.index(STRIP));
    let ink = palette.index(STATUS);
    for dot in font::dots(&frame.status, [MARGIN, top]) {
        canvas.fill(&dot, zoom, ink);
    }
    canvas
}

/// The smallest patch that turns `old` into `new`.
fn changes(old: &Canvas<u8>, new: &Canvas<u8>) -> gif::Frame<'static> {
    let (mut rows, mut columns) = (None::<Range<usize>>, None::<Range<usize>>);
    let widen = |span: &mut Option<Range<usize>>, at: usize| {
        *span = match span {
            Some(old) => Some(old.start.min(at)..old.end.max(at + 1)),
            None => Some(at..at + 1),
        };
    };
    let pairs = |y| old.row(y).iter().zip(new.row(y));
    for y in (0..new.height()).filter(|&y| old.row(y) != new.row(y)) {
        widen(&mut rows, y);
        let ends = [pairs(y).position(|(a, b)| a != b), pairs(y).rposition(|(a, b)| a != b)];
        for x in ends.into_iter().flatten() {
            widen(&mut columns, x);
        }
    }
    let (rows, columns) = (rows.unwrap_or(0..1), columns.unwrap_or(0..1));
    let mut patch = Vec::with_capacity(rows.len() * columns.len());
    for y in rows.clone() {
        let pairs = old.row(y)[columns.clone()].iter().zip(&new.row(y)[columns.clone()]);
        patch.extend(pairs.map(|(old, &new)| if *old == new { UNCHANGED } else { new }));
    }
    gif::Frame {
        left: columns.start as u16,
        top: rows.start as u16,
        width: columns.len() as u16,
        height: rows.len() as u16,
        buffer: patch.into(),
        transparent: Some(UNCHANGED),
        dispose: DisposalMethod::Keep,
        ..gif::Frame::default()
    }
}

/// The colors of some frames. If a GIF cannot hold them all, similar ones share a place.
struct Palette {
    bytes: Vec<u8>,
    places: BTreeMap<Color, u8>,
}

impl Palette {
    fn of(frames: impl Iterator<Item = Frame>) -> Self {
        let mut all = BTreeSet::from([STRIP, STATUS]);
        for Frame { scene, .. } in frames {
            let shapes = scene.backdrop.iter().chain(&scene.shapes);
            all.extend(shapes.map(|(_, color)| *color).chain([scene.background]));
        }
        let crowded = all.len() > u8::MAX.into();
        let (mut kept, mut places) = (Vec::new(), BTreeMap::new());
        for color in all {
            // Six levels of each primary make 216 colors.
            let rgb =
                if crowded { color.0.map(|it| it.saturating_add(25) / 51 * 51) } else { color.0 };
            let place = match kept.iter().position(|it| *it == rgb) {
                Some(place) => place,
                None => {
                    kept.push(rgb);
                    kept.len() - 1
                }
            };
            // The first index is `UNCHANGED`.
            places.insert(color, place as u8 + 1);
        }
        Self { bytes: [&[0; 3], kept.as_flattened()].concat(), places }
    }

    fn index(&self, color: Color) -> u8 {
        self.places[&color]
    }
}

#[cfg(test)]
mod tests {
    use uphill_game::{Scene, Shape};

    use super::*;

    /// A square that crosses the scene, and changes its color, a step in each frame.
    struct Slide;

    impl Film for Slide {
        fn frames(&self) -> usize {
            300
        }

        fn rate(&self) -> f64 {
            25.0
        }

        fn frame(&self, number: usize) -> Frame {
            let x = number as f32;
            let square =
                (Shape::Rect([x, 1.0], [x + 2.0, 3.0]), Color::hex(number as u32 * 50_000));
            let (background, backdrop) = (Color::hex(0xffffff), [].into());
            let scene = Scene { size: [302.0, 4.0], background, backdrop, shapes: vec![square] };
            Frame { scene, status: format!("step {number}") }
        }
    }

    /// Each frame's delay, and the colors in the scene's second row while it shows.
    fn decoded(clip: Clip) -> Vec<(u16, Vec<[u8; 3]>)> {
        let bytes = gif(&Slide, &clip).unwrap();
        let mut decoder = gif::Decoder::new(&bytes[..]).unwrap();
        let colors = decoder.global_palette().unwrap().as_chunks::<3>().0.to_vec();
        let (mut row, mut frames) = (vec![[1, 2, 3]; decoder.width().into()], Vec::new());
        while let Some(frame) = decoder.read_next_frame().unwrap() {
            let patch = frame.buffer.chunks(frame.width.into()).nth(1 - usize::from(frame.top));
            for (pixel, &index) in row[frame.left.into()..].iter_mut().zip(patch.unwrap()) {
                if Some(index) != frame.transparent {
                    *pixel = colors[usize::from(index)];
                }
            }
            frames.push((frame.delay, row.clone()));
        }
        frames
    }

    #[test]
    fn a_fast_clip_decodes_to_every_third_frame_and_the_last() {
        let shown = [(10, 4), (13, 4), (16, 4), (17, LAST_DELAY)].map(|(number, delay)| {
            let mut row = vec![[255; 3]; 302];
            row[number..number + 2].fill(Slide.frame(number).scene.shapes[0].1.0);
            (delay, row)
        });
        assert_eq!(decoded(Clip { frames: 10..18, speed: 3.0, zoom: 1 }), shown);
    }

    #[test]
    fn too_many_colors_come_out_near_their_own() {
        let frames = decoded(Clip { frames: 0..300, speed: 0.5, zoom: 1 });
        assert_eq!((frames.len(), frames[0].0), (300, 8));
        for (number, (_, row)) in frames.iter().enumerate() {
            let wanted = Slide.frame(number).scene.shapes[0].1.0;
            assert!(row[number].iter().zip(wanted).all(|(got, wanted)| got.abs_diff(wanted) <= 25));
        }
    }
}
