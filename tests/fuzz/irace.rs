//! irace's scenarios, parameters, configurations and lists of instances. No runner is started.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use fastrand::Rng;
use uphill_study::{Plan, Study};

use crate::mutation::{fuzz, mutate};

const FILES: [(&str, &str); 4] = [
    (
        "scenario.txt",
        r#".hundred <- 10 ^ 2; seed = 7L
trainInstancesFile = paste0("instances", '.txt')  # a comment
testInstances = c(8:9, "ten")
configurationsFile = "initial.txt"
targetCmdline = "{seed} --on '{instance}' {bound} {targetRunnerArgs}"
minExperiments = (2 *
    .hundred - 1)
boundMax = 5
targetRunnerTimeout = 60
"#,
    ),
    (
        "parameters.txt",
        r#"kind  "--"        c      (fast, "very slow")
level "--level "  o      (1, 2, 3)
rate  "--rate="   r,log  (0.01, 1.0)  | kind == "fast" & level %in% 1:2
width "-w "       i      (1L, 9)      # a comment
depth ""          i      (1, "min(width, 5) + 1")
limit "--limit "  c      (60)         | !is.na(rate)
[forbidden]
width %% 2 == 0 & as.numeric(level) > 2
[global]
digits = 3
"#,
    ),
    ("initial.txt", "kind level rate width depth\n\"fast\" 1 0.5 5 2\n'very slow' 3 NA 1 1\n"),
    ("instances.txt", "one --hard 3\n2 # a comment\nthree\none --hard 3\n"),
];

#[rustfmt::skip]
const WORDS: [&str; 28] = [
    "kind", "level", "rate", "width", "depth", "seed", "time", "NA", "NULL", "c", "i", "r", "log", "c(",
    "|", "&", "=", "<-", ";", ":", "*", "{", "}", "$", "`", "{x}", "[global]", "source('scenario.txt')",
];

/// What is well formed, and still no study.
const FAIR: [&str; 3] = ["this leaves", "budget", "there must be from 1 to"];

#[test]
fn a_scenario_becomes_a_sound_study_or_is_refused_at_its_file() {
    let dir = tempfile::tempdir().unwrap();
    let path = |name: &str| dir.path().join(name);
    fs::write(path("target-runner"), "#!/bin/sh\n").unwrap();
    fs::set_permissions(path("target-runner"), PermissionsExt::from_mode(0o755)).unwrap();
    let catalog = uphill::catalog();
    let make = |rng: &mut Rng| loop {
        let (name, text) = FILES[[0, 0, 1, 1, 1, 2, 3][rng.usize(..7)]];
        let text = mutate(rng, text, &WORDS);
        // No path may lead out of the folder.
        if !text.contains("..") {
            return (name, text);
        }
    };
    fuzz(800, make, |(name, text)| {
        for (other, good) in FILES {
            // Some file systems wait for the disk when a file is overwritten.
            let _ = fs::remove_file(path(other));
            fs::write(path(other), if other == *name { text } else { good }).unwrap();
        }
        let import = match uphill_command::irace::import(&path("scenario.txt"), dir.path()) {
            Ok(import) => import,
            Err(error) => {
                let error = error.to_string();
                assert!(error.starts_with(dir.path().to_str().unwrap()), "{error}");
                assert!(!error.contains(|c: char| c.is_control() && c != '\n'), "{error:?}");
                return false;
            }
        };
        import.lists.iter().for_each(|(name, text)| fs::write(path(name), text).unwrap());
        let study = Study::parse_at(&import.study, &path("study.toml")).unwrap();
        if let Err(error) = Plan::new(&study, &catalog) {
            assert!(FAIR.iter().any(|it| error.to_string().contains(it)), "{error}");
        }
        true
    });
}
