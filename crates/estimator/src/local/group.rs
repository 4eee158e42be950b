//! Cells of one problem and one cost matrix, which share their test points and draws.

use super::Local;
use super::draws::{Draws, Ticket};
use super::sites::Site;
use super::walk::{Rehearsal, Scratch, Walk};
use crate::Cell;
use crate::anchors::remoteness;
use crate::ballot::Ballot;
use crate::tally::Sums;
use crate::uniforms::Uniforms;
use sim::Density;

pub(crate) struct Group<'a> {
    members: Vec<Member<'a>>,
    site: Site<'a>,
    draws: Draws<'a>,
    scratch: Scratch,
    /// Each distinct vote's ballot, and whether it is prepared for the current test points.
    ballots: Vec<(Box<dyn Ballot + 'a>, bool)>,
    sums: Vec<Sums>,
}

struct Member<'a> {
    cell: &'a Cell,
    local: &'a Local,
    ticket: Ticket,
    ballot: usize,
}

impl<'a> Group<'a> {
    pub fn new(density: &'a dyn Density, cells: &[(&'a Cell, &'a Local)]) -> Self {
        let (classes, mut draws) = (density.classes(), Draws::default());
        let (mut members, mut ballots) = (Vec::<Member>::new(), Vec::new());
        for &(cell, local) in cells {
            let alike =
                members.iter().find(|member| member.cell.rule.as_vote() == cell.rule.as_vote());
            let ballot = alike.map_or(ballots.len(), |member| member.ballot);
            if ballot == ballots.len() {
                ballots.push((local.counting.ballot(classes), false));
            }
            let ticket = draws.ticket(local, cell.space.metric().inverse());
            members.push(Member { cell, local, ticket, ballot });
        }
        Self {
            members,
            site: Site::new(density),
            draws,
            scratch: Scratch::new(classes),
            ballots,
            sums: Vec::new(),
        }
    }

    /// The sums of one batch for each of the `wanted` members. Each is what it would be alone.
    pub fn run(
        &mut self,
        batch: u64,
        wanted: &[usize],
        uniforms: &mut Uniforms,
        mut rehearsal: Option<&mut Rehearsal>,
    ) -> &[Sums] {
        self.sums.clear();
        self.sums.resize(wanted.len(), Sums::default());
        let Local { parts, layout, .. } = self.members[0].local;
        match *parts {
            1 => {
                uniforms.move_to(batch);
                self.run_lanes(wanted, uniforms, rehearsal);
            }
            // Lanes wait for the slowest among them, so remote test points go together.
            parts => {
                let parts = batch * parts..(batch + 1) * parts;
                let trials = uniforms
                    .sorted(parts.clone(), |uniforms| remoteness(uniforms, layout.dimension));
                for (part, trials) in parts.zip(trials.as_chunks().0) {
                    uniforms.regroup(part, trials);
                    self.run_lanes(wanted, uniforms, rehearsal.as_deref_mut());
                }
            }
        }
        &self.sums
    }

    fn run_lanes(
        &mut self,
        wanted: &[usize],
        uniforms: &Uniforms,
        mut rehearsal: Option<&mut Rehearsal>,
    ) {
        let Self { members, site, draws, scratch, ballots, sums } = self;
        draws.clear();
        // Whether the test points in place are paired, if other cells can use them.
        let mut shared = None;
        for (&member, sums) in wanted.iter().zip(sums) {
            let Member { cell, local, ticket, ballot } = members[member];
            if local.seeks_close_votes {
                site.place_contested(cell, &local.sites, uniforms);
                shared = None;
            } else if shared != Some(local.layout.is_paired) {
                site.place(cell, &local.sites, uniforms, local.layout.is_paired);
                shared = local.sites.is_even().then_some(local.layout.is_paired);
                ballots.iter_mut().for_each(|(_, prepared)| *prepared = false);
            }
            let (ballot, prepared) = &mut ballots[ballot];
            if !std::mem::replace(prepared, true) {
                ballot.prepare(&site.stakes);
            }
            let (ballot, rehearsal) = (&mut **ballot, rehearsal.as_deref_mut());
            *sums +=
                Walk { cell, local, uniforms, site, draws, ticket, ballot, scratch, rehearsal }
                    .run();
        }
    }
}
