//! Runs the binaries in an empty folder, and reads what they leave there.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use uphill_game::Value;
use uphill_tables::{PROVENANCE_FILE, Table, Tables};

/// Far longer than anything takes, so that only a hang runs into it.
pub const PATIENCE: Duration = Duration::from_secs(300);

/// Every phase, in some 1,500 games.
pub const SMALL_STUDY: &str = r#"game = "pacman"
seed = 7

[compare]
metric = ["path", "manhattan"]

[tune]
power = { min = 1, max = 400, integer = true }
pill = { min = 1, max = 40 }

[search]
methods = ["climb", "random"]
starts = 4
games = 3

[validate]
holdout_games = 4
final_games = 130
"#;

pub struct Sandbox {
    dir: TempDir,
    processes: AtomicU32,
}

/// A process that is killed when this is dropped.
pub struct Process {
    child: Child,
    stdout: PathBuf,
    stderr: PathBuf,
}

#[derive(Debug)]
pub struct Ended {
    /// `None` if a signal killed it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A table's row by column name. Nulls are left out.
pub type Row = BTreeMap<String, Value>;

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self { dir: TempDir::new().unwrap(), processes: AtomicU32::new(0) };
        fs::create_dir(sandbox.path("")).unwrap();
        sandbox
    }

    /// With `study` as `s.toml`.
    pub fn with_study(study: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("s.toml", study);
        sandbox
    }

    /// With `rest` in the study of an outside program, whose score is an awk `formula` of placeholders.
    pub fn with_formula(formula: &str, rest: &str) -> Self {
        Self::with_study(&format!(
            "game = 'command'
             command.run = ['awk', 'BEGIN {{ print ({formula}) }}']
             validate = {{ holdout_games = 2, final_games = 4 }}
             {rest}"
        ))
    }

    /// The `answer` of the summary in `dir`.
    pub fn answer(&self, dir: &str) -> serde_json::Value {
        let summary = self.read(&format!("{dir}/summary.json"));
        serde_json::from_str::<serde_json::Value>(&summary).unwrap()["answer"].take()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join("work").join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn list(&self, dir: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(dir)).unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `uphill`, with `args` split at spaces.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_uphill"));
        command.args(args.split_whitespace()).current_dir(self.path("")).stdin(Stdio::null());
        command.env_remove("RUST_LOG");
        command
    }

    pub fn start(&self, command: &mut Command) -> Process {
        let number = self.processes.fetch_add(1, Ordering::Relaxed);
        let [stdout, stderr] =
            ["out", "err"].map(|it| self.dir.path().join(format!("{number}.{it}")));
        command.stdout(File::create(&stdout).unwrap()).stderr(File::create(&stderr).unwrap());
        Process { child: command.current_dir(self.path("")).spawn().unwrap(), stdout, stderr }
    }

    pub fn spawn(&self, args: &str) -> Process {
        self.start(&mut self.command(args))
    }

    pub fn uphill(&self, args: &str) -> Ended {
        self.spawn(args).wait()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &str) -> String {
        self.uphill(args).expect(0, "").stdout
    }

    /// Starts a coordinator for `s.toml`, and waits until it answers.
    pub fn coordinator(&self, out: &str) -> Process {
        let coordinator = self.spawn(&format!("coordinator s.toml --out {out}"));
        self.wait_for_status(out, |status| status["state"] != "stopped");
        coordinator
    }

    pub fn wait_for_status(
        &self,
        dir: &str,
        is_ready: impl Fn(&serde_json::Value) -> bool,
    ) -> serde_json::Value {
        wait_for(&format!("a status of {dir}"), || {
            // Its own copy of the ticket keeps `status` away from the journal's lock.
            fs::copy(self.path(dir).join("ticket"), self.path("polled")).ok()?;
            serde_json::from_str(&self.uphill("status polled --json").stdout).ok().filter(&is_ready)
        })
    }

    /// Runs `s.toml` undisturbed on one thread, and checks that `dir` holds the same tables.
    #[track_caller]
    pub fn assert_as_undisturbed(&self, dir: &str) {
        self.ok("run s.toml --out undisturbed --threads 1");
        self.assert_same_tables(dir, "undisturbed");
    }

    #[track_caller]
    pub fn assert_same_tables(&self, a: &str, b: &str) {
        let tables = Tables::open(&self.path(a)).unwrap();
        assert!(tables.rows(Table::Games) > 0);
        let names = self
            .list(a)
            .into_iter()
            .filter(|name| name.ends_with(".parquet") && name != PROVENANCE_FILE);
        for name in names.chain(["summary.json".into(), "study.toml".into()]) {
            let [a, b] = [a, b].map(|dir| fs::read(self.path(dir).join(&name)).unwrap());
            assert!(a == b, "{name} differs");
        }
    }

    pub fn rows(&self, dir: &str, table: Table) -> Vec<Row> {
        let tables = Tables::open(&self.path(dir)).unwrap();
        let (layout, fields) = (tables.layout(), table.fields(tables.layout()));
        let mut cursor = tables.cursor(table, &fields);
        let row = |index| {
            let batch = cursor.read(index..index + 1).next().unwrap().unwrap();
            fields
                .iter()
                .filter_map(|it| Some((it.name(layout).into(), batch.value(*it, 0)?)))
                .collect()
        };
        (0..tables.rows(table)).map(row).collect()
    }
}

impl Process {
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// `name` is a signal's, such as `TERM`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn stderr(&self) -> String {
        fs::read_to_string(&self.stderr).unwrap()
    }

    /// `kill -9`, and waits until it is gone.
    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    #[track_caller]
    pub fn wait(mut self) -> Ended {
        let status = wait_for("a process to end", || self.child.try_wait().unwrap());
        let stdout = String::from_utf8_lossy(&fs::read(&self.stdout).unwrap()).into_owned();
        Ended { code: status.code(), stdout, stderr: self.stderr() }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("process {} said:\n{}", self.child.id(), self.stderr());
        }
    }
}

impl Ended {
    /// Checks the exit code, and that standard error has `words` in it.
    #[track_caller]
    pub fn expect(self, code: i32, words: &str) -> Self {
        assert!(
            self.code == Some(code) && self.stderr.contains(words),
            "wanted {code}, {words:?}: {self:#?}"
        );
        self
    }
}

#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(
            (began.elapsed() / 10).clamp(Duration::from_millis(1), Duration::from_millis(200)),
        );
    }
}

pub fn real(row: &Row, column: &str) -> f64 {
    row[column].as_real().unwrap()
}
