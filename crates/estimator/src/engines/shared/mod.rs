//! What the engines share.

pub(crate) mod ballot;
pub(crate) mod cache;
pub(crate) mod normal_proposal;
pub(crate) mod strata;
pub(crate) mod terrain;
pub(crate) mod uniforms;
