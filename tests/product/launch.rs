//! `uphill launch`, with scripts in place of the tools that it calls. The real ones are in .ci/checks.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Process, SMALL_STUDY, Sandbox, wait_for};

const TOKEN: &str = "a-secret-token";

/// Runs the command here, with the programs in the folder that is named like the host.
const SSH: &str = r#"
while [ "$1" != -- ]; do shift; done
[ "$2" != dead ] || { echo "Connection refused" >&2; exit 255; }
echo "a greeting from the login script"
PATH=$PWD/$2:$PATH TMPDIR=$PWD/remote exec sh
"#;

/// A ticket that nobody will answer.
fn with_ticket(address: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("ticket", format!("addresses = [{address:?}]\ntoken = {TOKEN:?}\ncertificate = ''"));
    sandbox
}

fn install(sandbox: &Sandbox, path: &str, script: &str) {
    fs::create_dir_all(sandbox.path(path).parent().unwrap()).unwrap();
    // Written by a child, since a file that any thread of ours holds open cannot be run.
    let mut writer = std::process::Command::new("sh");
    writer.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" >"$0""#, path, script]);
    sandbox.start(&mut writer).wait().expect(0, "");
    fs::set_permissions(sandbox.path(path), fs::Permissions::from_mode(0o755)).unwrap();
}

fn launch(sandbox: &Sandbox, args: &str, more: &[&str]) -> Process {
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    sandbox.start(sandbox.command(&format!("launch {args}")).args(more).env("PATH", path))
}

const EVERY_WAY: [&str; 3] =
    ["ssh ticket lab", "slurm ticket --workers 2", "kubernetes ticket --workers 2 --image i"];

#[test]
fn a_dry_run_passes_the_options_on_and_shows_no_secret() {
    let sandbox = with_ticket("coordinator:1");
    for way in EVERY_WAY {
        let shown = sandbox.ok(&format!("launch {way} --dry-run --threads 37 --patience 90"));
        assert!(
            shown.contains("1m 30s") && shown.contains("37") && !shown.contains(TOKEN),
            "{shown}"
        );
    }
}

#[test]
fn a_finished_study_gets_no_workers_and_a_missing_ticket_is_bad_input() {
    let sandbox = Sandbox::new();
    for way in EVERY_WAY {
        sandbox.uphill(&format!("launch {way}")).expect(2, "cannot read the ticket");
    }
    sandbox.write("ticket", "done = true\n");
    for way in EVERY_WAY {
        sandbox.uphill(&format!("launch {way}")).expect(0, "needs no workers");
    }
}

#[test]
fn a_loopback_ticket_is_refused_with_a_command_that_resumes_the_study() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let coordinator = sandbox.coordinator("out");
    let resume = "coordinator out/study.toml --out out --listen 0.0.0.0";
    for way in ["slurm out/ticket", "slurm out", "kubernetes out/ticket --image i"] {
        sandbox.uphill(&format!("launch {way} --workers 2")).expect(2, resume);
    }
    drop(coordinator);
    sandbox.ok("run out/study.toml --out out");
    sandbox.assert_as_undisturbed("out");

    for address in ["localhost:1", "[::1]:1", "127.0.0.2:1"] {
        with_ticket(address).uphill("launch slurm ticket --workers 2").expect(2, "STUDY --listen");
    }
}

#[test]
fn slurm_is_given_paths_as_text_and_no_secret() {
    let sandbox = with_ticket("coordinator:1");
    let odd = "it's $(a) `b` \"c\" %j";
    fs::rename(sandbox.path("ticket"), sandbox.path(odd)).unwrap();
    install(&sandbox, "bin/sbatch", r#"echo "$*" >options; cat >script; echo '42;cluster'"#);
    install(&sandbox, "my uphill", r#"printf '%s\n' "$@""#);
    let args = [odd, "--remote-binary", "./my uphill", "--", "--time=5"];
    assert_eq!(launch(&sandbox, "slurm --workers 3", &args).wait().expect(0, "").stdout, "42\n");
    assert!(sandbox.read("options").ends_with("--array=1-3 --time=5\n"));
    assert!(!sandbox.read("script").contains(TOKEN));

    let mut task = std::process::Command::new("sh");
    let given = sandbox.start(task.arg("script").env("SLURM_CPUS_ON_NODE", "6")).wait().stdout;
    let ticket = sandbox.path(odd).canonicalize().unwrap();
    assert_eq!(
        given,
        format!("worker\n{}\n--patience\n10m\n--allow-commands\n--threads\n6\n", ticket.display())
    );
}

#[test]
fn a_job_whose_secret_is_refused_is_taken_back() {
    let sandbox = with_ticket("coordinator:1");
    let kubectl = r#"echo "$*" >>calls
        case $(wc -l <calls | tr -d ' ') in 1) cat >job; echo the-uid ;; 2) cat >secret; exit 1 ;; esac"#;
    install(&sandbox, "bin/kubectl", kubectl);
    let image = "a\": {\n b";
    let args = ["--image", image, "--", "-n", "lab"];
    launch(&sandbox, "kubernetes ticket --workers 2", &args).wait().expect(1, "kubectl failed");

    let [job, secret] = ["job", "secret"].map(|it| sandbox.read(it).parse::<Value>().unwrap());
    assert_eq!(job["spec"]["template"]["spec"]["containers"][0]["image"], image);
    let name = job["metadata"]["name"].as_str().unwrap();
    let owner = json!({ "apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": "the-uid" });
    assert_eq!(secret["metadata"]["ownerReferences"], json!([owner]));
    assert!(secret["stringData"]["ticket"].as_str().unwrap().contains(TOKEN));
    let calls = sandbox.read("calls");
    assert!(calls.ends_with(&format!("-n lab delete job {name}\n")) && !calls.contains(TOKEN));
}

#[test]
fn a_file_of_hosts_is_read_as_people_save_it() {
    let sandbox = with_ticket("127.0.0.1:1");
    sandbox.write("hosts", "\u{feff}# the lab\r\n a \r\n\r\nme@b # slow\rssh://c:22\r\na\n::1");
    let shown = sandbox.ok("launch ssh ticket first --hosts hosts --dry-run");
    let hosts = shown.lines().filter_map(|line| line.strip_suffix(" sh")?.rsplit(' ').next());
    assert_eq!(hosts.collect::<Vec<_>>(), ["first", "a", "me@b", "ssh://c:22", "::1"]);

    let many: String = (0..1001).map(|number| format!("lab{number}\n")).collect();
    for (text, complaint) in [
        ("a\nb c", "hosts: line 2: give one host"),
        ("-v", "line 1: give one host"),
        ("a;b", "line 1: give one host"),
        ("a:22", "ssh://HOST:PORT"),
        ("# none", "names no host"),
        (&many, "limit of 1000"),
    ] {
        sandbox.write("hosts", text);
        sandbox.uphill("launch ssh ticket --hosts hosts --dry-run").expect(2, complaint);
    }
}

#[test]
fn a_host_that_cannot_run_uphill_says_why_and_keeps_nothing() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let _coordinator = sandbox.coordinator("out");
    fs::create_dir(sandbox.path("remote")).unwrap();
    install(&sandbox, "bin/ssh", SSH);
    install(&sandbox, "other/uname", "echo Plan9 mips");
    install(&sandbox, "full/head", "exit 1");
    let said = launch(&sandbox, "ssh out dead other full", &[]).wait().expect(1, "no host").stderr;
    for words in ["dead: Connection refused", "other: this is Plan9 mips", "is incomplete"] {
        assert!(said.contains(words), "{said}");
    }
    launch(&sandbox, "ssh out lab --remote-binary true", &[]).wait().expect(1, "does not run here");
    assert_eq!(sandbox.list("remote"), [""; 0]);
}

#[test]
fn a_worker_takes_its_ticket_from_standard_input() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let coordinator = sandbox.coordinator("out");
    let ticket = fs::File::open(sandbox.path("out/ticket")).unwrap();
    sandbox.start(sandbox.command("worker -").stdin(ticket)).wait().expect(0, "the study is done");
    coordinator.wait().expect(0, "");
    sandbox.assert_as_undisturbed("out");
    sandbox.uphill("worker -").expect(2, "standard input is not a ticket");
}

#[test]
fn a_tethered_worker_leaves_when_its_input_closes() {
    let sandbox = Sandbox::with_study(&SMALL_STUDY.replace("starts = 4", "starts = 100000"));
    let coordinator = sandbox.coordinator("out");
    let (input, mut tether) = std::io::pipe().unwrap();
    let worker = sandbox.start(sandbox.command("worker - --threads 1").stdin(Stdio::from(input)));
    write!(tether, "{}\0", sandbox.read("out/ticket")).unwrap();
    wait_for("the worker", || coordinator.stderr().contains("joined").then_some(()));
    drop(tether);
    worker.wait().expect(130, "");
}
