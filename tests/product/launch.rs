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

/// A ticket that nobody will answer, and schedulers that answer no question.
fn with_ticket(address: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    install(&sandbox, "bin/scontrol", "exit 1");
    install(&sandbox, "bin/kubectl", "exit 1");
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

fn dry_run(sandbox: &Sandbox, args: &str, more: &[&str]) -> String {
    launch(sandbox, &format!("{args} --dry-run"), more).wait().expect(0, "").stdout
}

/// The container of the Job that a dry run shows.
fn container(manifest: &str) -> Value {
    let job = manifest.split_once('\n').unwrap().1.split_once("---\n").unwrap().0;
    job.parse::<Value>().unwrap()["spec"]["template"]["spec"]["containers"][0].clone()
}

const EVERY_WAY: [&str; 3] =
    ["ssh ticket lab", "slurm ticket --workers 2", "kubernetes ticket --workers 2 --image i"];

#[test]
fn a_dry_run_passes_the_options_on_and_shows_no_secret() {
    let sandbox = with_ticket("coordinator:1");
    for way in EVERY_WAY {
        let shown = dry_run(&sandbox, &format!("{way} --threads 37 --patience 90"), &[]);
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
    let kubectl = r#"[ "$3" != get ] || exit 1
        echo "$*" >>calls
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
fn workers_get_the_cpus_that_a_game_takes() {
    let sandbox = with_ticket("coordinator:1");
    sandbox.write("s.toml", "game = 'command'\n[command]\nrun = ['echo', '1']\ncpus = 3");
    let _coordinator = sandbox.spawn("coordinator s.toml --out out --advertise coordinator");
    wait_for("the ticket", || fs::copy(sandbox.path("out/ticket"), sandbox.path("ticket")).ok());

    assert!(dry_run(&sandbox, EVERY_WAY[1], &[]).contains("--cpus-per-task=3"));
    assert!(dry_run(&sandbox, EVERY_WAY[1], &["--threads", "6"]).contains("--cpus-per-task=6"));
    let container = container(&dry_run(&sandbox, EVERY_WAY[2], &[]));
    assert_eq!(container["resources"]["limits"], json!({ "cpu": 3 }));
    assert!(container["args"].as_array().unwrap().ends_with(&[json!("--threads"), json!("3")]));
    for way in EVERY_WAY {
        launch(&sandbox, way, &["--threads", "2", "--dry-run"]).wait().expect(2, "takes 3 `cpus`");
    }
}

#[test]
fn slurm_is_not_handed_the_secrets_that_the_coordinator_sends() {
    let sandbox = with_ticket("coordinator:1");
    sandbox.write("s.toml", "game = 'command'\n[command]\nrun = ['echo', '1']\nsecrets = ['KEY']");
    let mut coordinator = sandbox.command("coordinator s.toml --out out --advertise coordinator");
    let _coordinator = sandbox.start(coordinator.env("KEY", "hidden value"));
    wait_for("the ticket", || sandbox.path("out/ticket").exists().then_some(()));
    assert!(!sandbox.read("out/ticket").contains("hidden value"));

    install(&sandbox, "bin/sbatch", r#"echo "${KEY-unset} $OTHER""#);
    let mut launch = sandbox.command("launch slurm out/ticket --workers 1");
    launch.env("PATH", sandbox.path("bin")).env("KEY", "hidden value").env("OTHER", "kept");
    assert_eq!(sandbox.start(&mut launch).wait().expect(0, "").stdout, "unset kept\n");
}

#[test]
fn slurm_gets_as_many_arrays_as_its_limits_need() {
    let sandbox = with_ticket("coordinator:1");
    let scontrol = r#"[ "$1" = --clusters=other ] && echo 'MaxArraySize = 5' || cat config"#;
    install(&sandbox, "bin/scontrol", scontrol);
    for (config, options, arrays) in [
        ("MaxArraySize            = 1001", "", &["1-7"][..]),
        ("MaxArraySize            = 4", "", &["1-3", "1-3", "1-1"]),
        (
            "MaxArraySize = 99\nSchedulerParameters = defer,max_array_tasks=6,x=1",
            "",
            &["1-6", "1-1"],
        ),
        ("MaxArraySize = 0", "", &[""; 7]),
        ("MaxArraySize = 4", "-M other", &["1-4", "1-3"]),
        ("MaxArraySize = 4", "--array=0-3%2", &["0-3%2"]),
    ] {
        sandbox.write("config", config);
        install(&sandbox, "bin/sbatch", r#"echo "$*" >>calls; wc -l <calls"#);
        sandbox.write("calls", "");
        let ended = launch(&sandbox, &format!("slurm ticket --workers 7 -- {options}"), &[]).wait();
        assert_eq!(ended.expect(0, "scancel 1").stdout.lines().count(), arrays.len());
        let array = |call: &str| {
            call.rsplit(' ').find_map(|it| it.strip_prefix("--array=")).unwrap_or("").to_owned()
        };
        assert_eq!(sandbox.read("calls").lines().map(array).collect::<Vec<_>>(), arrays);
    }

    install(&sandbox, "bin/sbatch", "mkdir once && echo 42");
    let ended = launch(&sandbox, "slurm ticket --workers 7", &[]).wait();
    ended.expect(1, "after 3 of the 7 workers, which stay: `squeue -j 42`");
}

#[test]
fn pods_get_a_memory_limit_only_where_a_quota_needs_one() {
    let sandbox = with_ticket("coordinator:1");
    install(&sandbox, "bin/kubectl", "cat objects");
    let quota = |hard: &str, used: &str, scopes: &[&str]| {
        json!({
            "spec": { "hard": { "limits.memory": hard }, "scopes": scopes },
            "status": { "used": { "limits.memory": used } },
        })
    };
    let range = json!({ "spec": { "limits": [{ "default": { "memory": "1Gi" } }] } });
    let limit = |objects: Value, more: &[&str]| {
        sandbox.write("objects", json!({ "items": objects }).to_string());
        container(&dry_run(&sandbox, EVERY_WAY[2], more))["resources"]["limits"]["memory"].clone()
    };
    for (objects, expected) in [
        (json!([]), None),
        (json!([{ "spec": { "hard": { "requests.memory": "1Gi" } } }]), None),
        (json!([quota("3Gi", "1048576Ki", &[]), quota("9G", "0", &[])]), Some("1024Mi")),
        (json!([quota("2e9", "0", &["NotTerminating"])]), Some("953Mi")),
        (json!([quota("1Ti", "0", &[])]), Some("4096Mi")),
        (json!([quota("1Gi", "2Gi", &[])]), Some("256Mi")),
        (json!([quota("1Gi", "0", &["Terminating"])]), None),
        (json!([quota("8Gi", "0", &[]), range]), None),
    ] {
        assert_eq!(limit(objects, &[]).as_str(), expected);
    }
    assert_eq!(limit(json!([quota("8Gi", "0", &[])]), &["--memory", "3G"]), "3G");
    for size in ["512", "512m", "4GB", "inf"] {
        launch(&sandbox, EVERY_WAY[2], &["--memory", size]).wait().expect(2, "such as 512Mi");
    }
}

#[test]
fn a_job_whose_image_cannot_be_had_is_taken_back() {
    let sandbox = with_ticket("coordinator:1");
    let waiting = json!({ "reason": "ImagePullBackOff", "message": "no such image" });
    let pod = json!({ "status": { "containerStatuses": [{ "state": { "waiting": waiting } }] } });
    sandbox.write("pods", json!({ "items": [pod, pod] }).to_string());
    install(
        &sandbox,
        "bin/kubectl",
        r#"case $* in *' pods '*) cat pods ;; delete*) : >deleted ;; esac"#,
    );
    launch(&sandbox, EVERY_WAY[2], &[]).wait().expect(1, "do not start: no such image");
    assert!(sandbox.path("deleted").exists());
}

#[test]
fn a_login_that_is_dropped_is_tried_again_and_one_that_is_denied_is_not() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let _coordinator = sandbox.coordinator("out");
    let hung_up =
        "echo 'kex_exchange_identification: Connection closed by remote host' >&2; exit 255";
    let ssh = format!(
        r#"case $* in *'-- denied sh') echo >>denials; echo 'gateway: Permission denied' >&2; {hung_up} ;; esac
        if mkdir once; then {hung_up}; fi
        read -r script; echo 'uphill wants ticket'"#
    );
    install(&sandbox, "bin/ssh", &ssh);
    launch(&sandbox, "ssh out denied", &[]).wait().expect(1, "denied is left out");
    assert_eq!(sandbox.read("denials"), "\n");
    launch(&sandbox, "ssh out lab", &[]).wait().expect(0, "may be busy; trying again");
}

#[test]
fn no_more_of_a_file_is_read_than_a_ticket_can_hold() {
    let sandbox = Sandbox::new();
    for command in ["status /dev/stdin", "worker /dev/stdin", "worker -", "launch ssh /dev/stdin a"]
    {
        let (input, mut endless) = std::io::pipe().unwrap();
        let reader = sandbox.start(sandbox.command(command).stdin(input));
        // Any part of this would do for a ticket.
        let text = format!("done = true{}", " ".repeat(4 << 20));
        assert!(endless.write_all(text.as_bytes()).is_err(), "{command} read it all");
        reader.wait().expect(2, "is not a ticket");
    }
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
