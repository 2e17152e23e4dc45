//! `unroll-loops`: replaces each `T.unroll` loop by copies of its body.

use terrace_ir::Result;

use super::Pass;
use crate::tirx::linear::Linear;
use crate::tirx::prim;
use crate::tirx::tree::{ForKind, Mapper, Stmt, StmtKind, Substitution};
use crate::{MAX_SIZE, bail};

/// The pass.
pub static UNROLL_LOOPS: Pass = Pass {
    name: "unroll-loops",
    summary: "Replaces each unrolled loop by copies of its body.",
    is_needed: |stmt| matches!(stmt.kind(), StmtKind::For { kind: ForKind::Unrolled, .. }),
    run,
};

/// Unrolling may make this many nodes, which compile in some seconds.
const MAX_UNROLLED: usize = MAX_SIZE / 4;

fn run(stmt: &Stmt) -> Result<Stmt> {
    let stmt = stmt.map_bodies(&mut run)?;
    let StmtKind::For { var, begin, end, step, kind: ForKind::Unrolled, body, .. } = stmt.kind() else {
        return Ok(stmt);
    };
    let counted = Linear::difference(end, begin).zip(step.as_int().filter(|&step| step > 0));
    // The length may depend on an outer loop that is unrolled later; and copies cannot be left by `break`.
    let Some((length, step)) = counted.filter(|_| begin.is_pure() && !body.leaves_loop()) else { return Ok(stmt) };
    let count = ((length + step - 1) / step).max(0);
    if count * body.bulk().size as i128 > MAX_UNROLLED as i128 {
        bail!("unrolling this loop would make more than the limit of {MAX_UNROLLED} nodes");
    }
    let has_open_loops = body.any(&mut |inner| (UNROLL_LOOPS.is_needed)(inner));
    let copy = |number| {
        let value = prim::cast(prim::add(begin.clone(), prim::int(begin.dtype(), number * step)?)?, var.dtype())?;
        let copy = Substitution::of(var, value).stmt(body)?;
        if has_open_loops { run(&copy) } else { Ok(copy) }
    };
    let (mut copies, mut bulk) = (Vec::new(), body.bulk());
    for number in 0..count {
        let own = copy(number)?;
        bulk = bulk.with(crate::Bulk { depth: 0, ..own.bulk() }).check()?;
        copies.push(own);
    }
    Stmt::sequence(copies)
}
