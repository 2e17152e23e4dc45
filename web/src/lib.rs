//! What the playground's page and its two workers share, and the parts of them that need no browser.
//!
//! The page (`bin/page`) only shows things. It asks the compiler worker (`compiler.rs`) for stages, and
//! the runner worker (`bin/runner`) for results, and ends either one that takes too long.

#[cfg(feature = "browser")]
pub mod compiler;
pub mod diff;
pub mod document;
pub mod examples;
pub mod lesson;
pub mod protocol;
pub mod span;
#[cfg(feature = "browser")]
pub mod worker;
