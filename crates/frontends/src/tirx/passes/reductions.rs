//! Reductions across the threads of a block, as shared memory and barriers.
//!
//! ```text
//!                                                     parts[t] = A[t]
//!                                                     barrier
//! T.gpu_thread_allreduce(add, 0, A[t], …, r[0], t) => if t == 0: total = 0 + parts[0] + parts[1] + …
//!                                                     barrier
//!                                                     r[0] = total
//! ```

use terrace_ir::Result;

use super::{Launch, barrier};
use crate::bail;
use crate::tirx::tree::{Expr, ExprKind, ForKind, Stmt, StmtKind, TensorType, Var};
use crate::tirx::{operators, prim};

/// The arguments of `T.gpu_thread_allreduce`.
pub(super) struct Reduction<'s> {
    combine: &'s Expr,
    identities: &'s [Expr],
    values: &'s [Expr],
    predicate: &'s Expr,
    destinations: &'s [Expr],
    axes: &'s [Expr],
}

/// The fields of a tuple, or else the value alone.
fn items(expr: &Expr) -> &[Expr] {
    if let ExprKind::Tuple { fields } = expr.kind() { fields } else { std::slice::from_ref(expr) }
}

impl<'s> Reduction<'s> {
    pub fn of(stmt: &'s Stmt) -> Option<Self> {
        let StmtKind::Evaluate { value } = stmt.kind() else { return None };
        let [combine, identities, values, predicate, destinations, axes] =
            value.as_call_of(&operators::THREAD_ALLREDUCE)?
        else {
            return None;
        };
        let [identities, values, destinations, axes] = [identities, values, destinations, axes].map(items);
        Some(Self { combine, identities, values, predicate, destinations, axes })
    }

    /// Whether it combines the threads that a variable counts.
    pub fn is_over(&self, thread: &Var) -> bool {
        self.axes.iter().any(|axis| axis.is(thread))
    }

    fn check(&self, threads: &[(Var, Expr)]) -> Result {
        let is_thread = |axis: &Expr| axis.as_int().is_some() || threads.iter().any(|(var, _)| axis.is(var));
        if !self.axes.iter().all(is_thread) {
            bail!("a reduction across threads must be inside a launch of each `threadIdx` that it names");
        }
        if self.identities.len() != self.values.len() || self.destinations.len() != self.values.len() {
            bail!("a reduction across threads takes an identity and a destination for each value");
        }
        Ok(())
    }

    /// What each thread does. `threads` are the variables and extents of the enclosing launches.
    fn expand(&self, site: &Stmt, threads: &[(Var, Expr)], shared: &mut Vec<Stmt>) -> Result<Stmt> {
        self.check(threads)?;
        let (combined, kept): (Vec<_>, Vec<_>) = threads.iter().cloned().partition(|(var, _)| self.is_over(var));
        let turns: Vec<_> =
            combined.iter().map(|(var, extent)| (Var::new("thread", var.dtype()), extent.clone())).collect();
        let indices = |inner: &[(Var, Expr)]| kept.iter().chain(inner).map(|(var, _)| var.expr()).collect::<Vec<_>>();
        let mut allocate = |name, inner: &[(Var, Expr)]| {
            let shape: Vec<_> = kept.iter().chain(inner).map(|(_, extent)| extent.clone()).collect();
            let tensor = |value: &Expr| {
                let tensor = Var::new(name, TensorType::new(shape.clone(), value.dtype(), "shared"));
                shared.push(Stmt::allocation(&tensor, site.loc())?);
                Ok(tensor)
            };
            self.values.iter().map(tensor).collect::<Result<Vec<_>>>()
        };
        let (parts, totals) = (allocate("parts", &combined)?, allocate("total", &[])?);
        let store = |dest: &Var, indices, value| site.with(StmtKind::Store { dest: dest.clone(), indices, value });

        let (mut give, mut start, mut take) = (Vec::new(), Vec::new(), Vec::new());
        for (at, (value, identity)) in self.values.iter().zip(self.identities).enumerate() {
            let ExprKind::Load { source, indices: place } = self.destinations[at].kind() else {
                bail!("the destination of a reduction across threads must be an element of a tensor")
            };
            let own = prim::if_then_else(self.predicate.clone(), value.clone(), identity.clone())?;
            give.push(store(&parts[at], indices(&combined), own)?);
            start.push(store(&totals[at], indices(&[]), identity.clone())?);
            take.push(store(source, place.clone(), prim::load(&totals[at], indices(&[]))?)?);
        }

        // Every operand is read before any total is replaced.
        let (mut step, mut operands) = (Vec::new(), Vec::new());
        for (tensor, inner) in totals.iter().map(|own| (own, &[][..])).chain(parts.iter().map(|own| (own, &turns[..])))
        {
            let value = prim::load(tensor, indices(inner))?;
            let var = Var::new("operand", value.dtype());
            operands.push(var.expr());
            step.push(site.with(StmtKind::Bind { var, value })?);
        }
        let results = prim::apply(self.combine, operands)?;
        if items(&results).len() != totals.len() {
            bail!("the function of a reduction across threads must give a result for each value");
        }
        for (total, result) in totals.iter().zip(items(&results)) {
            step.push(store(total, indices(&[]), result.clone())?);
        }
        start.push(turns.into_iter().try_rfold(Stmt::sequence(step)?, |body, (turn, extent)| {
            let bounds = [prim::int(turn.dtype(), 0)?, extent];
            Stmt::counting(turn, bounds, ForKind::Serial, body, site.loc().clone())
        })?);

        let firsts =
            combined.iter().map(|(var, _)| prim::eq(var.expr(), prim::index(0))).collect::<Result<Vec<_>>>()?;
        let gather = Stmt::when(prim::all(firsts)?, Stmt::sequence(start)?, site.loc().clone())?;
        let wait = barrier(site.loc())?;
        Stmt::sequence(give.into_iter().chain([wait.clone(), gather, wait]).chain(take))
    }
}

/// Expands every reduction, and adds the allocations that it needs to `shared`.
pub(super) fn expand_reductions(stmt: &Stmt, threads: &[(Var, Expr)], shared: &mut Vec<Stmt>) -> Result<Stmt> {
    if let Some(reduction) = Reduction::of(stmt) {
        return reduction.expand(stmt, threads, shared);
    }
    let own = Launch::of(stmt).filter(Launch::is_in_block).map(|launch| (launch.var.clone(), launch.extent.clone()));
    let threads: Vec<_> = threads.iter().cloned().chain(own).collect();
    stmt.map_bodies(&mut |inner| expand_reductions(inner, &threads, shared))
}
