//! Terrace: a compiler for MLIR that runs anywhere, a browser tab included.
//!
//! ```
//! use terrace::{Engine, Kernel, Module, Source};
//!
//! let text = "func.func @square(%x: f32) -> f32 {
//!   %0 = arith.mulf %x, %x : f32
//!   return %0 : f32
//! }";
//! let ctx = terrace::context();
//! let module = Module::parse(&ctx, Source::new("square.mlir", text)).map_err(|mut errors| errors.remove(0))?;
//! let mut kernel = Kernel::compile(module, None, Engine::Wasm, std::sync::Arc::new(|text| print!("{text}")))?;
//! let inputs = kernel.signature().inputs(&["1.5".into()])?;
//! assert_eq!(kernel.call(&inputs)?.results[0].to_string(), "2.25");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Module`] reads, transforms and lowers a program. [`Session`] does all of that at once and keeps
//! every stage, as the playground needs. [`assist`] serves an editor, and [`Link`] is a permalink.

pub mod assist;
pub mod check;
#[cfg(feature = "runtime")]
mod kernel;
mod language;
pub mod link;
mod module;
pub mod session;

pub use terrace_dialects::{self as dialects, context};
pub use terrace_frontends::{self as frontends, jaxpr, loopy, tirx};
pub use terrace_host::{self as host, arrays};
pub use terrace_interpreter as interpreter;
pub use terrace_ir::parse::Source;
pub use terrace_ir::{self as ir, Diagnostic, Error, Result};
pub use terrace_passes::{self as passes, Target};
pub use terrace_pictures as pictures;
#[cfg(feature = "runtime")]
pub use terrace_runtime::{Sink, all_cores};
pub use terrace_wasm::{self as wasm};

#[cfg(feature = "runtime")]
pub use self::kernel::Kernel;
pub use self::language::{Language, is_essential};
pub use self::link::Link;
pub use self::module::{
    Engine, MAX_SOURCE_BYTES, Module, ReadOptions, diagnose, history, lowering_manager, parse_pipeline,
};
pub use self::session::{Session, Stage, StageKind};
