//! A network as text.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use uphill_game::BadLine;

use crate::{Link, Network, Shape};

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object with `inputs`, `outputs` and `links`")]
struct Json<'a> {
    inputs: u32,
    outputs: u32,
    links: Cow<'a, [Link]>,
}

impl Network {
    /// Reads an object with `inputs`, `outputs` and `links`, or says which line is wrong.
    pub fn parse(text: &str) -> Result<Self, BadLine> {
        let Json { inputs, outputs, links } = serde_json::from_str(text).map_err(|error| {
            let why = format!("this is not a network: {error}");
            BadLine { line: error.line(), why: why.replace(&format!(" line {}", error.line()), "") }
        })?;
        Self::new(Shape { inputs, outputs }, &links).map_err(|error| {
            // The first bracket opens the list, and each of the others a link.
            let list = text.find(r#""links""#).unwrap_or(0);
            let mut brackets = text.match_indices('[').skip_while(|(offset, _)| *offset < list);
            let bracket = error.link.and_then(|link| brackets.nth(link + 1));
            let line = bracket.map_or(1, |(offset, _)| text[..=offset].lines().count());
            BadLine { line, why: error.why }
        })
    }

    /// One line without spaces, as a search keeps every network that it tries.
    pub fn to_json(&self) -> String {
        let Shape { inputs, outputs } = self.shape;
        let json = Json { inputs, outputs, links: self.links().into() };
        serde_json::to_string(&json).expect("a network is plain data")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_is_named_with_its_line() {
        for (last, why) in [
            ("[4, 1, 1]", "the link from 4 to 1 leads into an input or the bias"),
            ("[2, 4, 1]", "the link from 2 to 4 comes from an output"),
            ("[4, 2, 7]", "the link from 4 to 2 is listed twice"),
            ("[4, 9, 1]", "the link from 4 to 9 closes a loop"),
            ("[5, 5, 1]", "the link from 5 to 5 closes a loop"),
            ("[0, 2, 1e10]", "the link from 0 to 2 has a weight beyond a billion"),
            ("[0, 2]", "invalid length 2, expected a link like [0, 21, -1.5] at column 6"),
            ("[-1, 2, 1]", "invalid value: integer `-1`, expected u32 at column 3"),
        ] {
            let head = r#"{"tags": [[]], "inputs": 1, "outputs": 1, "links": ["#;
            let text = format!("{head}\n[4, 2, 1], [9, 4, 1],\r\n{last}\n]}}");
            let bad = Network::parse(&text).unwrap_err();
            assert!(bad.line == 3 && bad.why.ends_with(why), "{bad}");
        }
    }

    #[test]
    fn the_longest_chain_is_read_and_a_longer_one_refused() {
        let shape = Shape { inputs: 1, outputs: 1 };
        let chain = |links: u32| Vec::from_iter((2..2 + links).map(|to| Link(to + 1, to, 1.0)));
        let longest = Network::new(shape, &chain(10_000)).unwrap();
        assert_eq!(longest.depths()[2], 10_001);
        assert!(Network::new(shape, &chain(10_001)).is_err());
    }
}
