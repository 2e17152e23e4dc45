//! Statements that do not branch.

use terrace_dialects::cf::AssertOp;
use terrace_dialects::memref::DeallocOp;
use terrace_ir::prelude::*;

use super::control::Exit;
use super::{Lowered, Lowering};
use crate::tirx::operators::{self, Meaning};
use crate::tirx::passes::Launch;
use crate::tirx::prim;
use crate::tirx::tree::{Expr, ForKind, Stmt, StmtKind, Var};
use crate::{Statement, bail};

impl Lowering<'_> {
    /// Statements in order. Those after one that may exit run only if it has not.
    pub(super) fn sequence(&mut self, b: &mut Builder, statements: &[Stmt]) -> Result<Exit> {
        self.scoped(|this| {
            let (mut buffers, mut exit) = (Vec::new(), None);
            for (position, stmt) in statements.iter().enumerate() {
                let first = b.operation_capacity();
                exit = this.at(b, stmt.loc(), |this, b| this.stmt(b, stmt, &mut buffers))?;
                this.statements
                    .extend(Statement::at(stmt.loc(), first..b.operation_capacity()).map(|own| header_only(stmt, own)));
                if let Some(code) = exit {
                    exit = this.unless_exited(b, code, &statements[position + 1..])?;
                    break;
                }
            }
            buffers.into_iter().rev().for_each(|buffer| _ = DeallocOp::build(b, buffer).finish());
            Ok(exit)
        })
    }

    fn stmt(&mut self, b: &mut Builder, stmt: &Stmt, buffers: &mut Vec<Value>) -> Result<Exit> {
        match stmt.kind() {
            StmtKind::Seq { seq } => return self.sequence(b, seq),
            StmtKind::Bind { var, value } if value.as_call_of(&operators::ALLOC_TENSOR).is_some() => {
                let tensor = self.allocate(b, value.tensor_type()?, self.addressed.contains(var), buffers)?;
                self.define(var, Lowered::Tensor(tensor));
            }
            StmtKind::Bind { var, value } => self.bind(b, var, value)?,
            StmtKind::Evaluate { value } => _ = self.expr(b, value)?,
            StmtKind::Store { dest, indices, value } => {
                let value = self.number(b, value)?;
                self.store(b, dest, indices, value)?;
            }
            StmtKind::Assert { condition, error_kind, message_parts } => {
                let parts: String = message_parts.iter().filter_map(Expr::as_str).collect();
                let message = format!(
                    "{}: {}",
                    error_kind.as_str().unwrap_or_default(),
                    if parts.is_empty() { "an assertion fails" } else { &parts }
                );
                let condition = self.number(b, condition)?;
                AssertOp::build(b, condition).with("msg", message.as_str()).finish();
            }
            StmtKind::If { condition, then_case, else_case } => {
                return self.conditional(b, condition, then_case, else_case.as_ref());
            }
            StmtKind::For { var, begin, end, step, kind, body, .. } => {
                return self.counted(b, var, [begin, end, step], *kind == ForKind::Parallel, body);
            }
            StmtKind::While { condition, body } => return self.repeated(b, condition, body),
            StmtKind::Break {} | StmtKind::Continue {} | StmtKind::Return { .. } => return self.exit(b, stmt),
            _ if let Some(Launch { var, extent, body, .. }) = Launch::of(stmt) => {
                if super::control::exits(body).any() {
                    bail!("a launch of threads cannot be left by `break`, `continue` or `return`");
                }
                return self.counted(b, var, [&prim::index(0), extent, &prim::index(1)], true, body);
            }
            StmtKind::Region { op, body, .. }
                if op.as_operator().is_some_and(|operator| matches!(operator.meaning, Meaning::Nothing)) =>
            {
                return self.sequence(b, body.items());
            }
            StmtKind::Region { .. } | StmtKind::Block { .. } => bail!("this region cannot be run"),
        }
        Ok(None)
    }

    pub(super) fn bind(&mut self, b: &mut Builder, var: &Var, value: &Expr) -> Result {
        let lowered = match self.expr(b, value)? {
            Lowered::Number(own) if self.is_counted(value) => Lowered::Counter(own, self.index(b, value)?),
            lowered => lowered,
        };
        if self.is_natural(value) {
            self.naturals.insert(var.clone());
        }
        self.define(var, lowered);
        Ok(())
    }
}

/// A statement with a body is on its first line alone, and stands for the operation that holds the rest, which is made last.
fn header_only(stmt: &Stmt, own: Statement) -> Statement {
    match stmt.kind() {
        StmtKind::If { .. } | StmtKind::For { .. } | StmtKind::While { .. } | StmtKind::Region { .. } => Statement {
            lines: own.lines.start..own.lines.start + 1,
            operations: own.operations.end - 1..own.operations.end,
            ..own
        },
        _ => own,
    }
}
