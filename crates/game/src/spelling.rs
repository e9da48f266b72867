//! Looks a name up, and suggests the nearest spelling when it is not there.

use std::fmt;

/// More valid names than this are too many to list in a message.
pub const MOST_LISTED: usize = 16;

/// A name that is not among the valid ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unknown {
    what: String,
    name: String,
    valid: Vec<String>,
}

impl Unknown {
    /// Finds `name` among `valid`. `what` says what they name, such as "setting".
    pub fn position<'a>(
        what: &str,
        name: &str,
        valid: impl IntoIterator<Item = &'a str, IntoIter: Clone>,
    ) -> Result<usize, Self> {
        let valid = valid.into_iter();
        valid.clone().position(|candidate| candidate == name).ok_or_else(|| Self {
            what: what.to_owned(),
            name: name.to_owned(),
            valid: valid.map(str::to_owned).collect(),
        })
    }

    fn nearest(&self) -> Option<&str> {
        let typed = self.name.trim().to_lowercase();
        let similarity = |valid: &str| strsim::jaro_winkler(&typed, &valid.to_lowercase());
        let rated = self.valid.iter().map(|valid| (similarity(valid), valid.as_str()));
        rated
            .filter(|(similarity, _)| *similarity > 0.75)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|x| x.1)
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown {} `{}`", self.what, self.name.escape_debug())?;
        match self.nearest() {
            Some(nearest) => write!(f, ": did you mean `{nearest}`?"),
            None if (1..=MOST_LISTED).contains(&self.valid.len()) => {
                write!(f, ": expected one of {}", self.valid.join(", "))
            }
            None => Ok(()),
        }
    }
}

impl std::error::Error for Unknown {}

#[cfg(test)]
mod tests {
    use super::*;

    fn complaint(name: &str) -> String {
        Unknown::position("setting", name, ["ghost", "ghosts", "power"]).unwrap_err().to_string()
    }

    #[test]
    fn a_slip_gets_the_nearest_spelling() {
        assert_eq!(complaint("pwoer"), "unknown setting `pwoer`: did you mean `power`?");
        assert_eq!(complaint("GHOSTS"), "unknown setting `GHOSTS`: did you mean `ghosts`?");
    }

    #[test]
    fn a_stranger_gets_the_list() {
        assert_eq!(complaint("x"), "unknown setting `x`: expected one of ghost, ghosts, power");
    }
}
