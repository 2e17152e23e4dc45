//! `bind-threads`: does what TVM does to a block of threads before it runs. A thread that is launched again inside
//! itself is the same thread; shared memory belongs to the whole block; and its threads wait for each other between uses of it.
//!
//! ```text
//! with T.launch_thread("threadIdx.x", 8) as i:            S = alloc(8, "shared")
//!     S = alloc(8, "shared")                              with T.launch_thread("threadIdx.x", 8) as i:
//!     with T.launch_thread("threadIdx.x", 8) as j:   =>       S[i] = A[i]
//!         S[j] = A[j]                                         T.gpu_storage_sync("shared")
//!     B[i] = S[7 - i]                                         B[i] = S[7 - i]
//! ```

use terrace_ir::{HashSet, Result};

use super::barriers::{barrier, has_barrier};
use super::{Launch, Pass, allocated};
use crate::tirx::linear::Linear;
use crate::tirx::tree::{Attributes, Child, Expr, ForKind, Mapper, Stmt, StmtKind, Substitution, Type, Var};

/// The pass.
pub static BIND_THREADS: Pass = Pass {
    name: "bind-threads",
    summary: "Gives each block of threads its shared memory, and the barriers that using it needs.",
    is_needed: |stmt| {
        let is_again = |launch: &Launch, inner: &Stmt| Launch::of(inner).is_some_and(|own| own.thread == launch.thread);
        Launch::of(stmt).is_some_and(|launch| {
            launch.is_in_block()
                && (launch.body.any(&mut |inner| is_again(&launch, inner)) || launch.body.any_expr(is_shared))
        })
    },
    run,
};

fn run(stmt: &Stmt) -> Result<Stmt> {
    if !Launch::of(stmt).is_some_and(|launch| launch.is_in_block()) {
        return stmt.map_bodies(&mut run);
    }
    let mut block = Block::default();
    let bound = block.bind(stmt)?;
    let bound = if has_barrier(&bound) { bound } else { synchronize(&bound)? };
    Stmt::sequence(block.shared.into_iter().chain([bound]))
}

fn is_shared(expr: &Expr) -> bool {
    matches!(expr.ty(), Type::Tensor(tensor) if tensor.scope.is_shared())
}

#[derive(Default)]
struct Block {
    /// The enclosing launches: their threads, variables and extents.
    threads: Vec<(String, Var, Expr)>,
    /// The allocations of shared memory.
    shared: Vec<Stmt>,
}

impl Block {
    fn bind(&mut self, stmt: &Stmt) -> Result<Stmt> {
        if allocated(stmt).is_some_and(|tensor| is_shared(tensor)) {
            self.shared.push(stmt.clone());
            return Stmt::sequence([]);
        }
        let Some(Launch { thread, var, extent, body }) = Launch::of(stmt).filter(Launch::is_in_block) else {
            return stmt.map_bodies(&mut |inner| self.bind(inner));
        };
        match self.threads.iter().find(|(own, ..)| own == thread).cloned() {
            Some((_, outer, count))
                if Linear::difference(extent, &count) == Some(0) && outer.dtype() == var.dtype() =>
            {
                self.bind(&Substitution::of(var, outer.expr()).stmt(body)?)
            }
            // The threads that there are share the work.
            Some((_, outer, step)) => {
                let (body, kind, annotations) = (self.bind(body)?, ForKind::Serial, Attributes::default());
                stmt.with(StmtKind::For {
                    var: var.clone(),
                    begin: outer.expr(),
                    end: extent.clone(),
                    step,
                    kind,
                    body,
                    annotations,
                })
            }
            None => {
                self.threads.push((thread.into(), var.clone(), extent.clone()));
                let bound = stmt.map_bodies(&mut |inner| self.bind(inner));
                self.threads.pop();
                bound
            }
        }
    }
}

/// Puts a barrier after each of several statements that use shared memory which one of them writes.
fn synchronize(stmt: &Stmt) -> Result<Stmt> {
    let stmt = match stmt.kind() {
        // Threads can only meet in a loop that they all go round equally often.
        StmtKind::For { begin, end, .. } if begin.as_int().and(end.as_int()).is_none() => return Ok(stmt.clone()),
        StmtKind::If { .. } | StmtKind::While { .. } => return Ok(stmt.clone()),
        _ => stmt.map_bodies(&mut synchronize)?,
    };
    let StmtKind::Seq { seq } = stmt.kind() else { return Ok(stmt) };
    let mut written = HashSet::default();
    stmt.any(&mut |inner| {
        if let StmtKind::Store { dest, .. } = inner.kind() {
            written.extend(is_shared(dest).then(|| dest.clone()));
        }
        false
    });
    let uses =
        |item: &Stmt| Child::Stmt(item).any_expr(&mut |expr| expr.as_var().is_some_and(|var| written.contains(&var)));
    if seq.iter().filter(|item| uses(item)).count() < 2 {
        return Ok(stmt);
    }
    let with_barrier =
        |item: &Stmt| if uses(item) { Stmt::sequence([item.clone(), barrier(item.loc())?]) } else { Ok(item.clone()) };
    Stmt::sequence(seq.iter().map(with_barrier).collect::<Result<Vec<_>>>()?)
}
