//! The attributes that steer bufferization from function arguments and from other dialects' operations.

use terrace_ir::declare::prelude::*;
use terrace_ir::{NamedAttribute, did_you_mean};

/// On a function argument: whether the function may write to its buffer.
pub const WRITABLE: &str = "bufferization.writable";
/// On a function argument: whether the function reads it, writes it, does both or does neither.
pub const ACCESS: &str = "bufferization.access";
/// On a function argument: the layout that its buffer is to have.
pub const BUFFER_LAYOUT: &str = "bufferization.buffer_layout";
/// On an operation that allocates or frees: the program, and no pass, frees the buffer.
pub const MANUAL_DEALLOCATION: &str = "bufferization.manual_deallocation";

pub(super) fn verify(ir: &Ir, op: Operation, site: AttributeSite, entry: NamedAttribute) -> Result {
    let name = entry.name.as_str(ir);
    match site {
        AttributeSite::Operation => verify_on_operation(ir, op, name),
        AttributeSite::Argument(_) => verify_on_argument(ir, op, name, entry.value),
        AttributeSite::Result(_) => Ok(()),
    }
}

fn verify_on_operation(ir: &Ir, op: Operation, name: &str) -> Result {
    if name != MANUAL_DEALLOCATION {
        let error = op.error(ir, format_args!("has `{name}`, which is not an attribute for operations"));
        return Err(error.hint(did_you_mean(name, [MANUAL_DEALLOCATION])));
    }
    let manages_memory = op.declaration(ir).effects.iter().any(|(effect, _)| matches!(effect, Allocate | Free));
    ensure!(ir, op, manages_memory, "neither allocates nor frees, so it cannot have `{name}`");
    Ok(())
}

fn verify_on_argument(ir: &Ir, function: Operation, name: &str, value: Attribute) -> Result {
    let (fits, expected) = match name {
        WRITABLE => (value.as_bool(ir).is_some(), "`true` or `false`"),
        ACCESS => (
            matches!(value.as_str(ir), Some("none" | "read" | "write" | "read-write")),
            r#""none", "read", "write" or "read-write""#,
        ),
        BUFFER_LAYOUT => (
            matches!(value.kind(ir), AttributeKind::AffineMap(_) | AttributeKind::Strided { .. }),
            "an affine map or `strided<…>`",
        ),
        _ => {
            let error = function.error(ir, format_args!("has `{name}`, which is not an attribute for arguments"));
            return Err(error.hint(did_you_mean(name, [WRITABLE, ACCESS, BUFFER_LAYOUT])));
        }
    };
    ensure!(ir, function, fits, "needs `{name}` to be {expected}, not `{}`", value.display(ir));
    let has_body = function.regions(ir).iter().any(|region| region.entry(ir).is_some());
    ensure!(ir, function, has_body || name != WRITABLE, "has no body, so its arguments cannot have `{name}`");
    Ok(())
}
