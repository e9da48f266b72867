//! What the journal keeps about the whole study.

use std::collections::BTreeMap;

use prost::Message;
use uphill_game::Fingerprint;
use uphill_proto::wire;
use uphill_search::Versions;

use crate::{Error, Journal, Result};

/// A study as it is run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StudyText {
    /// The text of `study.toml`.
    pub text: String,
    /// The keys in it that were defaults, each by its names from the top.
    pub defaults: Vec<Vec<String>>,
}

/// The checksum of each table that was written from a journal, by its file's name. It is empty if
/// none was, or if an earlier format did not record them.
pub type TableChecksums = BTreeMap<String, u32>;

impl Journal {
    /// The study, unless none has begun here.
    pub fn study(&self) -> Result<Option<StudyText>> {
        let Some(text) = self.text_note("study")? else { return Ok(None) };
        let list = self.text_note("defaults")?.unwrap_or_default();
        let defaults = list.parse::<toml::Value>().and_then(toml::Value::try_into);
        let defaults = defaults.map_err(|why| Error::Damaged(why.message().to_owned()))?;
        Ok(Some(StudyText { text, defaults }))
    }

    /// Replaces the study.
    pub fn set_study(&self, study: &StudyText) -> Result<()> {
        self.set_note("study", study.text.as_bytes())?;
        self.set_note("defaults", toml::Value::from(study.defaults.clone()).to_string().as_bytes())
    }

    /// The versions of the code that the study was last run with.
    pub fn versions(&self) -> Result<Versions> {
        Ok(wire::Versions::decode(&*self.note("versions")?.unwrap_or_default())?.into())
    }

    /// Replaces the versions.
    pub fn set_versions(&self, versions: Versions) -> Result<()> {
        self.set_note("versions", &wire::Versions::from(versions).encode_to_vec())
    }

    /// How far the study had come when that was last noted.
    pub fn progress(&self) -> Result<wire::Progress> {
        Ok(wire::Progress::decode(&*self.note("progress")?.unwrap_or_default())?)
    }

    /// Notes how far the study has come.
    pub fn set_progress(&self, progress: &wire::Progress) -> Result<()> {
        self.set_note("progress", &progress.encode_to_vec())
    }

    /// What the games have used of their machines' own.
    pub fn fingerprints(&self) -> Result<Vec<Fingerprint>> {
        let note = self.note("fingerprints")?.unwrap_or_default();
        let (mut rest, mut all) = (&*note, Vec::new());
        while !rest.is_empty() {
            all.push(wire::Fingerprint::decode_length_delimited(&mut rest)?.into());
        }
        Ok(all)
    }

    /// Replaces the fingerprints.
    pub fn set_fingerprints(&self, all: impl IntoIterator<Item = Fingerprint>) -> Result<()> {
        let encode = |it| wire::Fingerprint::from(it).encode_length_delimited_to_vec();
        self.set_note("fingerprints", &Vec::from_iter(all.into_iter().flat_map(encode)))
    }

    /// How many bytes of the games' own files have been kept.
    pub fn kept_bytes(&self) -> Result<u64> {
        Ok(self.text_note("kept")?.and_then(|text| text.parse().ok()).unwrap_or(0))
    }

    /// Replaces that count.
    pub fn set_kept_bytes(&self, bytes: u64) -> Result<()> {
        self.set_note("kept", bytes.to_string().as_bytes())
    }

    /// A sentence for each change to the simulator across which games were kept.
    pub fn accepted_changes(&self) -> Result<Vec<String>> {
        Ok(self.text_note("accepted")?.unwrap_or_default().lines().map(str::to_owned).collect())
    }

    /// Adds such a sentence.
    pub fn add_accepted_change(&self, sentence: &str) -> Result<()> {
        let mut all = self.accepted_changes()?;
        self.has_earlier.set(None);
        all.push(sentence.replace('\n', " "));
        self.set_note("accepted", all.join("\n").as_bytes())
    }

    /// The tables that were last written. Unless the study is done, they are an earlier study's.
    pub fn table_checksums(&self) -> Result<TableChecksums> {
        let text = self.text_note("tables")?.unwrap_or_default();
        toml::from_str(&text).map_err(|why| Error::Damaged(why.message().to_owned()))
    }

    /// Replaces those.
    pub fn set_table_checksums(&self, tables: &TableChecksums) -> Result<()> {
        self.set_note("tables", toml::to_string(tables).expect("they are plain data").as_bytes())
    }

    /// Whether games may have been lost to damage since the study was last taken up.
    pub fn is_salvaged(&self) -> Result<bool> {
        Ok(self.note("salvaged")?.is_some_and(|note| note == [1]))
    }

    /// Replaces that mark.
    pub fn set_salvaged(&self, is_salvaged: bool) -> Result<()> {
        self.set_note("salvaged", &[is_salvaged.into()])
    }

    pub(crate) fn check_notes(&self) -> Result<()> {
        let sql = "SELECT 1 FROM notes WHERE checksum IS NOT checksum(name, value)";
        match self.one(sql, [], |_| Ok(()))? {
            Some(()) => Err(Error::Damaged("a row of its notes fails its checksum".into())),
            None => Ok(()),
        }
    }

    pub(crate) fn text_note(&self, name: &str) -> Result<Option<String>> {
        Ok(self.note(name)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    fn note(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.one("SELECT value FROM notes WHERE name = ?", [name], |row| row.get(0))
    }

    fn set_note(&self, name: &str, value: &[u8]) -> Result<()> {
        self.execute("REPLACE INTO notes VALUES (?, ?)", (name, value)).map(drop)
    }
}
