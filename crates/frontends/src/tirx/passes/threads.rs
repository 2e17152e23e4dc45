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
use super::private::{has_locals_outside, privatize};
use super::reductions::{Reduction, expand_reductions};
use super::{Launch, Pass, allocated};
use crate::tirx::linear::Linear;
use crate::tirx::tree::{Attributes, Child, Expr, ExprKind, ForKind, Mapper, Stmt, StmtKind, Substitution, Type, Var};

/// The pass.
pub static BIND_THREADS: Pass = Pass {
    name: "bind-threads",
    summary: "Gives each thread its local memory, and each block its shared memory and the barriers that using it needs.",
    is_needed: |stmt| {
        let cooperates = |launch: Launch| {
            let is_again = |inner: &Stmt| Launch::of(inner).is_some_and(|own| own.thread == launch.thread);
            launch.body.any(&mut |inner| is_again(inner)) || launch.body.any_expr(is_shared)
        };
        Reduction::of(stmt).is_some()
            || has_locals_outside(stmt)
            || Launch::of(stmt).filter(Launch::is_in_block).is_some_and(cooperates)
    },
    run: |body| run(&privatize(body)?),
};

fn run(stmt: &Stmt) -> Result<Stmt> {
    if !Launch::of(stmt).is_some_and(|launch| launch.is_in_block()) && Reduction::of(stmt).is_none() {
        return stmt.map_bodies(&mut run);
    }
    let mut block = Block::default();
    let bound = block.bind(stmt)?;
    let bound = if has_barrier(&bound) { bound } else { Synchronizer::default().stmt(&bound)? };
    let bound = expand_reductions(&bound, &[], &mut block.shared)?;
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

/// Adds the barriers that a block of threads has left out.
#[derive(Default)]
struct Synchronizer {
    /// The variables and the tensors that may differ between the threads.
    divergent: HashSet<Var>,
}

impl Synchronizer {
    fn diverges(&self, expr: &Expr) -> bool {
        expr.any(|part| part.as_var().is_some_and(|var| self.divergent.contains(&var)))
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<Stmt> {
        let mut header = Vec::new();
        Child::Stmt(stmt).children(&mut |child| header.extend(child.as_expr()));
        let diverges = header.iter().any(|expr| self.diverges(expr));
        match stmt.kind() {
            StmtKind::Seq { .. } => self.body(stmt, false),
            StmtKind::Bind { var, .. } if diverges || allocated(stmt).is_some() => {
                self.divergent.insert(var.clone());
                Ok(stmt.clone())
            }
            // Threads can only meet where all of them go, or where it can be worked out again which do.
            StmtKind::If { condition, .. } if diverges && !condition.is_pure() => Ok(stmt.clone()),
            StmtKind::For { body, .. } | StmtKind::While { body, .. } if diverges || body.leaves_loop() => {
                Ok(stmt.clone())
            }
            StmtKind::For { .. } | StmtKind::While { .. } => stmt.map_bodies(&mut |body| self.body(body, true)),
            _ => {
                self.divergent.extend(Launch::of(stmt).map(|launch| launch.var.clone()));
                stmt.map_bodies(&mut |body| self.body(body, false))
            }
        }
    }

    /// Puts a barrier after each statement that uses shared memory, if some is written here and another use can follow.
    fn body(&mut self, body: &Stmt, is_repeated: bool) -> Result<Stmt> {
        // Any two shared tensors may be views of one memory.
        let writes = |item: &Stmt| {
            item.any(&mut |inner| matches!(inner.kind(), StmtKind::Store { dest, .. } if is_shared(dest)))
        };
        let reads = |item: &Stmt| {
            item.any_expr(|expr| matches!(expr.kind(), ExprKind::Load { source, .. } if is_shared(source)))
        };
        let uses = |item: &Stmt| writes(item) || reads(item);
        let is_reused = body.items().iter().filter(|item| uses(item)).count() > 1 || is_repeated && reads(body);
        let must_wait = is_reused && writes(body);
        let mut items = Vec::new();
        for item in body.items() {
            items.push(self.stmt(item)?);
            if must_wait && uses(item) {
                items.push(barrier(item.loc())?);
            }
        }
        Stmt::sequence(items)
    }
}
