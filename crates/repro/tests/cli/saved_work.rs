//! The same bytes however the work is split, stopped or reused, and no file lost.

use crate::support::{Folder, repository};
use rand::RngExt;
use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::{Duration, Instant};

/// Both engines, in about a tenth of a second.
const EXPERIMENT: &str = "seed = 3
[problem]
kind = 'standard'
name = 'ripples'
dimension = 1
[rule]
k = [1, 3]
[sampling]
m = [4, 1000, 1e6]
precision = 1e-2
";

fn folder_with(experiment: &str) -> Folder {
    let folder = Folder::new();
    folder.write("e.toml", experiment);
    folder
}

/// Every file in `out`, apart from saved work.
fn files(folder: &Folder, out: &str) -> BTreeMap<String, Vec<u8>> {
    let paths = std::fs::read_dir(folder.path(out)).unwrap().map(|file| file.unwrap().path());
    let read = |path: std::path::PathBuf| {
        (path.file_name().unwrap().display().to_string(), std::fs::read(&path).unwrap())
    };
    paths.filter(|path| path.is_file()).map(read).collect()
}

#[track_caller]
fn assert_same(folder: &Folder, out: &str, other: &str) {
    let (ours, theirs) = (files(folder, out), files(folder, other));
    assert_eq!(Vec::from_iter(ours.keys()), Vec::from_iter(theirs.keys()));
    assert_eq!(ours.keys().find(|name| ours[*name] != theirs[*name]), None);
}

/// Runs `e.toml`, and gives what it says on standard error.
fn run(folder: &Folder, options: &str) -> String {
    String::from_utf8(folder.exit_with(0, &format!("run e.toml {options}")).stderr).unwrap()
}

#[test]
fn threads_and_vector_width_change_no_byte() {
    let tails = EXPERIMENT
        .replace("ripples", "normals")
        .replace("dimension = 1", "dimension = 3")
        .replace("1e-2", "5e-2");
    let formulas = std::fs::read_to_string(repository("experiments/plane-formulas.toml")).unwrap();
    for experiment in [format!("{tails}[metric]\np = [1.5, 2]"), formulas] {
        let folder = folder_with(&experiment);
        for (threads, bits) in [(1, "512"), (3, "256"), (2, "128")] {
            let mut command =
                folder.command(&format!("run e.toml --threads {threads} --out {bits}"));
            assert!(command.env(lanes::WIDTH_VARIABLE, bits).output().unwrap().status.success());
            assert_same(&folder, bits, "512");
        }
    }
}

#[test]
fn a_run_killed_at_fifty_random_moments_ends_with_the_same_bytes() {
    let folder = folder_with(EXPERIMENT);
    let start = Instant::now();
    run(&folder, "--out whole");
    let length = start.elapsed();
    let mut random = sim::stream(1, &[]);
    let mut kills = 0;
    for attempt in 0..1000 {
        let out = format!("killed-{attempt}");
        let mut command = folder.command(&format!("run e.toml --out {out}"));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(length.mul_f64(random.random()));
        child.kill().unwrap();
        if child.wait().unwrap().success() {
            continue;
        }
        if folder.path(&format!("{out}/result.json")).exists()
            && !folder.path(&format!("{out}/UNFINISHED")).exists()
        {
            assert_same(&folder, &out, "whole");
        }
        run(&folder, &format!("--out {out}"));
        assert_same(&folder, &out, "whole");
        kills += 1;
        if kills == 50 {
            return;
        }
    }
    panic!("only {kills} runs were killed before their end");
}

#[test]
fn damaged_saved_work_is_noticed_and_done_again() {
    let folder = folder_with(EXPERIMENT);
    run(&folder, "--out whole");
    let journal = std::fs::read(folder.path("whole/.work/journal")).unwrap();
    let mut corrupted = journal.clone();
    corrupted[100] ^= 1;
    for (out, bytes) in [("cut", &journal[..journal.len() - 5]), ("corrupted", &corrupted[..])] {
        folder.write(&format!("{out}/.work/journal"), bytes);
        let said = run(&folder, &format!("--out {out}"));
        assert!(said.contains("damaged") && !said.contains(" 0 cells computed"), "{said}");
        assert_same(&folder, out, "whole");
    }
}

#[test]
fn only_what_is_new_is_computed() {
    let folder = folder_with(EXPERIMENT);
    run(&folder, "--out kept");
    let edits = [
        (format!("# A comment\n{EXPERIMENT}"), " 0 cells computed and 6 reused"),
        (EXPERIMENT.replace("1000,", "1000, 2000,"), " 2 cells computed and 6 reused"),
        (EXPERIMENT.replace("1e-2", "2e-3"), " 1 cell computed and 5 reused"),
        (EXPERIMENT.into(), " 0 cells computed and 6 reused"),
        (EXPERIMENT.replace("seed = 3", "seed = 4"), " 6 cells computed and 0 reused"),
        (EXPERIMENT.replace("ripples", "normals"), " 6 cells computed and 0 reused"),
    ];
    for (index, (text, work)) in edits.iter().enumerate() {
        folder.write("e.toml", text);
        let said = run(&folder, "--out kept");
        assert!(said.contains(work), "edit {index}: {said}");
        run(&folder, &format!("--out fresh-{index}"));
        assert_same(&folder, "kept", &format!("fresh-{index}"));
    }
}

#[test]
fn shards_merge_into_the_bytes_of_one_run_and_faulty_sets_are_named() {
    let folder = folder_with(EXPERIMENT);
    run(&folder, "--out whole");
    (1..=3).for_each(|index| drop(run(&folder, &format!("--shard {index}/3 --out s{index}"))));
    let said =
        String::from_utf8(folder.exit_with(0, "merge s3 s1 s2 --out merged").stderr).unwrap();
    assert!(said.contains(" 0 cells computed"), "{said}");
    assert_same(&folder, "merged", "whole");
    assert!(run(&folder, "--out merged").contains(" 0 cells computed"));

    run(&folder, "--shard 2/3 --seed 9 --out other");
    assert!(folder.refuse("merge s1 s3 --out bad").contains("shard 2/3 is missing"));
    assert!(folder.refuse("merge s1 s2 s3 s3 --out bad").contains("shard 3/3 is repeated"));
    assert!(
        folder.refuse("merge other s1 s3 --out bad").contains("other is from another experiment")
    );
    folder.succeed("merge s1 s2 s3 --experiment e.toml --out merged");
    folder.write("edited/e.toml", EXPERIMENT.replace("seed = 3", "seed = 4"));
    let said = folder.refuse("merge s1 s2 s3 --experiment edited/e.toml --out bad");
    assert!(said.contains("s1 is from another file or seed"), "{said}");
    let description = folder.read("s2/shard.json");
    let newer = description.replace("\"algorithm_version\": ", "\"algorithm_version\": 9");
    folder.write("s2/shard.json", newer);
    assert!(folder.refuse("merge s1 s2 s3 --out bad").contains("s2 is from another release"));
    folder.write("s2/shard.json", description);
    folder.write("s2/shard.bin", "");
    assert!(folder.refuse("merge s1 s2 s3 --out bad").contains("run shard 2/3 again"));
    assert!(!folder.path("bad/result.json").exists());
}

#[test]
fn merging_into_a_shards_own_folder_keeps_the_shard() {
    let folder = folder_with(EXPERIMENT);
    run(&folder, "--shard 1/1 --out part");
    folder.succeed("merge part --out part");
    folder.succeed("merge part --out merged");
}

#[test]
fn a_folder_takes_one_run_at_a_time_and_is_not_finished_until_it_ends() {
    let folder = folder_with(&EXPERIMENT.replace("1e-2", "1e-9"));
    let mut child =
        folder.command("run e.toml --out out --threads 1").stderr(Stdio::null()).spawn().unwrap();
    while !folder.path("out/UNFINISHED").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(5));
    }
    let second = folder.command("run e.toml --out out").output().unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(String::from_utf8_lossy(&second.stderr).contains("another run is writing"));
    assert!(folder.refuse("plot out").contains("has not finished"));
    assert!(folder.refuse("check e.toml --against out").contains("has not finished"));
}

#[test]
fn files_of_others_and_earlier_results_are_left_alone() {
    let folder = folder_with(EXPERIMENT);
    for name in ["risk.csv", "result.json", "excess.png"] {
        folder.write(&format!("out/{name}"), "mine");
        assert!(folder.refuse("run e.toml --out out").contains(name));
        assert_eq!(folder.read(&format!("out/{name}")), "mine");
        std::fs::remove_file(folder.path(&format!("out/{name}"))).unwrap();
    }
    folder.write("out/notes.csv", "mine");
    run(&folder, "--out out");
    let before = files(&folder, "out");
    folder.write("e.toml", EXPERIMENT.replace("precision", "precison"));
    folder.refuse("run e.toml --out out");
    assert!(before == files(&folder, "out") && before.contains_key("notes.csv"));

    folder.write("other.toml", EXPERIMENT);
    folder.succeed("run other.toml --out out");
    assert_eq!(files(&folder, "out/.work/replaced/e")["result.json"], before["result.json"]);
}

#[test]
fn plot_draws_the_same_figures_from_stored_results() {
    let folder = folder_with(EXPERIMENT);
    run(&folder, "");
    std::fs::rename(folder.path("figures/e"), folder.path("drawn")).unwrap();
    folder.succeed("plot results/e");
    assert_same(&folder, "figures/e", "drawn");
}

#[test]
fn saved_work_of_another_algorithm_is_kept_and_pointed_out() {
    let folder = folder_with(EXPERIMENT);
    assert!(!run(&folder, "--out out").contains("samples differently"));
    let path = folder.path("out/.work/journal");
    let mut journal = studies::saved::Journal::open(&path).unwrap();
    journal.put(0, &[99.0]).unwrap();
    journal.put(7, &[1.5]).unwrap();
    assert!(run(&folder, "--out out").contains("samples differently"));
    assert!(!run(&folder, "--out out").contains("samples differently"));
    assert_eq!(studies::saved::Journal::open(&path).unwrap().get(7).unwrap(), Some(vec![1.5]));
}
