//! The passes that change the order in which a nest of loops does its iterations.

mod block;
mod distribute;
mod jam;
mod order;
mod parallel;
mod split;

pub use self::block::BLOCK_LOOPS;
pub use self::distribute::DISTRIBUTE_LOOPS;
pub use self::jam::JAM_LOOPS;
pub use self::order::ORDER_LOOPS;
pub use self::parallel::MARK_INDEPENDENT_LOOPS;
pub use self::split::SPLIT_LOOPS;
