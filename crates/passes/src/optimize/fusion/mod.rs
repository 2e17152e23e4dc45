//! The passes that keep intermediate arrays out of memory, or at least in the cache.

mod group;
mod producers;
mod tiles;
mod views;

pub use self::producers::INLINE_PRODUCERS;
pub use self::tiles::TILE_AND_FUSE;
pub use self::views::FOLD_VIEWS;
