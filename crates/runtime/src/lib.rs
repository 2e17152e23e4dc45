//! Runs compiled kernels on wasmtime or natively.

mod gemm;
mod helpers;
mod native;
mod wasm;

use std::sync::Arc;

pub use self::native::NativeMachine;
pub use self::wasm::WasmMachine;

/// Takes what a kernel prints, as it prints it.
pub type Sink = Arc<dyn Fn(&str) + Send + Sync>;

/// The stack that a thread needs to invoke a kernel that recurses as deeply as is allowed.
pub const STACK_BYTES: usize = 1 << 30;

/// How many threads this process can run at once.
pub fn all_cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The time, as a kernel's [clock](terrace_host::CLOCK) gives it.
pub fn seconds() -> f64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}
