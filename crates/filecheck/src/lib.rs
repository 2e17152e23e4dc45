//! LLVM's `FileCheck` as a library without I/O, so that tests in upstream's style run with no LLVM installed.
//!
//! The `litcheck-filecheck` crate has the same aim, but version 0.5 rejects about one in twenty of the outputs
//! that `FileCheck` accepts in MLIR's pass tests, and depends on more than a hundred other crates.
//!
//! ```
//! use terrace_filecheck::{Checks, Options};
//!
//! let checks = Checks::parse("CHECK: [[X:%.+]] = one\nCHECK-NEXT: return [[X]]", &Options::default())?;
//! assert!(checks.verify("%0 = one\nreturn %0").is_ok());
//! assert!(checks.verify("%0 = one\nreturn %1").is_err());
//! # Ok::<(), terrace_filecheck::Error>(())
//! ```

mod directive;
mod error;
mod numeric;
mod options;
mod pattern;
mod regex;
mod search;
mod variables;
mod verify;

pub use directive::Checks;
pub use error::Error;
pub use options::Options;
