//! Finds what a scenario's games need: its instances, and the files that its runner mentions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use uphill_study::{read_lines, tidy_path};

use super::scenario::Scenario;
use super::{Home, Line, Result};

/// The files that a script names, from where it runs or from where it is, and those that they name.
pub fn needed_by(runner: &Path, arena: &Path) -> BTreeSet<PathBuf> {
    let (mut needed, mut unread) = (BTreeSet::from([runner.to_owned()]), vec![runner.to_owned()]);
    while let Some(script) = unread.pop() {
        // What is not text is a program, whose needs cannot be read.
        let lines = read_lines(&script).unwrap_or_default();
        let is_part = |c: char| c.is_alphanumeric() || "_-+./".contains(c);
        for word in lines.iter().flat_map(|(_, line)| line.split(|c| !is_part(c))) {
            // A word may follow a variable, as in `$HERE/solver`, or be a Python module.
            let names = [word, word.split_once('/').map_or("", |it| it.1), &format!("{word}.py")];
            for dir in [arena, script.parent().unwrap_or(arena)] {
                let relative = names.iter().filter(|name| !name.starts_with('/'));
                for path in relative.map(|name| tidy_path(&dir.join(name))) {
                    if path.is_file() && needed.insert(path.clone()) {
                        unread.push(path);
                    }
                }
            }
        }
    }
    needed.remove(runner);
    needed
}

/// The `train` or `test` instances: their names, or else the folder whose files they are.
pub fn instances(
    scenario: &Scenario,
    kind: &str,
    default: &str,
    home: &Home,
) -> Result<Option<std::result::Result<Vec<String>, String>>> {
    let (dir_key, file_key) = (format!("{kind}InstancesDir"), format!("{kind}InstancesFile"));
    let has_dir = !scenario.text(&dir_key, default).is_empty();
    let dir = scenario.path(&dir_key, default)?;
    if !scenario.has(&file_key) {
        return match (has_dir, dir.is_dir()) {
            (false, _) => Ok(None),
            (true, true) => Ok(Some(Err(format!("./{}", home.name(&dir))))),
            _ => {
                Err(scenario.error(&dir_key, format_args!("there is no folder {}", dir.display())))
            }
        };
    }
    // Without a folder a line is passed as it is, so a file in it is found from where games run.
    let (arena, mut seen) = (scenario.path("execDir", ".")?, BTreeSet::new());
    let name = |line: Line| {
        let (first, rest) = line.text.split_once(char::is_whitespace).unwrap_or((&line.text, ""));
        let path = tidy_path(&if has_dir { &dir } else { &arena }.join(first));
        let name = if has_dir || path.is_file() {
            format!("{} {}", home.name(&path), rest.trim()).trim_end().to_owned()
        } else {
            line.text.clone()
        };
        if seen.insert(name.clone()) { Ok(name) } else { Err(line.error("this is listed twice")) }
    };
    let names = Line::all(&scenario.file(&file_key, "")?)?.into_iter().map(name);
    Ok(Some(names.collect::<Result<Vec<_>>>()?).filter(|names| !names.is_empty()).map(Ok))
}
