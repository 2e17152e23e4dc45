//! What code is made for.

use terrace_ir::pass::{OptionKind, PassContext, PassOption};

/// The engine that machine form is made for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Target {
    /// WebAssembly, with 32-bit addresses, tuned for browsers.
    Wasm,
    /// The same, tuned for wasmtime.
    Wasmtime,
    /// This machine, with 64-bit addresses.
    Native,
}

const NAMES: [&str; 3] = ["wasm", "wasmtime", "native"];

impl Target {
    /// The option of the passes that depend on it.
    pub(crate) const OPTION: PassOption =
        PassOption::new("target", OptionKind::Choice(&NAMES), NAMES[0], "The engine that tiles are sized for.");

    /// The value of [`Target::OPTION`].
    pub(crate) fn of(pass: &PassContext) -> Self {
        let is_chosen = |target: &Self| target.name() == pass.option(Self::OPTION.name);
        [Self::Wasmtime, Self::Native].into_iter().find(is_chosen).unwrap_or(Self::Wasm)
    }

    pub(crate) fn name(self) -> &'static str {
        NAMES[self as usize]
    }

    pub(crate) fn address_bits(self) -> u32 {
        if self == Self::Native { 64 } else { 32 }
    }
}
