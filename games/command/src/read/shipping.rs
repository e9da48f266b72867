//! Finds what a command needs from the study's folder: the files to ship, and the environments to
//! link to. A whole path means that place on each machine, so nothing is shipped for it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use uphill_study::{Entry, GameConfig, InputFiles, Mistake, read_text, tidy_path};

use super::command::Command;
use crate::environments::{self, UV_FILES};
use crate::python;
use crate::words::{LARGEST_SCRIPT, parts, without_comments};

#[derive(Default)]
pub struct Shipping {
    /// A shipped file's name, or what each machine is to look for.
    pub program: String,
    /// The files that `files`, the command or a setting's value names.
    pub named: BTreeSet<String>,
    pub environments: BTreeMap<String, PathBuf>,
    /// All the text that was searched.
    pub texts: Vec<String>,
}

/// Whether a file is of a kind that is shipped without being named. A study as it is run lists such
/// files only under `[hashes]`, since they cannot be found again without its folder.
pub fn is_companion(name: &str) -> bool {
    python::is_module(name) || UV_FILES.contains(&name.rsplit('/').next().unwrap_or(name))
}

impl Shipping {
    pub fn of(
        command: &Command,
        folder: Option<&str>,
        config: &mut GameConfig,
    ) -> Result<Self, Mistake> {
        let (table, mut shipping) = (config.options.clone(), Self::default());
        if let Some(given) = table.read("environments", Entry::table)? {
            for (name, entry) in given.entries() {
                shipping.link_given(name, &entry, config.files)?;
            }
        }
        for item in table.read("files", Entry::items)?.unwrap_or_default() {
            shipping.ship_listed(item.text()?, config.files).map_err(|why| item.bad_value(why))?;
        }
        let program = command.program.text()?;
        shipping.set_program(program, config.files).map_err(|it| command.program.bad_value(it))?;
        shipping.texts.push(program.to_owned());
        for (entry, text) in &command.texts {
            for part in parts(text) {
                shipping.offer(part, config.files).map_err(|why| entry.bad_value(why))?;
            }
            shipping.texts.push(text.clone());
        }
        let in_table = |why| table.key().bad_key(why);
        for setting in &config.settings {
            for choice in setting.domain.names() {
                shipping.offer(choice, config.files).map_err(in_table)?;
                shipping.texts.push(choice.to_string());
            }
        }
        if let Some(home) = home(config.files) {
            let path = command.env.get("PYTHONPATH").and_then(toml::Value::as_str);
            shipping.add_companions(&home, folder, path, config.files).map_err(in_table)?;
        }
        Ok(shipping)
    }

    fn link_given(&mut self, name: &str, entry: &Entry, files: &InputFiles) -> Result<(), Mistake> {
        let name = tidy_path(Path::new(name));
        if !name.is_relative() || name.file_name().is_none() {
            return Err(entry.bad_key("this is not a path from the study file"));
        }
        let place = tidy_path(&files.dir().unwrap_or(Path::new("/")).join(entry.text()?));
        self.environments.insert(name.display().to_string(), place);
        Ok(())
    }

    fn ship_listed(&mut self, pattern: &str, files: &mut InputFiles) -> Result<(), String> {
        if self.link(pattern, files) {
            return Ok(());
        }
        for name in files.find(pattern)? {
            if !self.link(&name, files) {
                let outside = "give its path from the study file, with `..` if need be";
                self.named.insert(files.offer(&name)?.ok_or(outside)?);
            }
        }
        Ok(())
    }

    fn set_program(&mut self, text: &str, files: &mut InputFiles) -> Result<(), String> {
        let is_relative = Path::new(text).is_relative();
        // A bare name is never an environment's, though both may be called `env`.
        let is_bare = !text.contains('/');
        let shipped = if is_bare { files.offer(text)? } else { self.offer(text, files)? };
        self.named.extend(shipped.clone());
        self.program = match shipped {
            Some(name) if files.digests[&name].executable => name,
            Some(name) => {
                return Err(format!(
                    "{name} is not executable: use `chmod +x`, or put its interpreter first"
                ));
            }
            // Whether it is there is each machine's to say.
            None if files.is_sealed() || !is_bare && self.link(text, files) => text.to_owned(),
            None if text.contains(' ') && is_relative => {
                return Err("no shell splits this: give each word in its own quotes".into());
            }
            None if text.is_empty() || text.contains('/') && is_relative => {
                return Err("there is no such file. Paths are from the study file's folder".into());
            }
            None => text.to_owned(),
        };
        Ok(())
    }

    /// Ships the file that `word` names, if it names one that can be shipped.
    fn offer(&mut self, word: &str, files: &mut InputFiles) -> Result<Option<String>, String> {
        if Path::new(word).is_absolute() || self.link(word, files) {
            return Ok(None);
        }
        let name = files.offer(word)?;
        self.named.extend(name.clone());
        Ok(name)
    }

    /// Links the environment that `path` is or leads into, if there is one.
    fn link(&mut self, path: &str, files: &InputFiles) -> bool {
        let is_linked = environments::split(self.environments.keys(), path).is_some();
        if is_linked || self.environments.contains_key(path) {
            return true;
        }
        let Some(home) = home(files) else { return false };
        let Some(name) = environments::around(&home, path) else { return false };
        self.environments.insert(name.clone(), tidy_path(&home.join(name)));
        true
    }

    /// What the named files and programs use in their turn.
    fn add_companions(
        &mut self,
        home: &Path,
        folder: Option<&str>,
        python_path: Option<&str>,
        files: &mut InputFiles,
    ) -> Result<(), String> {
        // A wrapper may be what starts an environment's Python, or `uv`.
        let mut texts = self.texts.clone();
        for part in self.texts.iter().flat_map(|text| parts(text)) {
            let name = tidy_path(Path::new(part)).display().to_string();
            if self.named.contains(&name) {
                let script = read_text(&home.join(&name), LARGEST_SCRIPT).unwrap_or_default();
                let is_script = script.starts_with("#!") || name.ends_with(".sh");
                if python::is_module(&name) {
                    texts.extend(script.lines().take(1).filter(|_| is_script).map(str::to_owned));
                } else if is_script {
                    texts.push(without_comments(&script));
                }
            }
        }
        for part in texts.iter().flat_map(|text| parts(text)) {
            // It may follow `#!`, or a variable as in `$HERE/.venv/bin/python`.
            let path = part.trim_start_matches("#!");
            let after_variable = path.split_once('/').filter(|(first, _)| first.contains('$'));
            let path = after_variable.map_or(path, |(_, rest)| rest).trim_start_matches('/');
            let is_named = path != "env" && environments::is_environment(&home.join(path));
            if is_named || path.contains("/bin/") || path.ends_with("/bin") {
                self.link(path, files);
            }
        }

        let start = Path::new(folder.unwrap_or_default());
        if environments::uses_manager(&texts) {
            let words: Vec<_> = texts.iter().flat_map(|text| parts(text)).collect();
            let folder_after = |flags: &[&str]| {
                let given = words.windows(2).filter(|pair| flags.contains(&pair[0]));
                let folders = given.map(|pair| start.join(pair[1]));
                folders.filter(|dir| dir.is_relative()).find(|dir| home.join(dir).is_dir())
            };
            let (named, entered) =
                (folder_after(&["--project"]), folder_after(&["--directory", "cd"]));
            let project = environments::project(
                home,
                named.as_deref().or(entered.as_deref()).unwrap_or(start),
            );
            let sources = environments::sources(&home.join(&project));
            for name in UV_FILES.map(PathBuf::from).into_iter().chain(sources) {
                files.offer(&project.join(name).to_string_lossy())?;
            }
            // `--project` names the copy, and uv would point the user's own environment at that.
            if named.is_none() {
                self.link(&project.join(".venv").to_string_lossy(), files);
            }
        }

        let mut roots = vec![start.to_owned(), PathBuf::new(), PathBuf::from("src")];
        roots.extend(python_path.unwrap_or_default().split(':').map(|root| start.join(root)));
        let mut imports = python::Imports::new(home, roots);
        imports.add_command(&self.texts);
        self.named.iter().for_each(|name| imports.add_script(Path::new(name)));
        for module in imports.finish() {
            if module.is_relative() {
                files.offer(&module.to_string_lossy())?;
            }
        }
        Ok(())
    }
}

/// The study file's folder, unless the study is one as it was run, for which nothing is looked for.
fn home(files: &InputFiles) -> Option<PathBuf> {
    if files.is_sealed() { None } else { files.dir().map(Path::to_owned) }
}
