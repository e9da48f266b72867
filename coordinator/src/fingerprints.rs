//! Holds every machine, and every rerun, to the unshipped programs and files that the study began with.
//!
//! Only what both sides have is compared. A coordinator may lack the simulator, and a package that
//! has been added to an environment changes no game.

use std::collections::BTreeMap;

use uphill_game::Fingerprint;
use uphill_store::{Journal, Result};

pub struct Fingerprints(BTreeMap<String, Fingerprint>);

impl Fingerprints {
    pub fn load(journal: &Journal) -> Result<Self> {
        Ok(Self(journal.fingerprints()?.into_iter().map(|it| (it.name.clone(), it)).collect()))
    }

    pub fn save(&self, journal: &Journal) -> Result<()> {
        journal.set_fingerprints(self.0.values().cloned())
    }

    /// The names of those of `others` that are not as they are here.
    pub fn differing<'a>(&self, others: &'a [Fingerprint]) -> Vec<&'a str> {
        let differs = |other: &&Fingerprint| {
            let known = self.0.get(&other.name).and_then(|it| it.digest.as_ref());
            known.zip(other.digest.as_ref()).is_some_and(|(known, other)| known != other)
        };
        others.iter().filter(differs).map(|other| &*other.name).collect()
    }

    /// Adds those that are new.
    pub fn extend(&mut self, others: impl IntoIterator<Item = Fingerprint>) {
        for other in others {
            self.0.entry(other.name.clone()).or_insert(other);
        }
    }

    /// Begins anew for another simulator. What is known to be output stays that.
    pub fn forget(&mut self) {
        self.0.retain(|_, known| known.digest.is_none());
    }

    /// Notes those of this machine's that have turned out to be output, and says if there were any.
    pub fn note_outputs(&mut self, own: &[Fingerprint]) -> bool {
        let mut has_news = false;
        for Fingerprint { name, .. } in own.iter().filter(|it| it.digest.is_none()) {
            if self.0.get_mut(name).and_then(|known| known.digest.take()).is_some() {
                tracing::warn!(
                    "{name} has changed while games were played, so it is taken for their output, \
                     and is no longer watched"
                );
                has_news = true;
            }
        }
        has_news
    }
}
