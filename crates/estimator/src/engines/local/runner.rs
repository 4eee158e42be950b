//! Cells of one problem and one cost matrix, which share their test points and draws.

use super::draws::{CandidateDraws, DrawSlots};
use super::plan::LocalPlan;
use super::test_batch::TestBatch;
use super::tracker::VoteTracker;
use super::walk::{Walk, WalkScratch, WorkCounts};
use crate::Cell;
use crate::engines::shared::{TrialSums, Uniforms, visit_by_remoteness};

pub(crate) struct LocalRunner<'a> {
    members: Vec<RunningCell<'a>>,
    test: TestBatch<'a>,
    draws: CandidateDraws<'a>,
    scratch: WalkScratch,
    /// Each distinct vote's tracker, and whether it is prepared for the current test points.
    trackers: Vec<(Box<dyn VoteTracker + 'a>, bool)>,
    sums: Vec<TrialSums>,
}

struct RunningCell<'a> {
    cell: &'a Cell,
    local: &'a LocalPlan,
    slots: DrawSlots,
    tracker: usize,
}

impl<'a> LocalRunner<'a> {
    /// Gives `None` for no cells.
    pub fn new(cells: &[(&'a Cell, &'a LocalPlan)]) -> Option<Self> {
        let density = cells.first()?.0.problem.density()?;
        let (classes, mut draws) = (density.classes(), CandidateDraws::default());
        let (mut members, mut trackers) = (Vec::<RunningCell>::new(), Vec::new());
        for &(cell, local) in cells {
            let alike =
                members.iter().find(|member| member.cell.rule.as_vote() == cell.rule.as_vote());
            let tracker = alike.map_or(trackers.len(), |member| member.tracker);
            if tracker == trackers.len() {
                trackers.push((local.counting.tracker(classes), false));
            }
            let slots = draws.slots(local, cell.space.metric().inverse());
            members.push(RunningCell { cell, local, slots, tracker });
        }
        Some(Self {
            members,
            test: TestBatch::new(density),
            draws,
            scratch: WalkScratch::new(classes),
            trackers,
            sums: Vec::new(),
        })
    }

    /// The sums of one batch for each of the `wanted` members. Each is what it would be alone.
    pub fn run(
        &mut self,
        batch: u64,
        wanted: &[usize],
        uniforms: &mut Uniforms,
        mut rehearsal: Option<&mut WorkCounts>,
    ) -> &[TrialSums] {
        self.sums.clear();
        self.sums.resize(wanted.len(), TrialSums::default());
        let LocalPlan { parts, layout, .. } = self.members[0].local;
        let mut run =
            |uniforms: &Uniforms| self.run_lanes(wanted, uniforms, rehearsal.as_deref_mut());
        if *parts == 1 {
            uniforms.move_to(batch);
            run(uniforms);
        } else {
            visit_by_remoteness(uniforms, batch, *parts, layout.dimension, &mut run);
        }
        &self.sums
    }

    fn run_lanes(
        &mut self,
        wanted: &[usize],
        uniforms: &Uniforms,
        mut rehearsal: Option<&mut WorkCounts>,
    ) {
        let Self { members, test, draws, scratch, trackers, sums } = self;
        draws.clear();
        // Whether the test points in place are paired, if other cells can use them.
        let mut shared = None;
        for (&member, sums) in wanted.iter().zip(sums) {
            let RunningCell { cell, local, slots, tracker } = members[member];
            if local.seeks_close_votes {
                test.place_contested(cell, &local.proposal, uniforms);
                shared = None;
            } else if shared != Some(local.layout.is_paired) {
                test.place(cell, &local.proposal, uniforms, local.layout.is_paired);
                shared = local.proposal.is_even().then_some(local.layout.is_paired);
                trackers.iter_mut().for_each(|(_, prepared)| *prepared = false);
            }
            let (tracker, prepared) = &mut trackers[tracker];
            if !std::mem::replace(prepared, true) {
                tracker.prepare(&test.stakes);
            }
            let (tracker, rehearsal) = (&mut **tracker, rehearsal.as_deref_mut());
            *sums +=
                Walk { cell, local, uniforms, test, draws, slots, tracker, scratch, rehearsal }
                    .run();
        }
    }
}
