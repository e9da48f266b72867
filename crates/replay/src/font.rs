//! A tiny typeface, for the line under a GIF's frames.

use uphill_game::{Shape, Spot};

const LETTERS: &str = "0123456789abcdefghijklmnopqrstuvwxyz.,:-/%";

/// Five rows of three dots, one octal digit to a row.
const GLYPHS: [u16; LETTERS.len()] = [
    0o75557, 0o26227, 0o71747, 0o71317, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717,
    0o25755, 0o65656, 0o34443, 0o65556, 0o74647, 0o74644, 0o34553, 0o55755, 0o72227, 0o11152,
    0o55655, 0o44447, 0o57755, 0o65555, 0o25552, 0o65644, 0o25563, 0o65655, 0o34216, 0o72222,
    0o55557, 0o55552, 0o55775, 0o55255, 0o55222, 0o71247, 0o00002, 0o00024, 0o02020, 0o00700,
    0o11244, 0o51245,
];

pub const HEIGHT: f32 = 5.0;
const PITCH: f32 = 4.0;

/// The dots of `text`, from its top left corner. A character that the face lacks is a space.
pub fn dots(text: &str, [left, top]: Spot) -> impl Iterator<Item = Shape> {
    text.chars().enumerate().flat_map(move |(place, letter)| {
        let glyph = LETTERS.find(letter.to_ascii_lowercase()).map_or(0, |index| GLYPHS[index]);
        (0..15u8).filter(move |dot| glyph >> (14 - dot) & 1 == 1).map(move |dot| {
            let [x, y] =
                [left + place as f32 * PITCH + f32::from(dot % 3), top + f32::from(dot / 3)];
            Shape::Rect([x, y], [x + 1.0, y + 1.0])
        })
    })
}
