//! Saved work: all that lets a run be stopped and continued, or split into shards and joined.
//!
//! A session does the costly work, and keeps its raw sums in a [`Journal`], from which the same
//! sampling algorithm can go on. A [`Shard`] keeps finished measurements, which any later release
//! can [`merge`](fn@merge).

mod journal;
mod merge;
mod old_shards;
mod session;
mod shard;
mod start;

pub use journal::{Entries, Journal};
pub use merge::merge;
pub use session::CellCounts;
pub(crate) use session::Session;
pub use shard::{Shard, ShardFile};
pub(crate) use start::start;
