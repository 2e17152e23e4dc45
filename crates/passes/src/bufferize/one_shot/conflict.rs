//! Why an operand cannot use the buffer that its tensor is in.

use terrace_ir::Use;
use terrace_ir::prelude::*;

/// The reason for a copy.
#[derive(Clone, Copy)]
pub enum Conflict {
    /// A write would destroy what is read after it, or in a later iteration.
    Read { reader: Operation, writer: Operation, is_repeated: bool },
    /// Two writes would be under way at once.
    Writes(Operation, Operation),
    /// A write would reach the buffer of this tensor.
    ReadOnly(Value),
    /// Several threads would write to one buffer.
    Threads,
    /// A loop would carry a buffer that something else has a name for.
    Carried,
    /// A function that is recursive, or called indirectly, would return a buffer that its callers may not write.
    Returned,
    /// No analysis was made.
    Unexamined,
}

impl Conflict {
    /// What would go wrong, as a clause.
    pub fn describe(self, ir: &Ir, operand: Use) -> String {
        let name = |op: Operation| match op.location(ir).position(ir) {
            _ if op == operand.owner(ir) => "this operation".into(),
            Some(position) => format!("the `{}` on line {}", op.name(ir), position.line),
            None => format!("a `{}`", op.name(ir)),
        };
        match self {
            Self::Read { reader, writer, is_repeated } => {
                let when = if is_repeated { "reads in a later iteration" } else { "has yet to read" };
                format!("{} would overwrite elements that {} {when}", name(writer), name(reader))
            }
            Self::Writes(first, second) if first == second => {
                format!("{} would write two results to one buffer", name(first))
            }
            Self::Writes(first, second) => {
                format!("{} would write to a buffer that {} is using", name(second), name(first))
            }
            Self::ReadOnly(tensor) => match tensor.defining_op(ir) {
                Some(op) => format!("the buffer that {} gives may not be written", name(op)),
                None => format!("the buffer of argument #{} may not be written", tensor.position(ir)),
            },
            Self::Threads => "the threads of a parallel loop would all write to one buffer".into(),
            Self::Carried => "the loop would carry a buffer that another tensor may be in too".into(),
            Self::Returned => "the callers of this function may write to what it returns".into(),
            Self::Unexamined => "every write is given a copy where no analysis is made".into(),
        }
    }
}
