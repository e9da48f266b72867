//! Finds the files that a scenario's runner mentions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use uphill_study::{read_lines, tidy_path};

/// The files that a script names, from where it runs or from where it is, and those that they name.
/// A folder counts if it holds `instance`, as in `problems/$4`.
pub fn needed_by(runner: &Path, arena: &Path, instance: Option<&str>) -> BTreeSet<PathBuf> {
    let (mut needed, mut unread) = (BTreeSet::from([runner.to_owned()]), vec![runner.to_owned()]);
    let instance = instance.map(Path::new).filter(|path| path.is_relative());
    while let Some(script) = unread.pop() {
        // What is not text is a program, whose needs cannot be read.
        let lines = read_lines(&script).unwrap_or_default();
        let is_part = |c: char| c.is_alphanumeric() || "_-+./".contains(c);
        for word in lines.iter().flat_map(|(_, line)| line.split(|c| !is_part(c))) {
            // A word may follow a variable, as in `$HERE/solver`, or be a Python module.
            let names = [word, word.split_once('/').map_or("", |it| it.1), &format!("{word}.py")];
            for dir in [arena, script.parent().unwrap_or(arena)] {
                let relative = names.iter().filter(|name| !name.starts_with('/'));
                for name in relative.filter(|name| Path::new(name).file_name().is_some()) {
                    let path = tidy_path(&dir.join(name));
                    if path.is_file() && needed.insert(path.clone()) {
                        unread.push(path);
                    } else if instance.is_some_and(|instance| path.join(instance).is_file()) {
                        needed.insert(path);
                    }
                }
            }
        }
    }
    needed.remove(runner);
    needed
}
