//! Talks with the programs in `scripts/`, a line of JSON at a time.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, MutexGuard};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Running scripts that nobody is using. Some take seconds to start.
static IDLE: Mutex<Vec<Pipe>> = Mutex::new(Vec::new());

/// A running script. It ends when its input does.
pub struct Pipe {
    script: &'static str,
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Pipe {
    /// An idle process of `script`, or a new one. It fails if the script's packages are missing.
    pub fn open(script: &'static str) -> io::Result<Self> {
        let mut idle = idle();
        if let Some(index) = idle.iter().position(|pipe| pipe.script == script) {
            return Ok(idle.swap_remove(index));
        }
        drop(idle);
        let mut child = Command::new(if script.ends_with(".R") { "Rscript" } else { "python3" })
            .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts").join(script))
            // Searches run side by side, so each keeps to one thread.
            .envs(
                ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"].map(|it| (it, "1")),
            )
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .env("PYTHONHASHSEED", "0")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        let mut pipe = Self { script, child, output };
        let _greeting: String = pipe.receive()?;
        Ok(pipe)
    }

    /// Leaves the process for the next that wants its script.
    pub fn release(self) {
        idle().push(self);
    }

    /// Sends a message, and waits for the reply.
    pub fn call<R: DeserializeOwned>(&mut self, message: &impl Serialize) -> io::Result<R> {
        let line = serde_json::to_string(message)? + "\n";
        self.child.stdin.as_mut().expect("it is piped").write_all(line.as_bytes())?;
        self.receive()
    }

    fn receive<R: DeserializeOwned>(&mut self) -> io::Result<R> {
        let mut line = String::new();
        if self.output.read_line(&mut line)? == 0 {
            let status = self.child.wait()?;
            return Err(io::Error::other(format!("{} has ended with {status}", self.script)));
        }
        Ok(serde_json::from_str(&line)?)
    }
}

fn idle() -> MutexGuard<'static, Vec<Pipe>> {
    IDLE.lock().expect("nothing panics while it holds the list")
}
