//! One call of `ssh`, `sbatch`, `kubectl` or the like, which can be run or shown.

use std::fmt::{self, Display};
use std::io::{self, ErrorKind, Write};
use std::process::{Command, Stdio};

use crate::{Error, Result};

/// No shell comes between this and the program, so each argument arrives as it is.
pub struct Call {
    program: &'static str,
    args: Vec<String>,
    unset: Vec<String>,
}

impl Call {
    pub fn new(program: &'static str) -> Self {
        Self { program, args: Vec::new(), unset: Vec::new() }
    }

    pub fn args(mut self, args: impl IntoIterator<Item: Into<String>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Keeps these variables out of its environment.
    pub fn without(self, variables: &[String]) -> Self {
        Self { unset: variables.to_vec(), ..self }
    }

    /// With pipes to its standard input and output.
    pub fn command(&self) -> Command {
        let mut command = Command::new(self.program);
        command.args(&self.args).stdin(Stdio::piped()).stdout(Stdio::piped());
        for variable in &self.unset {
            command.env_remove(variable);
        }
        command
    }

    /// Runs it on `input`, and gives its output. Its complaints go straight to the user.
    pub fn run(&self, input: &str) -> Result<String> {
        let mut child = self.command().spawn().map_err(|cause| self.cannot_start(&cause))?;
        // A program that ends without reading has a better reason to give than a broken pipe.
        let _ = child.stdin.take().expect("it is piped").write_all(input.as_bytes());
        let output = child.wait_with_output()?;
        if !output.status.success() {
            return Err(Error::cluster(format!("{} failed ({})", self.program, output.status)));
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    /// Its output, for a question that may go unanswered.
    pub fn ask(&self) -> Option<String> {
        let output = self.command().stdin(Stdio::null()).output().ok()?;
        if !output.status.success() {
            tracing::debug!("{self}: {}", String::from_utf8_lossy(&output.stderr).trim());
            return None;
        }
        Some(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    pub fn cannot_start(&self, cause: &io::Error) -> Error {
        Error::cluster(match cause.kind() {
            ErrorKind::NotFound => format!("{} is not installed, or not on the PATH", self.program),
            _ => format!("cannot start {}: {cause}", self.program),
        })
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.unset.is_empty() {
            write!(f, "env {} ", quote(self.unset.iter().flat_map(|variable| ["-u", variable])))?;
        }
        write!(f, "{} {}", self.program, quote(&self.args))
    }
}

/// A line that a POSIX shell splits into exactly these words.
pub fn quote(words: impl IntoIterator<Item: AsRef<str>>) -> String {
    let words: Vec<_> = words.into_iter().collect();
    shlex::try_join(words.iter().map(AsRef::as_ref)).expect("no argument or path holds a NUL")
}
