//! What the playground's page and its workers share, and the parts of them that need no browser.
//!
//! The page (`bin/page`) only shows things. It puts [questions](protocol::Question) to its workers, and ends
//! any of them that takes too long.

pub mod document;
pub mod examples;
pub mod lesson;
pub mod protocol;
pub mod sheet;
pub mod span;

#[cfg(feature = "browser")]
pub mod compiler;
#[cfg(feature = "browser")]
pub mod machine;
#[cfg(feature = "browser")]
mod printer;
#[cfg(feature = "browser")]
mod threads;
#[cfg(feature = "browser")]
pub mod worker;
