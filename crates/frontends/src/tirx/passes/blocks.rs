//! `lower-blocks`: turns TVM's blocks into plain TIRx.
//!
//! ```text
//! with T.sblock("sum"):
//!     vi, vk = T.axis.remap("SR", [i, k])         if k == 0:
//!     with T.init():                       =>         S[i] = 0
//!         S[vi] = 0                               S[i] = S[i] + A[i, k]
//!     S[vi] = S[vi] + A[vi, vk]
//! ```

use terrace_ir::{HashMap, HashSet, Result};

use super::buffers::{is_placeable, place_buffers};
use super::reductions::Reduction;
use super::{Launch, Pass};
use crate::tirx::linear::alike;
use crate::tirx::prim;
use crate::tirx::tree::{AxisKind, Child, Expr, ExprKind, Field, ForKind, Mapper, Stmt, StmtKind, Substitution, Var};

/// The pass.
pub static LOWER_BLOCKS: Pass = Pass {
    name: "lower-blocks",
    summary: "Replaces blocks by their bodies, and moves their buffers into the loops that use them.",
    is_needed: |stmt| matches!(stmt.kind(), StmtKind::Block { .. }) || is_placeable(stmt),
    run: |body| {
        let mut facts = Facts::default();
        let lowered = facts.lower(body)?;
        place_buffers(&lowered, &facts)
    },
};

/// What the blocks said that plain statements do not.
#[derive(Default)]
pub(super) struct Facts {
    /// For each buffer, the loops from one iteration of which to the next it must keep its contents.
    pub carried: HashMap<Var, HashSet<Var>>,
    /// The buffers that are written in ways that no block describes.
    pub opaque: HashSet<Var>,
    /// The loops that the enclosing blocks reduce over.
    reducing: Vec<Var>,
    /// Those that any block does.
    ordered: HashSet<Var>,
    has_axes: bool,
    /// What stands for each axis.
    axes: Axes,
}

/// Unlike a [`Substitution`], it keeps the variables that statements define.
#[derive(Default)]
struct Axes(Substitution);

impl Mapper for Axes {
    fn expr(&mut self, expr: &Expr) -> Result<Expr> {
        self.0.expr(expr)
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<Stmt> {
        Ok(stmt.clone())
    }
}

impl Facts {
    fn lower(&mut self, stmt: &Stmt) -> Result<Stmt> {
        if let StmtKind::Bind { var, .. } = stmt.kind()
            && var.tensor_type().is_ok()
        {
            let renewed = Var::new(var.name(), var.ty().map(&mut self.axes)?).at(var.loc());
            self.axes.0.0.insert(var.clone(), renewed.expr());
        }
        let stmt = stmt.map_children(&mut self.axes)?;
        match stmt.kind() {
            StmtKind::Block { .. } => return self.block(&stmt),
            StmtKind::Store { dest, indices, value } => {
                let is_elsewhere = |own: &[_]| !own.iter().zip(indices).all(|(own, index)| alike(own, index));
                let is_recurrence = value.any(|part| match part.kind() {
                    ExprKind::Load { source, indices } => source == dest && is_elsewhere(indices),
                    _ => false,
                });
                if !self.has_axes || is_recurrence {
                    self.opaque.insert(dest.clone());
                }
                self.carried.entry(dest.clone()).or_default().extend(self.reducing.iter().cloned());
            }
            _ => {}
        }
        let lowered = stmt.map_bodies(&mut |inner| self.lower(inner))?;
        // Threads that share a reduction take turns, unless they combine their parts themselves.
        let cooperate =
            |launch: &Launch| lowered.any(&mut |inner| Reduction::of(inner).is_some_and(|own| own.is_over(launch.var)));
        match Launch::of(&lowered).filter(|launch| self.ordered.contains(launch.var) && !cooperate(launch)) {
            Some(Launch { var, extent, body, .. }) => Stmt::counting(
                var.clone(),
                [prim::int(var.dtype(), 0)?, extent.clone()],
                ForKind::Serial,
                body.clone(),
                stmt.loc().clone(),
            ),
            None => Ok(lowered),
        }
    }

    fn block(&mut self, block: &Stmt) -> Result<Stmt> {
        let StmtKind::Block { axes, predicate, views, init, body, .. } = block.kind() else { return Ok(block.clone()) };
        let had_axes = std::mem::replace(&mut self.has_axes, !axes.is_empty());
        let (outer, mut starts) = (self.reducing.len(), Vec::new());
        for axis in axes {
            self.axes.0.0.insert(axis.var.clone(), axis.binding.clone());
            if axis.kind != AxisKind::Spatial {
                Child::Expr(&axis.binding).for_each_expr(&mut |part| self.reducing.extend(part.as_var()));
            }
            if axis.kind == AxisKind::Reduce {
                starts.push(prim::eq(axis.binding.clone(), axis.dom.begin.clone())?);
            }
        }
        self.ordered.extend(self.reducing[outer..].iter().cloned());
        let mut statements = views.iter().map(|view| self.lower(view)).collect::<Result<Vec<_>>>()?;
        if let Some(init) = init {
            let loc = init.items().first().map_or(block.loc(), Stmt::loc).clone();
            statements.push(Stmt::when(prim::all(starts)?, self.lower(init)?, loc)?);
        }
        statements.push(self.lower(body)?);
        self.reducing.truncate(outer);
        self.has_axes = had_axes;
        Stmt::when(predicate.clone().unwrap_or(prim::boolean(true)), Stmt::sequence(statements)?, block.loc().clone())
    }
}
