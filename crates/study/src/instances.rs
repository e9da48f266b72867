//! What a study's games are played on, and how a seed and some settings become a job.
//!
//! A study lists its instances, or a setting names files. Either way they make an [`InstanceSet`],
//! which consecutive seeds take in turn, so any run of games is spread evenly. Outside a job a file
//! setting is only its text, so neither a method nor the journal knows of paths.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};
use uphill_game::{
    Domain, Fetch, File, Game, Instance, Invalid, Job, Phase, Schema, Settings, Value,
};
use uphill_search::Seeds;

use crate::InputFiles;

/// A setting's value that begins so is itself the file's text.
const INLINE: char = '{';
const INLINE_NAME: &str = "the setting's own text";

/// All of a study's instances.
#[derive(Clone, Debug, Default)]
pub struct Instances {
    listed: Option<Arc<InstanceSet>>,
    /// By the places of the settings that are files.
    settings: BTreeMap<usize, FileSetting>,
}

#[derive(Clone, Debug)]
struct FileSetting {
    /// A network is part of who plays, and not of what is played on.
    names_instances: bool,
    /// The files that each of its paths stands for.
    sets: BTreeMap<String, Arc<InstanceSet>>,
}

/// The instances that settings are tuned on, and any others that the final plays in their place.
#[derive(Clone, Debug)]
pub(crate) struct InstanceSet {
    tuning: Vec<Member>,
    held_out: Vec<Member>,
}

#[derive(Clone, Debug)]
struct Member {
    instance: Arc<Instance>,
    /// If a setting names it. A worker has it only once it has fetched it.
    file: OnceLock<Arc<File>>,
}

/// Makes the jobs of one choice of settings, one for each seed.
#[derive(Clone, Debug)]
pub struct JobTemplate {
    settings: Arc<Settings>,
    seeds: Seeds,
    /// The set that gives a job its instance.
    instances: Option<Arc<InstanceSet>>,
    /// The set that gives each file setting its file, by the setting's place.
    files: Vec<(usize, Arc<InstanceSet>)>,
}

/// Whether a file setting's value is a path, and not empty or the text itself.
pub(crate) fn is_path(value: &str) -> bool {
    !value.is_empty() && !value.starts_with(INLINE)
}

impl InstanceSet {
    /// Each list is in the order of its names.
    pub fn new(tuning: Vec<Value>, held_out: Vec<Value>) -> Self {
        let members = |names: Vec<Value>, first: usize, is_held_out| {
            let member = |(number, name)| Member {
                instance: Arc::new(Instance { name, number, is_held_out }),
                file: OnceLock::new(),
            };
            (first..).zip(names).map(member).collect()
        };
        let after = tuning.len() + 1;
        Self { tuning: members(tuning, 1, false), held_out: members(held_out, after, true) }
    }

    /// Held-out instances that are asked for by name, and so are played in every phase.
    pub fn held_out_only(names: Vec<Value>) -> Self {
        Self { tuning: Self::new(Vec::new(), names).held_out, held_out: Vec::new() }
    }

    /// Names that sort together are often alike, and a short run must not meet only one kind.
    pub fn shuffled(mut self) -> Self {
        for members in [&mut self.tuning, &mut self.held_out] {
            members.sort_by_cached_key(|member| Sha256::digest(member.instance.name.to_string()));
        }
        self
    }

    /// Moves a share of the tuning instances to the final, and leaves at least one on each side.
    /// They are chosen by their places, so that sets which go together, like maps and their
    /// scenarios, stay in step.
    fn hold_out(&mut self, share: f64, seeds: Seeds) {
        let count = self.tuning.len();
        if count < 2 {
            return;
        }
        let mut places = Vec::from_iter(0..count);
        places.sort_by_cached_key(|&place| seeds.instance_rank(place));
        places.truncate(((share * count as f64).round() as usize).clamp(1, count - 1));
        for &place in &places {
            let mut member = self.tuning[place].clone();
            Arc::make_mut(&mut member.instance).is_held_out = true;
            self.held_out.push(member);
        }
        let (held_out, mut place) = (BTreeSet::from_iter(places), 0..);
        self.tuning.retain(|_| place.next().is_some_and(|place| !held_out.contains(&place)));
    }

    fn members(&self, phase: Phase) -> &[Member] {
        if phase == Phase::Final && !self.held_out.is_empty() {
            &self.held_out
        } else {
            &self.tuning
        }
    }

    fn pick(&self, seed: u64, phase: Phase) -> Option<&Member> {
        let members = self.members(phase);
        members.get(seed.checked_rem(members.len() as u64)? as usize)
    }
}

impl Instances {
    /// None yet, for a game with this schema.
    pub fn new(schema: &Schema) -> Self {
        let mut settings = BTreeMap::new();
        for (place, setting) in schema.settings.iter().enumerate() {
            if setting.domain.is_file() {
                let names_instances = setting.domain == Domain::File;
                settings.insert(place, FileSetting { names_instances, sets: BTreeMap::new() });
            }
        }
        Self { listed: None, settings }
    }

    pub(crate) fn set_listed(&mut self, set: InstanceSet) {
        self.listed = Some(Arc::new(set));
    }

    /// Has `path`, as the value of the file setting at `place`, stand for `set`.
    pub(crate) fn insert(&mut self, place: usize, path: &str, set: InstanceSet) {
        if let Some(setting) = self.settings.get_mut(&place) {
            setting.sets.insert(path.to_owned(), Arc::new(set));
        }
    }

    /// Whether the study names `path` for the setting at `place`.
    pub fn has(&self, place: usize, path: &str) -> bool {
        self.settings.get(&place).is_some_and(|setting| setting.sets.contains_key(path))
    }

    /// Reads the files that a path from the working directory stands for, as the value of the
    /// setting at `place`. They hold in every phase. It does nothing if the setting is no file.
    pub fn insert_typed(&mut self, place: usize, path: &str) -> Result<(), Invalid> {
        if !self.settings.contains_key(&place) || !is_path(path) {
            return Ok(());
        }
        let mut files = InputFiles::in_working_directory();
        let names = files.ship(path).map_err(Invalid)?;
        let set =
            InstanceSet::new(names.iter().map(|name| name.as_str().into()).collect(), Vec::new());
        let loaded = load([&set], &mut |name, to| files.copy(name, to));
        loaded.map_err(|why| Invalid(why.to_string()))?;
        self.insert(place, path, set);
        Ok(())
    }

    /// Reads every file that a setting names into memory, unless that is done.
    pub fn load(&self, fetch: Fetch) -> io::Result<()> {
        load(self.file_sets(), fetch)
    }

    fn file_sets(&self) -> impl Iterator<Item = &InstanceSet> {
        self.settings.values().flat_map(|setting| setting.sets.values()).map(|set| &**set)
    }

    /// The sets that games are played on, which those of networks are not.
    fn played_on(&self) -> impl Iterator<Item = &InstanceSet> {
        let settings = self.settings.values().filter(|setting| setting.names_instances);
        settings.flat_map(|setting| setting.sets.values()).chain(&self.listed).map(|set| &**set)
    }

    /// Holds out a share of each set that games are played on.
    pub(crate) fn hold_out(&mut self, share: f64, seeds: Seeds) {
        let settings = self.settings.values_mut().filter(|setting| setting.names_instances);
        for set in settings.flat_map(|setting| setting.sets.values_mut()).chain(&mut self.listed) {
            Arc::make_mut(set).hold_out(share, seeds);
        }
    }

    /// Whether the study has none, listed or as files.
    pub fn is_empty(&self) -> bool {
        self.played_on().next().is_none()
    }

    /// The size of the smallest set that has several to tune on, if any has.
    pub fn fewest_in_a_set(&self) -> Option<usize> {
        self.played_on().map(|set| set.tuning.len()).filter(|count| *count > 1).min()
    }

    /// Whether the setting at this place names some.
    pub fn are_named_by(&self, place: usize) -> bool {
        self.settings.get(&place).is_some_and(|setting| setting.names_instances)
    }

    /// Whether the final plays some that nothing else does.
    pub fn has_held_out(&self) -> bool {
        self.played_on().any(|set| !set.held_out.is_empty())
    }

    /// How many consecutive seeds of a phase it takes to meet all that `settings` are played on.
    pub fn count(&self, settings: &Settings, phase: Phase) -> u64 {
        let sets = self.named_by(settings).map(|(_, set)| set).chain(&self.listed);
        sets.map(|set| set.members(phase).len() as u64).max().unwrap_or(1).max(1)
    }

    /// The files that are loaded, by their names.
    pub(crate) fn files(&self) -> BTreeMap<&str, &File> {
        let members = self.file_sets().flat_map(|set| set.tuning.iter().chain(&set.held_out));
        members.filter_map(|member| member.file.get()).map(|file| (&*file.name, &**file)).collect()
    }

    fn named_by<'a>(
        &'a self,
        settings: &'a Settings,
    ) -> impl Iterator<Item = (usize, &'a Arc<InstanceSet>)> {
        let sets = self.settings.iter();
        sets.filter_map(|(&place, it)| Some((place, it.sets.get(settings[place].as_text()?)?)))
    }

    /// What makes the jobs of these settings. A file that they hold themselves is parsed once for
    /// all of those.
    pub fn template(&self, mut settings: Settings, seeds: Seeds) -> JobTemplate {
        for &place in self.settings.keys() {
            if let Value::Text(text) = settings[place].clone()
                && text.starts_with(INLINE)
            {
                settings.attach(place, File::new(INLINE_NAME, &*text));
            }
        }
        let files: Vec<_> =
            self.named_by(&settings).map(|(place, set)| (place, Arc::clone(set))).collect();
        let played_on = files.iter().filter(|(place, _)| self.settings[place].names_instances);
        // Of equally large sets the first, such as a map before its scenario.
        let largest = played_on.map(|(_, set)| set).rev().max_by_key(|set| set.tuning.len());
        let instances = self.listed.as_ref().or(largest).cloned();
        JobTemplate { settings: Arc::new(settings), seeds, instances, files }
    }
}

fn load<'a>(sets: impl IntoIterator<Item = &'a InstanceSet>, fetch: Fetch) -> io::Result<()> {
    let mut loaded: BTreeMap<String, Arc<File>> = BTreeMap::new();
    let members = sets.into_iter().flat_map(|set| set.tuning.iter().chain(&set.held_out));
    for member in members.filter(|member| member.file.get().is_none()) {
        let name = member.instance.name.to_string();
        if !loaded.contains_key(&name) {
            let mut bytes = Vec::new();
            fetch(&name, &mut bytes)
                .map_err(|why| io::Error::other(format!("cannot read {name}: {why}")))?;
            loaded.insert(name.clone(), File::new(&name, encoding_rs::UTF_8.decode(&bytes).0));
        }
        member.file.get_or_init(|| Arc::clone(&loaded[&name]));
    }
    Ok(())
}

impl JobTemplate {
    /// The settings, without the files that depend on a seed.
    pub fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    /// The job with this seed, in the phase that the seed belongs to.
    pub fn job(&self, seed: u64) -> Job {
        self.job_in(self.seeds.phase(seed), seed)
    }

    fn job_in(&self, phase: Phase, seed: u64) -> Job {
        let mut settings = Arc::clone(&self.settings);
        for (place, set) in &self.files {
            if let Some(file) = set.pick(seed, phase).and_then(|member| member.file.get()) {
                Arc::make_mut(&mut settings).attach(*place, Arc::clone(file));
            }
        }
        let member = self.instances.as_ref().and_then(|set| set.pick(seed, phase));
        Job { settings, seed, phase, instance: member.map(|it| Arc::clone(&it.instance)) }
    }

    /// Has the game check these settings with each file that they could get.
    pub fn check(&self, game: &dyn Game) -> Result<(), Invalid> {
        let has_held_out = self.files.iter().any(|(_, set)| !set.held_out.is_empty());
        let phases: &[Phase] =
            if has_held_out { &[Phase::Search, Phase::Final] } else { &[Phase::Search] };
        for &phase in phases {
            let turns = self.files.iter().map(|(_, set)| set.members(phase).len()).max();
            for turn in 0..turns.unwrap_or(1).max(1) {
                game.check(&self.job_in(phase, turn as u64).settings)?;
            }
        }
        // Such as a network that would be evolved for an agent that has no use for one.
        for (place, setting) in game.schema().settings.iter().enumerate() {
            if self.settings.attached(place).is_some_and(|file| !file.is_read()) {
                let name = &setting.name;
                return Err(Invalid(format!("with these settings the game does not use `{name}`")));
            }
        }
        Ok(())
    }
}
