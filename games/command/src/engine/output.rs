//! Takes in a process's output in bounded memory, however much there is.

use std::borrow::Cow;

const ESCAPE: u8 = 0x1b;

/// The longest line that can be a reply.
pub const LINE_BYTES: usize = 64 << 10;

const TAIL_BYTES: usize = 2000;
const TAIL_LINES: usize = 12;

/// Cuts a stream into lines. A line past [`LINE_BYTES`] keeps one byte more than that.
#[derive(Default)]
pub struct Lines {
    open: Vec<u8>,
    /// The last that was not blank.
    pub last: Vec<u8>,
}

impl Lines {
    pub fn feed(&mut self, bytes: &[u8], mut each: impl FnMut(&[u8])) {
        // A progress bar ends its lines with a carriage return alone.
        let ends_line = |byte: &u8| matches!(byte, b'\n' | b'\r');
        for part in bytes.split_inclusive(ends_line) {
            let room = LINE_BYTES + 1 - self.open.len();
            self.open.extend(&part[..part.len().min(room)]);
            if part.last().is_some_and(ends_line) {
                if !self.open.trim_ascii().is_empty() {
                    each(&self.open);
                    std::mem::swap(&mut self.open, &mut self.last);
                }
                self.open.clear();
            }
        }
    }
}

/// The end of a stream.
#[derive(Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    pub fn feed(&mut self, bytes: &[u8]) {
        self.0.extend(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..]);
        self.0.drain(..self.0.len().saturating_sub(TAIL_BYTES));
    }

    /// Its last lines, each indented on a line of its own.
    pub fn show(&self) -> String {
        let cut = if self.0.len() == TAIL_BYTES { "…" } else { "" };
        let text = format!("{cut}{}", String::from_utf8_lossy(&self.0));
        let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = &lines[lines.len().saturating_sub(TAIL_LINES)..];
        last.iter().map(|line| format!("\n    {}", printable(line))).collect()
    }
}

/// The start of a line, fit for a message.
pub fn quote(line: &[u8]) -> String {
    const SHOWN: usize = 200;
    let line = line.trim_ascii();
    let more = if line.len() > SHOWN { "…" } else { "" };
    format!("`{}{more}`", printable(&String::from_utf8_lossy(&line[..line.len().min(SHOWN)])))
}

/// Text that does nothing to a terminal.
pub fn printable(text: &str) -> String {
    String::from_utf8_lossy(&without_escapes(text.as_bytes())).replace(char::is_control, " ")
}

/// A line without the control sequences that colour it or move the cursor.
pub fn without_escapes(line: &[u8]) -> Cow<'_, [u8]> {
    if !line.contains(&ESCAPE) {
        return line.into();
    }
    let mut parts = line.split(|byte| *byte == ESCAPE);
    let mut plain = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        // Its parameters come after the bracket, and a letter or the like ends it.
        let end = part.iter().skip(1).position(|byte| !(0x20..0x40).contains(byte));
        match (part.first(), end) {
            (Some(b'['), Some(end)) if (0x40..0x7f).contains(&part[end + 1]) => {
                plain.extend(&part[end + 2..]);
            }
            _ => plain.extend([ESCAPE].iter().chain(part)),
        }
    }
    plain.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_however_the_stream_is_cut() {
        let stream = b"one\r\n\n 10%\r100%\n \t\ntwo\nunended";
        for size in 1..=stream.len() {
            let (mut lines, mut found) = (Lines::default(), Vec::new());
            for part in stream.chunks(size) {
                lines.feed(part, |line| found.push(quote(line)));
            }
            assert_eq!(found, ["`one`", "`10%`", "`100%`", "`two`"]);
        }
    }

    #[test]
    fn a_flood_takes_bounded_memory() {
        let (mut lines, mut tail) = (Lines::default(), Tail::default());
        for _ in 0..100 {
            lines.feed(&[b'1'; 10_000], |_| panic!("no line has ended"));
            tail.feed(&[b'1'; 10_000]);
        }
        assert_eq!((lines.open.len(), tail.0.len()), (LINE_BYTES + 1, TAIL_BYTES));
    }
}
