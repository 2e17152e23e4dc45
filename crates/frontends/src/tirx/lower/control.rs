//! Conditions, loops and early exits. `scf` has no jumps, so a statement that may exit gives a code that says how,
//! and what follows it runs only if that is zero.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::memref::{AllocaOp, LoadOp, StoreOp};
use terrace_dialects::scf::{ConditionOp, ForOp, ParallelOp, ReduceOp, WhileOp, YieldOp};
use terrace_ir::prelude::*;

use super::function::numbers;
use super::{Lowered, Lowering, ir_type};
use crate::bail;
use crate::tirx::tree::{self, Child, Dtype, Expr, Function, Stmt, StmtKind, Var};
use crate::tirx::typing::fits;

/// The code, if the statement may exit.
pub type Exit = Option<Value>;

/// Fills a region of a loop, given the values that the loop carries.
type Filling<'f, Owner, T> = &'f mut dyn FnMut(&mut Owner, &mut Builder, &[Value]) -> Result<T>;

const CONTINUE: i128 = 1;
const BREAK: i128 = 2;
const RETURN: i128 = 3;

/// The ways in which a statement may be left.
#[derive(Clone, Copy, Default)]
pub struct Exits {
    continues: bool,
    breaks: bool,
    returns: bool,
}

impl Exits {
    pub fn any(self) -> bool {
        self.continues || self.breaks || self.returns
    }
}

pub fn exits(stmt: &Stmt) -> Exits {
    let mut all = Exits::default();
    Child::Stmt(stmt).children(&mut |child| {
        if let Child::Stmt(inner) = child {
            let own = exits(inner);
            all = Exits {
                continues: all.continues | own.continues,
                breaks: all.breaks | own.breaks,
                returns: all.returns | own.returns,
            };
        }
    });
    match stmt.kind() {
        StmtKind::Continue {} => Exits { continues: true, ..all },
        StmtKind::Break {} => Exits { breaks: true, ..all },
        StmtKind::Return { .. } => Exits { returns: true, ..all },
        StmtKind::For { .. } | StmtKind::While { .. } => Exits { returns: all.returns, ..Exits::default() },
        _ => all,
    }
}

/// Where a function's results are until it ends.
pub struct Results {
    ty: tree::Type,
    /// Whether they are kept in variables, which they need not be if the only `return` is the last statement.
    are_stored: bool,
    values: Values,
}

impl Results {
    pub fn new(b: &mut Builder, function: &Function) -> Result<Self> {
        let (ty, last) = (function.ret_type.clone(), function.body.items().split_last());
        let are_stored = !last.is_some_and(|(last, others)| {
            matches!(last.kind(), StmtKind::Return { .. }) && others.iter().all(|own| !exits(own).returns)
        });
        let variable = |dtype: Dtype| {
            let (memref, zero) = (b.memref_type(&[], ir_type(b, dtype)), b.splat(ir_type(b, dtype.real()), 0));
            let variable = AllocaOp::build(b, &[], &[]).returning(&[memref]).value();
            if !dtype.is_complex() {
                StoreOp::build(b, zero, variable, &[]).finish();
            }
            variable
        };
        let values = if are_stored { numbers(&ty)?.into_iter().map(variable).collect() } else { Values::new() };
        Ok(Self { ty, are_stored, values })
    }
}

impl Lowering<'_> {
    pub(super) fn outside_loops(&mut self, b: &mut Builder, body: &Stmt) -> Result {
        if let Some(stray) = body.items().iter().find(|stmt| exits(stmt).breaks || exits(stmt).continues) {
            return Err(stray.blame(Diagnostic::error("`break` and `continue` belong inside a loop")));
        }
        self.sequence(b, body.items()).map(drop)
    }

    pub(super) fn returned(&mut self, b: &mut Builder) -> Values {
        let Results { are_stored, values, .. } = &self.results;
        values.iter().map(|&value| if *are_stored { LoadOp::build(b, value, &[]).value() } else { value }).collect()
    }

    fn code(&mut self, b: &mut Builder, code: i128) -> Value {
        self.integer(b, Type::I32, code)
    }

    pub(super) fn exit(&mut self, b: &mut Builder, stmt: &Stmt) -> Result<Exit> {
        let StmtKind::Return { value } = stmt.kind() else {
            return Ok(Some(self.code(b, if matches!(stmt.kind(), StmtKind::Break {}) { BREAK } else { CONTINUE })));
        };
        if !fits(value.ty(), &self.results.ty) {
            bail!("this function returns {}, not {}", self.results.ty, value.ty());
        }
        let values = self.expr(b, value)?.numbers();
        if !self.results.are_stored {
            self.results.values = values;
            return Ok(None);
        }
        values
            .into_iter()
            .zip(&self.results.values)
            .for_each(|(value, &variable)| _ = StoreOp::build(b, value, variable, &[]).finish());
        Ok(Some(self.code(b, RETURN)))
    }

    pub(super) fn unless_exited(&mut self, b: &mut Builder, code: Value, rest: &[Stmt]) -> Result<Exit> {
        if rest.is_empty() || code.constant_integer(b).is_some_and(|code| code != 0) {
            return Ok(Some(code));
        }
        let none = self.code(b, 0);
        let goes_on = b.cmpi(IntegerPredicate::Eq, code, none);
        let arm = &mut |this: &mut Self, b: &mut Builder, is_then| {
            Ok(smallvec![if is_then { this.sequence(b, rest)?.unwrap_or(none) } else { code }])
        };
        Ok(self.branch(b, goes_on, arm)?.first().copied())
    }

    pub(super) fn conditional(
        &mut self,
        b: &mut Builder,
        condition: &Expr,
        then: &Stmt,
        otherwise: Option<&Stmt>,
    ) -> Result<Exit> {
        let (condition, may_exit) =
            (self.number(b, condition)?, [then].into_iter().chain(otherwise).any(|arm| exits(arm).any()));
        let arm = &mut |this: &mut Self, b: &mut Builder, is_then| {
            let exit = this.sequence(b, if is_then { then.items() } else { otherwise.map_or(&[], Stmt::items) })?;
            Ok(may_exit.then(|| exit.unwrap_or_else(|| this.code(b, 0))).into_iter().collect())
        };
        Ok(self.branch(b, condition, arm)?.first().copied())
    }

    pub(super) fn counted(
        &mut self,
        b: &mut Builder,
        var: &Var,
        bounds: [&Expr; 3],
        is_parallel: bool,
        body: &Stmt,
    ) -> Result<Exit> {
        let (begin, end, step) = (self.index(b, bounds[0])?, self.index(b, bounds[1])?, self.index(b, bounds[2])?);
        if bounds[2].as_int().is_some_and(|step| step <= 0) {
            bail!("a loop counts upwards, so its step must be positive");
        }
        if self.is_natural(bounds[0]) {
            self.naturals.insert(var.clone());
        }
        let iteration = |this: &mut Self, b: &mut Builder, counter: Value| {
            let own = b.resize(counter, ir_type(b, var.dtype()), true);
            this.define(var, Lowered::Counter(own, counter));
            this.sequence(b, body.items())
        };
        let ways = exits(body);
        if ways.breaks || ways.returns {
            if is_parallel {
                bail!("a parallel loop cannot be left by `break` or `return`");
            }
            let test = &mut |_: &mut Self, b: &mut Builder, counter: &[Value]| {
                Ok(b.cmpi(IntegerPredicate::Slt, counter[0], end))
            };
            let body = &mut |this: &mut Self, b: &mut Builder, counter: &[Value]| {
                Ok((iteration(this, b, counter[0])?, smallvec![b.addi(counter[0], step)]))
            };
            return self.while_loop(b, &[begin], ways, test, body);
        }
        let (region, ()) = self.region(b, &[Type::INDEX], |this, b, counter| {
            let named =
                b.location(terrace_ir::LocationKind::Name { name: b.identifier(var.name()), child: b.location });
            b.set_argument_location(counter[0], named);
            iteration(this, b, counter[0])?;
            match is_parallel {
                true => _ = ReduceOp::build(b, &[]).finish(),
                false => _ = YieldOp::build(b, &[]).finish(),
            }
            Ok(())
        })?;
        match is_parallel {
            true => _ = ParallelOp::build(b, &[begin], &[end], &[step], &[]).holding(region).finish(),
            false => _ = ForOp::build(b, begin, end, step, &[]).holding(region).finish(),
        }
        Ok(None)
    }

    pub(super) fn repeated(&mut self, b: &mut Builder, condition: &Expr, body: &Stmt) -> Result<Exit> {
        let test = &mut |this: &mut Self, b: &mut Builder, _: &[Value]| this.number(b, condition);
        self.while_loop(b, &[], exits(body), test, &mut |this, b, _| {
            Ok((this.sequence(b, body.items())?, Values::new()))
        })
    }

    /// A loop that carries some values, and then the code of the last iteration if that can end it.
    fn while_loop(
        &mut self,
        b: &mut Builder,
        initial: &[Value],
        ways: Exits,
        test: Filling<Self, Value>,
        body: Filling<Self, (Exit, Values)>,
    ) -> Result<Exit> {
        let (count, can_end) = (initial.len(), ways.breaks || ways.returns);
        let (none, least_end) = (self.code(b, 0), self.code(b, BREAK));
        let initial: Values = initial.iter().copied().chain(can_end.then_some(none)).collect();
        let types = b.types_of(&initial);
        let (before, ()) = self.region(b, &types, |this, b, carried| {
            let holds = match carried.get(count) {
                Some(&code) => {
                    let goes_on = b.cmpi(IntegerPredicate::Slt, code, least_end);
                    this.branch(b, goes_on, &mut |this, b, is_then| {
                        Ok(smallvec![if is_then { test(this, b, carried)? } else { goes_on }])
                    })?[0]
                }
                None => test(this, b, carried)?,
            };
            ConditionOp::build(b, holds, carried).finish();
            Ok(())
        })?;
        let (after, ()) = self.region(b, &types, |this, b, carried| {
            let (exit, mut next) = body(this, b, carried)?;
            next.extend(can_end.then(|| exit.unwrap_or(none)));
            YieldOp::build(b, &next).finish();
            Ok(())
        })?;
        let op = WhileOp::build(b, &initial).returning(&types).holding(before).holding(after).finish();
        let Some(code) = op.results(b).nth(count).filter(|_| ways.returns) else { return Ok(None) };
        let returning = self.code(b, RETURN);
        let has_returned = b.cmpi(IntegerPredicate::Eq, code, returning);
        Ok(Some(b.select(has_returned, returning, none)))
    }
}
