//! Cells of one problem and one cost matrix, which share their test points and draws.

use super::draws::{CandidateDraws, DrawSlots};
use super::plan::LocalPlan;
use super::shells::Shells;
use super::test_batch::TestBatch;
use super::tracker::{CandidateNeighbour, VoteTracker};
use super::walk::{Walk, WorkCounts};
use crate::Cell;
use crate::engines::shared::{TrialSums, Uniforms};

pub struct LocalRunner<'a> {
    members: Vec<RunningCell<'a>>,
    test: TestBatch<'a>,
    draws: CandidateDraws<'a>,
    shells: Shells,
    candidate: CandidateNeighbour,
    /// Each distinct vote's tracker, and whether it is prepared for the current test points.
    trackers: Vec<(Box<dyn VoteTracker + 'a>, bool)>,
    sums: Vec<TrialSums>,
    /// How many times a batch fills the lanes.
    pub parts: u64,
    /// The work so far, if this is only a rehearsal.
    pub rehearsal: Option<WorkCounts>,
}

struct RunningCell<'a> {
    cell: &'a Cell,
    plan: &'a LocalPlan,
    slots: DrawSlots,
    tracker: usize,
}

impl<'a> LocalRunner<'a> {
    /// Gives `None` for no cells.
    pub fn new(cells: &[(&'a Cell, &'a LocalPlan)]) -> Option<Self> {
        let (cell, plan) = cells.first()?;
        let density = cell.problem.density()?;
        let mut members: Vec<RunningCell> = Vec::new();
        let mut draws = CandidateDraws::default();
        let mut trackers = Vec::new();
        for &(cell, plan) in cells {
            let alike = members.iter().find(|member| member.cell.vote() == cell.vote());
            let tracker = alike.map_or(trackers.len(), |member| member.tracker);
            if tracker == trackers.len() {
                trackers.push((plan.counting.tracker(density.classes()), false));
            }
            let slots = draws.slots(plan, cell.space.metric().inverse());
            members.push(RunningCell { cell, plan, slots, tracker });
        }
        Some(Self {
            members,
            test: TestBatch::new(density),
            draws,
            shells: Shells::default(),
            candidate: CandidateNeighbour::new(density.classes()),
            trackers,
            sums: Vec::new(),
            parts: plan.parts,
            rehearsal: None,
        })
    }

    /// The sums of one batch for each of the `wanted` members. Each is what it would be alone.
    pub fn run(&mut self, batch: u64, wanted: &[usize], uniforms: &mut Uniforms) -> &[TrialSums] {
        self.sums.clear();
        self.sums.resize(wanted.len(), TrialSums::default());
        if self.parts == 1 {
            uniforms.move_to(batch);
            self.run_lanes(wanted, uniforms);
        } else {
            uniforms.visit_by_remoteness(batch, self.parts, self.test.x.len(), &mut |uniforms| {
                self.run_lanes(wanted, uniforms)
            });
        }
        &self.sums
    }

    fn run_lanes(&mut self, wanted: &[usize], uniforms: &Uniforms) {
        let Self { members, test, draws, shells, candidate, trackers, sums, rehearsal, .. } = self;
        draws.clear();
        // Whether the test points in place are paired, if other cells can use them.
        let mut shared = None;
        for (&member, sums) in wanted.iter().zip(sums) {
            let RunningCell { cell, plan, slots, tracker } = members[member];
            let is_paired = plan.layout.is_paired;
            if plan.seeks_close_votes {
                test.place_contested(cell, &plan.proposal, uniforms);
                shared = None;
            } else if shared != Some(is_paired) {
                test.place(cell, &plan.proposal, uniforms, is_paired);
                shared = plan.proposal.is_even().then_some(is_paired);
                trackers.iter_mut().for_each(|(_, is_prepared)| *is_prepared = false);
            }
            let (tracker, is_prepared) = &mut trackers[tracker];
            if !std::mem::replace(is_prepared, true) {
                tracker.prepare(&test.stakes);
            }
            let tracker = &mut **tracker;
            *sums += Walk {
                cell,
                plan,
                uniforms,
                test,
                draws,
                slots,
                tracker,
                shells,
                candidate,
                rehearsal,
            }
            .run();
        }
    }
}
