//! `expand-math`.

use terrace_ir::pass::{Pass, Scope};

/// The pass.
pub static EXPAND_MATH: Pass =
    Pass { name: "expand-math", summary: "", options: &[], scope: Scope::On("builtin.module"), run: |_, _| Ok(()) };
