//! Encodes machine form as a WebAssembly module, and writes its JavaScript loader.
//!
//! The module exports its `memory`, the global `heap_start`, and an entry point for each of the
//! manifest's signatures. It carries the manifest as JSON in the custom section `terrace`. One with shared loops
//! also exports what [helpers](terrace_host::threads) call, and with [`Features::shared`] imports an empty memory.

mod control;
mod function;
mod instruction;
mod loader;
mod module;
mod variants;

pub use self::loader::{loader_script, loader_types};
pub use self::module::{Encoding, Features, HEAP_START, MAX_MEMORY, MEMORY, encode};
pub use self::variants::encode_portable;
