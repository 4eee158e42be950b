//! `repro merge`.

use super::run::{publish, shard_key, sum_up, with_seed};
use crate::terminal::{Terminal, visible};
use anyhow::{Result, bail, ensure};
use estimator::ALGORITHM_VERSION;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;
use studies::experiment::Experiment;
use studies::progress::Progress;
use studies::session::Session;
use studies::storage::{Entries, Folder, Format1, Places, ShardFile};
use studies::study::{self, Study};
use studies::wording::counted;

/// Join shards into the results of a single run
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  repro merge parts/shard-* --out merged")]
pub struct Merge {
    /// The folders that `repro run --shard` wrote
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,

    /// Where the results go
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Refuse shards that were not run from this very file, with its own seed
    #[arg(long, value_name = "FILE")]
    experiment: Option<PathBuf>,
}

impl Merge {
    pub fn run(self) -> Result<()> {
        let (start, shards) = (Instant::now(), self.complete_set()?);
        let (_, first) = &shards[0];
        let path = PathBuf::from(format!("{}.toml", first.name));
        let mut experiment = with_seed(Experiment::parse(&path, &first.source)?, Some(first.seed));
        // A mistake among these did not stop an earlier release, and must not strand its shards.
        experiment.expectations.clear();
        let plan = study::plan(&experiment)?;
        let mut entries = Entries::new();
        for (place, shard) in &shards {
            entries.extend(shard.entries(place)?);
        }
        let mut folder = Folder::lock(Places::all_in(&self.out))?;
        let mut journal = folder.begin(&Terminal::new())?;
        if first.algorithm_version == ALGORITHM_VERSION {
            // With the shards' saved work, a run in the merged folder can tighten the precision.
            let saved = shards.iter().map(|(place, _)| Places::all_in(place).journal());
            saved.filter(|path| path.exists()).try_for_each(|path| journal.import(&path))?;
        }

        let mut session = Session::new(first.seed, Progress::new(&visible(&first.name), 0.0))
            .saving(&mut journal, true);
        if first.format_version == 1 {
            session = session.merging(Format1::new(std::mem::take(&mut entries), first.seed));
        }
        let figures = gather(&*plan, entries, &mut session)?;
        let Session { computed, reused, from_shards, .. } = { session };
        let mut outcome = plan.conclude(&figures)?;
        if first.algorithm_version != ALGORITHM_VERSION && computed + reused > 0 {
            outcome.warnings.push(format!(
                "this release could not find {} in the shards of an earlier one, and measured \
                 afresh; the release that wrote the shards merges them as they are",
                counted(computed + reused, "cell")
            ));
        }
        publish(&experiment, outcome, &mut folder, false)?;
        sum_up(&experiment, [computed, reused + from_shards], start, &folder);
        Ok(())
    }

    /// The shards in order, or an error that names every one that is amiss.
    fn complete_set(&self) -> Result<Vec<(&Path, ShardFile)>> {
        let (mut faults, mut loaded) = (Vec::new(), Vec::new());
        let wanted = self.experiment.as_deref().map(Experiment::load).transpose()?;
        let is_unwanted = |shard: &ShardFile| {
            wanted
                .as_ref()
                .is_some_and(|wanted| wanted.text != shard.source || wanted.seed != shard.seed)
        };
        for place in &self.shards {
            match ShardFile::load(place) {
                Ok(shard) if is_unwanted(&shard) => faults.push(format!(
                    "{} is from another file or seed than --experiment gives; run it again",
                    place.display()
                )),
                Ok(shard) => loaded.push((place.as_path(), shard)),
                Err(error) => faults.push(format!("{error:#}")),
            }
        }
        // Where shards disagree, the majority is taken to be right.
        let kinds: Vec<String> = loaded.iter().map(|(_, shard)| kind(shard)).collect();
        let mut votes = BTreeMap::new();
        kinds.iter().for_each(|kind| *votes.entry(kind).or_insert(0) += 1);
        let Some(model) = (0..kinds.len()).rev().max_by_key(|&index| votes[&kinds[index]]) else {
            bail!("there are no finished shards to merge:\n  {}", faults.join("\n  "));
        };
        let (model_place, count) = (loaded[model].0.display(), loaded[model].1.shard.count);
        let model_versions = versions(&loaded[model].1);

        let mut set = BTreeMap::new();
        for ((place, shard), kind) in loaded.into_iter().zip(&kinds) {
            let (shown, index) = (place.display(), shard.shard.index);
            if versions(&shard) != model_versions {
                faults.push(format!(
                    "{shown} is from another release of repro than {model_place}; run every shard with one release"
                ));
            } else if *kind != kinds[model] {
                faults.push(format!("{shown} is from another experiment than {model_place}: the file, the seed or N differs"));
            } else if let Some((other, _)) = set.insert(index, (place, shard)) {
                faults.push(format!(
                    "shard {index}/{count} is repeated, in {} and {shown}",
                    other.display()
                ));
            }
        }
        let missing = (1..=count).filter(|index| !set.contains_key(index));
        faults.extend(missing.map(|index| {
            format!("shard {index}/{count} is missing; run it with --shard {index}/{count}")
        }));
        ensure!(faults.is_empty(), "cannot merge:\n  {}", faults.join("\n  "));
        Ok(set.into_values().collect())
    }
}

/// The figures of every cell. The session finds or measures those that are not among the `entries`.
fn gather(plan: &dyn Study, mut entries: Entries, session: &mut Session) -> Result<Vec<Vec<f64>>> {
    let stored = (0..plan.costs().len()).map(|cell| entries.remove(&shard_key(plan, cell)));
    session.complete(stored.collect(), |lacking, session| plan.measure(lacking, session))
}

fn versions(shard: &ShardFile) -> (u32, u32) {
    (shard.format_version, shard.algorithm_version)
}

/// What the shards of one run have in common.
fn kind(shard: &ShardFile) -> String {
    format!("{:?} {} {} {}", versions(shard), shard.shard.count, shard.seed, shard.experiment)
}
