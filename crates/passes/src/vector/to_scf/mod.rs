//! `convert-vector-to-scf`: breaks transfers of several dimensions into transfers of rows, and prints
//! of vectors into prints of scalars.
//!
//! ```mlir
//! %v = vector.transfer_read %a[%i, %j], %pad        scf.for %k = 0 to 4 {
//!   : memref<?x?xf32>, vector<4x8xf32>                scf.if (%i + %k < dim(%a, 0)) {
//!                                              =>       %rows[%k] = vector.transfer_read %a[%i + %k, %j]
//!                                                     } else {
//!                                                       %rows[%k] = vector.broadcast %pad
//!                                                     }
//!                                                   }
//!                                                   %v = memref.load %buffer[]
//! ```

mod access;
mod buffered;
mod elements;
mod maps;
mod print;
mod scalable;
mod unrolled;

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::scf::ScfBuilder;
use terrace_dialects::vector::*;
use terrace_ir::pass::prelude::*;

use self::access::Access;
use super::{MAX_UNROLLED, simplify};
use crate::conversion::{replace_all, replacements};

/// The pass.
pub static CONVERT_VECTOR_TO_SCF: Pass = Pass {
    name: "convert-vector-to-scf",
    summary: "Breaks transfers into loops over their rows, and prints of vectors into loops over their elements.",
    options: &[
        PassOption::flag("full-unroll", "Write out a transfer for each row, in place of a loop and a buffer."),
        PassOption::new("target-rank", OptionKind::AtLeast(0), "1", "The rank that transfers are brought down to."),
        PassOption::flag("lower-tensors", "Also break up transfers to and from tensors."),
        PassOption::flag("lower-scalable", "Also turn the write of a transposed scalable vector into a loop."),
    ],
    scope: Scope::Local,
    run,
};

/// The most dimensions that are turned into loops, each of which nests the program deeper.
const MAX_RANK: usize = 32;

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let target_rank = usize::try_from(pass.integer("target-rank")).unwrap_or(usize::MAX);
    simplify(pass, root, &maps::patterns());
    for (op, access) in transfers(pass, root) {
        if access.dimensions.len() > target_rank {
            match split(pass, op, &access, target_rank) {
                Ok(results) => pass.replace(op, &results),
                Err(reason) => pass.remark(op, format_args!("kept, because {reason}")),
            }
        }
    }
    if pass.flag("lower-scalable") {
        replace_each(pass, root, scalable::write_transposed);
    }
    if target_rank == 1 {
        replace_each(pass, root, elements::transfer_each);
    }
    replace_all(pass, root, replacements![PrintOp => print::print_each])?;
    simplify(pass, root, &PatternSet::default());
    Ok(())
}

/// Every transfer, from the last to the first.
fn transfers(ir: &Ir, root: Operation) -> Vec<(Operation, Access)> {
    root.postorder(ir).into_iter().rev().filter_map(|op| Some((op, Access::of(ir, op)?))).collect()
}

/// Why no rewrite may touch this transfer, if none may.
fn obstacle(pass: &PassContext, op: Operation, access: &Access) -> Option<&'static str> {
    let base = access.base.ty(pass);
    if MaskOp::around(pass, op).is_some() {
        Some("it stands in a `vector.mask`; run `lower-vector-mask` first")
    } else if base.element(pass) != access.element {
        Some("its base has elements of another type")
    } else {
        (base.is_tensor(pass) && !pass.flag("lower-tensors")).then_some("it is on a tensor, and `lower-tensors` is off")
    }
}

fn replace_each(pass: &mut PassContext, root: Operation, build: fn(&mut Builder, &Access) -> Option<Values>) {
    for (op, access) in transfers(pass, root) {
        if obstacle(pass, op, &access).is_none()
            && let Some(results) = build(&mut Builder::rewriting(pass, op), &access)
        {
            pass.replace(op, &results);
        }
    }
}

/// Builds transfers of rows in place of `op`.
fn split(
    pass: &mut PassContext,
    op: Operation,
    access: &Access,
    target_rank: usize,
) -> std::result::Result<Values, String> {
    if let Some(reason) = obstacle(pass, op, access) {
        return Err(reason.into());
    }
    let outer = &access.dimensions[..access.dimensions.len() - target_rank];
    let depth = outer.iter().take_while(|dimension| !dimension.is_scalable).count();
    if depth == 0 || depth > MAX_RANK {
        return Err(format!("only fixed dimensions, up to {MAX_RANK} of them, are split off"));
    }
    if !pass.flag("full-unroll") {
        let scope = op.ancestors(pass).find(|ancestor| ancestor.has(pass, Traits::ALLOCATION_SCOPE));
        let entry = scope.and_then(|scope| scope.regions(pass).first()?.entry(pass));
        let entry = entry.ok_or("nothing around it can hold a buffer")?;
        return Ok(buffered::split(&mut Builder::rewriting(pass, op), access, depth, entry));
    }
    match outer[..depth].iter().fold(1_i64, |rows, dimension| rows.saturating_mul(dimension.size)) {
        ..=MAX_UNROLLED => Ok(unrolled::split(&mut Builder::rewriting(pass, op), access, depth)),
        _ => Err(format!("it has more than {MAX_UNROLLED} rows to unroll")),
    }
}

/// The start, the end and the step of a loop over a dimension.
fn bounds(b: &mut Builder, dimension: Dimension) -> [Value; 3] {
    let [zero, size, one] = [0, dimension.size, 1].map(|number| b.index(number));
    [zero, if dimension.is_scalable { scaled(b, size) } else { size }, one]
}

/// `size` times `vector.vscale`.
fn scaled(b: &mut Builder, size: Value) -> Value {
    let vscale = VectorScaleOp::build(b).value();
    b.muli(vscale, size)
}

/// The results of a loop. The body is given the counter and the carried values.
fn for_each(
    b: &mut Builder,
    [start, end, step]: [Value; 3],
    initial: &[Value],
    body: impl FnOnce(&mut Builder, Value, &[Value]) -> Values,
) -> Values {
    b.for_loop(start, end, step, initial, body).results(b).to_values()
}
