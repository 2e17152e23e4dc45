//! `split-at-barriers`: ends a launch of threads at each barrier and begins another, so that the threads can run in any
//! order. A loop around a barrier goes outside the launches, and what a thread keeps across one gets an element for each thread.
//!
//! ```text
//! with T.launch_thread(…, 8) as t:            x = alloc(8)
//!     x = A[t]                                with T.launch_thread(…, 8) as t:
//!     T.gpu_storage_sync("shared")     =>         x[t] = A[t]
//!     A[7 - t] = x                            with T.launch_thread(…, 8) as t:
//!                                                 A[7 - t] = x[t]
//! ```

use terrace_ir::Result;

use super::buffers::Redirection;
use super::{Launch, Pass, allocated, mentions};
use crate::bail;
use crate::tirx::tree::{Expr, ExprKind, Field, Loc, Mapper, Stmt, StmtKind, Substitution, TensorType, Type, Var};
use crate::tirx::{operators, prim};

/// The pass.
pub static SPLIT_AT_BARRIERS: Pass = Pass {
    name: "split-at-barriers",
    summary: "Splits each launch of threads at its barriers, so that its threads can run one after another.",
    is_needed: is_barrier,
    run: |body| without_barriers(&split(body)?),
};

/// The statement at which the threads of a block wait for each other.
pub fn barrier(loc: &Loc) -> Result<Stmt> {
    Stmt::new(
        StmtKind::Evaluate { value: prim::call(&operators::STORAGE_SYNC, [prim::string("shared")])? },
        loc.clone(),
    )
}

fn is_barrier(stmt: &Stmt) -> bool {
    matches!(stmt.kind(), StmtKind::Evaluate { value } if value.as_call_of(&operators::STORAGE_SYNC).is_some())
}

pub(super) fn has_barrier(stmt: &Stmt) -> bool {
    stmt.any(&mut is_barrier)
}

fn without_barriers(stmt: &Stmt) -> Result<Stmt> {
    if is_barrier(stmt) { Stmt::sequence([]) } else { stmt.map_bodies(&mut without_barriers) }
}

/// The inner launches are split first. The barriers stay between the parts, for the launches outside.
fn split(stmt: &Stmt) -> Result<Stmt> {
    let stmt = stmt.map_bodies(&mut split)?;
    match Launch::of(&stmt).filter(|launch| launch.is_in_block() && has_barrier(launch.body)) {
        Some(launch) => {
            Splitter { site: &stmt, launch: &launch, context: Vec::new() }.sequence(launch.body.items().to_vec())
        }
        None => Ok(stmt),
    }
}

struct Splitter<'s> {
    site: &'s Stmt,
    launch: &'s Launch<'s>,
    /// What each part repeats first.
    context: Vec<Context>,
}

enum Context {
    Binding(Stmt),
    Condition(Expr),
}

impl Splitter<'_> {
    fn sequence(&mut self, mut items: Vec<Stmt>) -> Result<Stmt> {
        let (outer, mut done, mut part, mut pending) = (self.context.len(), Vec::new(), Vec::new(), Vec::new());
        for position in 0..items.len() {
            let (item, later) = items[position..].split_first_mut().expect("the position is of an item");
            let next_barrier = || later.iter().position(has_barrier);
            match item.kind() {
                _ if has_barrier(item) => {
                    done.push(self.part(std::mem::take(&mut part))?);
                    self.context.extend(pending.drain(..).map(Context::Binding));
                    done.push(self.around_barrier(item).map_err(|error| item.blame(error))?);
                }
                StmtKind::Bind { var, value } if let Some(next) = next_barrier() => match (allocated(item), var.ty()) {
                    (Some(_), _)
                        if !later.iter().enumerate().any(|(at, user)| {
                            (at >= next || !user.definitions().is_empty()) && mentions(user, var)
                        }) =>
                    {
                        part.push(item.clone());
                    }
                    (Some(_), _) => done.push(self.expand(item, var, later)?),
                    (None, &Type::Prim(dtype)) if !value.is_pure() => {
                        let kept =
                            Var::new(var.name(), TensorType::new(vec![self.launch.extent.clone()], dtype, "local"));
                        let indices = vec![self.launch.var.expr()];
                        let recall =
                            item.with(StmtKind::Bind { var: var.clone(), value: prim::load(&kept, indices.clone())? })?;
                        done.push(Stmt::allocation(&kept, item.loc())?);
                        part.extend([
                            item.clone(),
                            item.with(StmtKind::Store { dest: kept, indices, value: var.expr() })?,
                        ]);
                        pending.push(recall);
                    }
                    _ => [&mut part, &mut pending].into_iter().for_each(|list| list.push(item.clone())),
                },
                _ => part.push(item.clone()),
            }
        }
        done.push(self.part(part)?);
        self.context.truncate(outer);
        Stmt::sequence(done)
    }

    /// Gives a thread's tensor a first dimension, and returns its new allocation.
    fn expand(&self, site: &Stmt, tensor: &Var, users: &mut [Stmt]) -> Result<Stmt> {
        let ty = tensor.tensor_type()?;
        let shape = [self.launch.extent].into_iter().chain(&ty.shape).cloned().collect();
        let all = Var::new(tensor.name(), TensorType { shape, layout: None, ..ty.clone() }).at(tensor.loc());
        let mut indices = |own: &[Expr]| Ok([&[self.launch.var.expr()], own].concat());
        for user in users {
            *user = Redirection { from: tensor, to: &all, indices: &mut indices }.stmt(user)?;
        }
        Stmt::allocation(&all, site.loc())
    }

    /// A launch of statements that hold no barrier.
    fn part(&self, statements: Vec<Stmt>) -> Result<Stmt> {
        if statements.iter().all(|stmt| matches!(stmt.kind(), StmtKind::Bind { value, .. } if value.is_pure())) {
            return Stmt::sequence([]);
        }
        let body = self.context.iter().try_rfold(Stmt::sequence(statements)?, |body, context| match context {
            Context::Binding(binding) if binding.definitions().iter().any(|var| mentions(&body, var)) => {
                Stmt::sequence([binding.clone(), body])
            }
            Context::Binding(_) => Ok(body),
            Context::Condition(condition) => Stmt::when(condition.clone(), body, self.site.loc().clone()),
        })?;
        let body = Stmt::sequence([body])?;
        Substitution::default().stmt(&self.site.map_bodies(&mut |_| Ok(body.clone()))?)
    }

    fn around_barrier(&mut self, stmt: &Stmt) -> Result<Stmt> {
        match stmt.kind() {
            _ if is_barrier(stmt) => Ok(stmt.clone()),
            StmtKind::If { condition, then_case, else_case } if condition.is_pure() => {
                let mut arm = |condition, body: &Stmt| {
                    self.context.push(Context::Condition(condition));
                    let split = self.sequence(body.items().to_vec());
                    self.context.pop();
                    split
                };
                let then_case = arm(condition.clone(), then_case)?;
                Stmt::sequence(
                    [then_case]
                        .into_iter()
                        .chain(else_case.as_ref().map(|body| arm(prim::not(condition.clone())?, body)).transpose()?),
                )
            }
            StmtKind::If { .. } | StmtKind::For { .. } | StmtKind::While { .. } | StmtKind::Region { .. } => {
                stmt.map_children(self)
            }
            _ => bail!("a barrier is not supported here"),
        }
    }
}

/// Every thread must take the same way to a barrier, so the first thread's conditions and bounds serve for all.
impl Mapper for Splitter<'_> {
    fn expr(&mut self, expr: &Expr) -> Result<Expr> {
        let bindings = self
            .context
            .iter()
            .filter_map(|context| if let Context::Binding(binding) = context { Some(binding.kind()) } else { None });
        let bound = bindings.rev().try_fold(expr.clone(), |body, binding| match binding {
            StmtKind::Bind { var, value } if body.any(|part| part.is(var)) => {
                Expr::new(ExprKind::Let { var: var.clone(), value: value.clone(), body }, Type::Missing)
            }
            _ => Ok(body),
        })?;
        Field::map(&bound, &mut Substitution::of(self.launch.var, prim::int(self.launch.var.dtype(), 0)?))
    }

    fn stmt(&mut self, body: &Stmt) -> Result<Stmt> {
        self.sequence(body.items().to_vec())
    }
}
