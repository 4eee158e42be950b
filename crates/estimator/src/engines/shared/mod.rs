//! What the engines share.
//!
//! | For | See |
//! | --- | --- |
//! | Random numbers | [`uniforms`] |
//! | Where test points go | [`terrain`], [`strata`], [`normal_proposal`] |
//! | What each decision costs at the test points | [`stakes`] |
//! | What an engine hands back | [`forecast`] before a run, and [`sums`] from each batch |
//! | Work that cells have in common | [`cache`], [`grouping`] |

mod cache;
mod forecast;
mod grouping;
mod normal_proposal;
mod stakes;
mod strata;
mod sums;
mod terrain;
mod uniforms;

pub(crate) use cache::{Cache, SameProblem};
pub(crate) use forecast::{EngineForecast, lacking_sample};
pub(crate) use grouping::grouped;
pub(crate) use normal_proposal::{NormalProposal, logit, transform, visit_by_remoteness};
pub(crate) use stakes::Stakes;
pub(crate) use strata::Strata;
pub(crate) use sums::TrialSums;
pub(crate) use terrain::{Terrain, narrowest_share};
pub(crate) use uniforms::{Purpose, Uniforms};
