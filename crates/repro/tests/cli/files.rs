//! No user's file is lost, and no output stream can make the command panic or misbehave.

#![cfg(unix)]

use crate::support::{Folder, repository};
use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

const SMALL: &str = "[problem]
kind = 'ripples'
dimension = 1
[sampling]
m = [100, 1000]
precision = 0.1
";

fn small() -> Folder {
    let folder = Folder::new();
    folder.write("small.toml", SMALL);
    folder
}

fn pictures(folder: &Folder, place: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.path(place)).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names =
        Vec::from_iter(names.filter(|name| name.ends_with(".svg") || name.ends_with(".png")));
    names.sort();
    names
}

fn complaints(folder: &Folder, arguments: &str) -> String {
    String::from_utf8(folder.exit_with(0, arguments).stderr).unwrap()
}

#[test]
fn a_figure_is_owned_only_where_it_was_written_and_none_is_left_stale() {
    let folder = small();
    folder.succeed("run small.toml --out results/small");
    let drawn = pictures(&folder, "results/small");
    folder.write("figures/small/excess.svg", "mine");
    assert!(folder.refuse("run small.toml").contains("figures/small/excess.svg"));
    assert_eq!(folder.read("figures/small/excess.svg"), "mine");

    fs::remove_file(folder.path("figures/small/excess.svg")).unwrap();
    folder.succeed("run small.toml");
    assert_eq!(pictures(&folder, "figures/small"), drawn);
    assert!(pictures(&folder, "results/small").is_empty());

    folder.succeed("run small.toml --out results/small --seed 9");
    assert_eq!(pictures(&folder, "results/small"), drawn);
    assert!(pictures(&folder, "figures/small").is_empty());
}

#[test]
fn edited_and_copied_files_are_the_users() {
    let folder = small();
    folder.succeed("run small.toml");
    let edited = folder.read("figures/small/excess.svg").replace("excess", "regret");
    folder.write("figures/small/excess.svg", &edited);
    for command in ["run small.toml", "plot results/small"] {
        assert!(folder.refuse(command).contains("small"));
        assert_eq!(folder.read("figures/small/excess.svg"), edited);
    }
    fs::remove_file(folder.path("figures/small/excess.svg")).unwrap();
    let [ours, copy] =
        ["excess", "first-try"].map(|name| folder.path(&format!("figures/small/{name}.png")));
    fs::copy(ours, &copy).unwrap();
    folder.write("results/small/risk.csv", "my notes");
    assert!(complaints(&folder, "run small.toml").contains(".work/replaced/small"));
    assert_eq!(folder.read("results/small/.work/replaced/small/risk.csv"), "my notes");
    assert!(copy.exists());

    fs::create_dir(folder.path("paper")).unwrap();
    fs::copy(folder.path("figures/small/excess.png"), folder.path("paper/excess.png")).unwrap();
    assert!(folder.refuse("run small.toml --out paper").contains("paper/excess.png"));
}

#[test]
fn a_run_follows_the_deletion_of_its_results_and_clears_their_figures() {
    let folder = small();
    folder.write(
        "small.toml",
        format!("{SMALL}[metric]\np = [1, 2, 3]").replace("dimension = 1", "dimension = 2"),
    );
    folder.succeed("run small.toml");
    let before = pictures(&folder, "figures/small");
    fs::remove_dir_all(folder.path("results/small")).unwrap();
    folder.write("small.toml", SMALL);
    folder.succeed("run small.toml");
    folder.succeed("run small.toml --out afresh");
    assert_eq!(pictures(&folder, "figures/small"), pictures(&folder, "afresh"));
    assert_ne!(pictures(&folder, "figures/small"), before);
}

#[test]
fn figures_from_before_seals_are_recognised() {
    let folder = small();
    for name in ["excess.svg", "excess.png"] {
        let old = fs::read(repository("crates/repro/tests/stored/2").join(name)).unwrap();
        folder.write(&format!("figures/small/{name}"), &old);
        folder.write(&format!("figures/small/copy-of-{name}"), &old);
    }
    folder.succeed("run small.toml");
    assert!(
        folder.read("figures/small/excess.svg") != folder.read("figures/small/copy-of-excess.svg")
    );
    assert!(folder.path("figures/small/copy-of-excess.png").exists());
}

#[test]
fn reproduce_sets_the_results_of_an_edited_copy_aside() {
    let folder = Folder::new();
    folder.write("experiments/finding-weights.toml", SMALL);
    folder.succeed("run experiments/finding-weights.toml");
    let edited = folder.read("results/finding-weights/result.json");
    // A file that is in the way ends the command before its long simulation.
    folder.write("results/finding-weights/estimates.csv", "mine");
    assert!(folder.refuse("reproduce").contains(".work/replaced/finding-weights"));
    assert!(
        folder.read("results/finding-weights/.work/replaced/finding-weights/result.json") == edited
    );
}

#[test]
fn a_replaced_file_keeps_its_mode_and_its_links() {
    let folder = small();
    folder.succeed("run small.toml --out out");
    let private =
        ["out/risk.csv", "out/result.json", "out/excess.png"].map(|name| folder.path(name));
    private
        .iter()
        .for_each(|path| fs::set_permissions(path, PermissionsExt::from_mode(0o600)).unwrap());
    fs::rename(folder.path("out/excess.svg"), folder.path("paper.svg")).unwrap();
    symlink("../paper.svg", folder.path("out/excess.svg")).unwrap();
    let before = folder.read("paper.svg");
    folder.write("small.toml", SMALL.replace("1000", "5000"));
    folder.succeed("run small.toml --out out");
    for path in private {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    assert!(folder.path("out/excess.svg").is_symlink() && folder.read("paper.svg") != before);
}

#[test]
fn streams_are_written_to_and_never_replaced() {
    let folder = small();
    let rows = folder.succeed("sample small.toml --rows 3");
    for name in ["/dev/stdout", "/dev/fd/1 --force"] {
        folder.write("log", "earlier\n");
        let log = File::options().append(true).open(folder.path("log")).unwrap();
        let mut command = folder.command(&format!("sample small.toml --rows 3 --out {name}"));
        assert!(command.stdout(log).status().unwrap().success());
        assert_eq!(folder.read("log"), format!("earlier\n{rows}"));
    }
    let pipe = folder.path("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn(|| fs::read_to_string(pipe).unwrap());
    folder.succeed("sample small.toml --rows 3 --out pipe");
    assert_eq!(reader.join().unwrap(), rows);

    symlink("new.csv", folder.path("link")).unwrap();
    folder.succeed("sample small.toml --rows 3 --out link");
    assert_eq!(folder.read("new.csv"), rows);
}

#[test]
#[cfg(target_os = "linux")]
fn closed_and_full_streams_cause_no_panic() {
    let folder = small();
    folder.write("other.toml", SMALL);
    let full = || Stdio::from(File::options().write(true).open("/dev/full").unwrap());
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    let status = |arguments: &str, out: Stdio, err: Stdio| {
        folder.command(arguments).stdout(out).stderr(err).status().unwrap().code()
    };
    assert_eq!(status("run small.toml other.toml", closed(), closed()), Some(0));
    assert!(folder.path("results/other/result.json").exists());
    assert_eq!(status("run small.toml", Stdio::null(), full()), Some(0));
    for arguments in ["run small.toml", "run absent.toml", "run --wrong"] {
        assert_eq!(status(arguments, full(), full()), Some(2));
    }
}

#[test]
fn escapes_reach_the_terminal_as_visible_text() {
    let folder = Folder::new();
    let expect = "[[expect]]\nquantity = 'risk'\nm = 100\nvalue = 3\nsource = \"\\u001b[2J\"";
    folder
        .write("\x1b[1m.toml", format!("title = \"a\\u001b[31m\\u0007\\u009b\"\n{SMALL}{expect}"));
    folder.write("bad.toml", "title = '\x1b[31m");
    let commands = ["run", "check", "theory"].map(|command| format!("{command} \x1b[1m.toml"));
    for arguments in commands.iter().map(String::as_str).chain(["run bad.toml", "run \x1b[1m"]) {
        let output = folder.command(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
        assert!(text.contains("\\u001b") || text.contains('␛'), "{text}");
    }
}

#[test]
fn the_schema_takes_the_null_that_editors_make_of_inf() {
    let schema: serde_json::Value = serde_json::from_str(&Folder::new().succeed("schema")).unwrap();
    let forms = &schema["properties"]["metric"]["properties"]["p"]["anyOf"];
    for one_value in [&forms[0], &forms[1]["items"]] {
        assert!(one_value.to_string().contains(r#""type":"null""#), "{one_value}");
    }
}
