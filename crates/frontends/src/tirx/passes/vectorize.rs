//! `vectorize-loops`: runs the iterations of each `T.vectorized` loop as the lanes of vectors.
//!
//! ```text
//! for j in T.vectorized(4):        =>     B[i, T.Ramp(0, 1, 4)] = A[i, T.Ramp(0, 1, 4)] * T.Broadcast(x, 4)
//!     B[i, j] = A[i, j] * x
//! ```
//!
//! A statement that has no form on vectors runs lane by lane. One under a condition such as `j < n` runs on vectors
//! when every lane meets it. A loop whose results would change stays as it is, and says why.

use terrace_ir::{HashMap, Result};

use super::dependence::{Owners, are_independent};
use super::{DECLINED, Pass, allocated};
use crate::tirx::linear::Linear;
use crate::tirx::operators::{self, Typing};
use crate::tirx::prim;
use crate::tirx::speculation::is_safe_after;
use crate::tirx::tree::{
    Any, Attributes, BinaryOp, Child, Dtype, Expr, ExprKind, ForKind, Mapper, Stmt, StmtKind, Substitution, TensorType,
    Type, Var,
};

/// The pass.
pub static VECTORIZE_LOOPS: Pass = Pass {
    name: "vectorize-loops",
    summary: "Turns each vectorized loop into operations on vectors.",
    is_needed: |stmt| matches!(stmt.kind(), StmtKind::For { kind: ForKind::Vectorized, .. }),
    run: |body| run(body, &Owners::of(body)),
};

/// A loop that is longer than the first, or whose length is not known, takes the second at a time.
const MOST_LANES: i128 = 64;
const CHUNK: u32 = 16;

fn run(stmt: &Stmt, owners: &Owners) -> Result<Stmt> {
    let stmt = stmt.map_bodies(&mut |inner| run(inner, owners))?;
    let StmtKind::For { var, begin, end, step, kind: ForKind::Vectorized, body, .. } = stmt.kind() else {
        return Ok(stmt);
    };
    let serial = |var: &Var, bounds: [&Expr; 3], body: &Stmt, annotations| {
        let ([begin, end, step], body) = (bounds.map(Expr::clone), Stmt::sequence([body.clone()])?);
        stmt.with(StmtKind::For { var: var.clone(), begin, end, step, kind: ForKind::Serial, body, annotations })
    };
    let decline = |reason: &str| {
        let remark = Any::Text(format!("this loop is not vectorized, since {reason}").into());
        serial(var, [begin, end, step], body, Attributes(vec![(DECLINED.into(), remark)]))
    };
    if ![begin, end, step].into_iter().all(|bound| bound.is_pure() && bound.dtype() == var.dtype()) {
        return decline("its bounds are read from memory");
    }
    let length = Linear::simplify(&prim::sub(end.clone(), begin.clone())?)?;
    let (count, chunk) = (Linear::simplify(&prim::ceildiv(length, step.clone())?)?, Var::new(var.name(), var.dtype()));
    let (first, lanes) = match count.as_int() {
        Some(..=1) => return serial(var, [begin, end, step], body, Attributes::default()),
        Some(lanes @ ..=MOST_LANES) => (begin.clone(), lanes as u32),
        _ => (chunk.expr(), CHUNK),
    };
    if body.any(&mut |inner| matches!(inner.kind(), StmtKind::Return { .. })) || body.leaves_loop() {
        return decline("it may be left early");
    }
    if !are_independent(var, step, lanes, body, owners)? {
        return decline("its iterations may depend on each other");
    }
    let is_chunked = first.is(&chunk);
    let widener = Widener { counter: var, first, step, lanes, site: &stmt, wide: HashMap::default() };
    match widener.body(body)? {
        None => decline("its body has no form on vectors"),
        Some(vectors) if is_chunked => {
            let lanes = prim::int(var.dtype(), CHUNK.into())?;
            let chunks = prim::floordiv(prim::max(count, prim::int(var.dtype(), 0)?)?, lanes.clone())?;
            let stride = prim::mul(step.clone(), lanes)?;
            let rest = prim::add(begin.clone(), prim::mul(chunks, stride.clone())?)?;
            Stmt::sequence([
                serial(&chunk, [begin, &rest, &stride], &vectors, Attributes::default())?,
                serial(var, [&rest, end, step], body, Attributes::default())?,
            ])
        }
        Some(vectors) => Ok(vectors),
    }
}

struct Widener<'w> {
    counter: &'w Var,
    first: Expr,
    step: &'w Expr,
    lanes: u32,
    site: &'w Stmt,
    /// What stands for each variable and each local tensor that differs between the lanes.
    wide: HashMap<Var, Expr>,
}

impl Widener<'_> {
    /// The body on vectors, unless it already has some.
    fn body(mut self, body: &Stmt) -> Result<Option<Stmt>> {
        if body.any_expr(|expr| expr.dtype().lanes > 1 || expr.dtype().is_complex()) {
            return Ok(None);
        }
        self.wide.insert(
            self.counter.clone(),
            prim::ramp(self.first.clone(), self.step.clone(), prim::index(self.lanes.into()))?,
        );
        self.stmt(body)
    }

    fn varies(&self, node: Child) -> bool {
        node.any_expr(&mut |expr| expr.as_var().is_some_and(|var| self.wide.contains_key(&var)))
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<Option<Stmt>> {
        let mut has_varying_header = false;
        Child::Stmt(stmt)
            .children(&mut |child| has_varying_header |= matches!(child, Child::Expr(_)) && self.varies(child));
        let kind = match stmt.kind() {
            StmtKind::Bind { var, .. } if allocated(stmt).is_some() => {
                let ty = var.tensor_type()?;
                let shape = [&ty.shape[..], &[prim::index(self.lanes.into())]].concat();
                let wide = Var::new(var.name(), TensorType { shape, layout: None, ..ty.clone() }).at(var.loc());
                self.wide.insert(var.clone(), wide.expr());
                return Stmt::allocation(&wide, stmt.loc()).map(Some);
            }
            StmtKind::Bind { var, value } if has_varying_header => {
                let Some(value) = self.expr(value)?.filter(|value| value.dtype() != Dtype::VOID) else {
                    return Ok(None);
                };
                if matches!(value.kind(), ExprKind::Ramp { .. }) && value.is_pure() {
                    self.wide.insert(var.clone(), value);
                    return Stmt::sequence([]).map(Some);
                }
                let value = prim::broadcast(value, self.lanes)?;
                let wide = Var::new(var.name(), value.dtype()).at(var.loc());
                self.wide.insert(var.clone(), wide.expr());
                StmtKind::Bind { var: wide, value }
            }
            StmtKind::Bind { .. } => return Ok(Some(stmt.clone())),
            StmtKind::Store { dest, indices, value } => match (self.access(dest, indices)?, self.expr(value)?) {
                (Some((dest, indices)), Some(value)) if indices.iter().any(|index| index.dtype().lanes > 1) => {
                    StmtKind::Store { dest, indices, value: prim::broadcast(value, self.lanes)? }
                }
                _ => return self.lane_by_lane(stmt),
            },
            StmtKind::If { condition, then_case, .. } if has_varying_header => {
                let (Some(scalars), Some(everywhere)) = (self.lane_by_lane(stmt)?, self.at_both_ends(condition)?)
                else {
                    return self.lane_by_lane(stmt);
                };
                let Some(vectors) = self.stmt(then_case)? else { return Ok(Some(scalars)) };
                StmtKind::If { condition: everywhere, then_case: vectors, else_case: Some(Stmt::sequence([scalars])?) }
            }
            StmtKind::Seq { .. } | StmtKind::If { .. } | StmtKind::For { .. } if !has_varying_header => {
                let mut is_whole = true;
                let widened = stmt.map_bodies(&mut |inner| {
                    let own = self.stmt(inner)?;
                    is_whole &= own.is_some();
                    Ok(own.unwrap_or(inner.clone()))
                })?;
                return Ok(is_whole.then_some(widened));
            }
            _ => return self.lane_by_lane(stmt),
        };
        stmt.with(kind).map(Some)
    }

    /// A loop over the lanes, unless the statement uses a vector that was computed before it.
    fn lane_by_lane(&self, stmt: &Stmt) -> Result<Option<Stmt>> {
        let lane = Var::new(self.counter.name(), self.counter.dtype());
        let Some(mut scalars) = self.in_lane(Child::Stmt(stmt), &lane.expr())? else { return Ok(None) };
        let bounds = [prim::int(lane.dtype(), 0)?, prim::int(lane.dtype(), self.lanes.into())?];
        Stmt::counting(lane, bounds, ForKind::Serial, scalars.stmt(stmt)?, self.site.loc().clone()).map(Some)
    }

    /// What the variables in a node are in one lane, if that can be said.
    fn in_lane(&self, node: Child, lane: &Expr) -> Result<Option<Substitution>> {
        let mut scalars = Substitution::default();
        for (var, wide) in self.wide.iter().filter(|(var, _)| node.any_expr(&mut |expr| expr.is(var))) {
            let scalar = match (wide.kind(), lane.as_int()) {
                (ExprKind::Ramp { base, stride, .. }, _) => {
                    prim::add(base.clone(), prim::mul(prim::cast(lane.clone(), base.dtype())?, stride.clone())?)?
                }
                (_, Some(lane)) if wide.dtype().lanes > 1 => prim::lane(wide, lane as u32)?,
                _ => return Ok(None),
            };
            scalars.0.insert(var.clone(), scalar);
        }
        Ok(Some(scalars))
    }

    /// A condition that holds in every lane if it does in the first and the last, as that of those two.
    fn at_both_ends(&self, condition: &Expr) -> Result<Option<Expr>> {
        let is_linear = |side: &Expr| {
            self.expr(side).is_ok_and(|wide| {
                wide.is_some_and(|wide| wide.dtype().lanes == 1 || matches!(wide.kind(), ExprKind::Ramp { .. }))
            })
        };
        match condition.kind() {
            _ if !self.varies(Child::Expr(condition)) => Ok(Some(condition.clone())),
            _ if let Some([inner]) = condition.as_call_of(&operators::LIKELY) => self.at_both_ends(inner),
            ExprKind::Binary { op: BinaryOp::And, a, b } => {
                self.at_both_ends(a)?.zip(self.at_both_ends(b)?).map(|(a, b)| prim::and(a, b)).transpose()
            }
            ExprKind::Binary { op: BinaryOp::LT | BinaryOp::LE | BinaryOp::GT | BinaryOp::GE, a, b }
                if is_linear(a) && is_linear(b) && condition.is_pure() =>
            {
                self.at_lanes(condition, [0, self.lanes - 1])?.map(prim::all).transpose()
            }
            _ => Ok(None),
        }
    }

    fn at_lanes(&self, expr: &Expr, lanes: impl IntoIterator<Item = u32>) -> Result<Option<Vec<Expr>>> {
        let at = |lane: u32| {
            self.in_lane(Child::Expr(expr), &prim::index(lane.into()))?
                .map(|mut scalars| scalars.expr(expr))
                .transpose()
        };
        lanes.into_iter().map(at).collect()
    }

    fn all(&self, exprs: &[Expr]) -> Result<Option<Vec<Expr>>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn access(&self, tensor: &Var, indices: &[Expr]) -> Result<Option<(Var, Vec<Expr>)>> {
        let Some(mut indices) = self.all(indices)? else { return Ok(None) };
        let Some(wide) = self.wide.get(tensor).and_then(Expr::as_var) else {
            return Ok(Some((tensor.clone(), indices)));
        };
        indices.push(prim::ramp(prim::index(0), prim::index(1), prim::index(self.lanes.into()))?);
        Ok(Some((wide, indices)))
    }

    /// A scalar if the lanes agree, and otherwise a vector.
    fn expr(&self, expr: &Expr) -> Result<Option<Expr>> {
        let spread = |all: Option<Vec<Expr>>| {
            all.map(|all| all.into_iter().map(|own| prim::broadcast(own, self.lanes)).collect::<Result<Vec<_>>>())
                .transpose()
        };
        let wide = match expr.kind() {
            _ if !self.varies(Child::Expr(expr)) => Some(expr.clone()),
            ExprKind::Var { .. } => {
                expr.as_var().and_then(|var| self.wide.get(&var)).filter(|wide| wide.dtype().lanes > 1).cloned()
            }
            ExprKind::Load { source, indices } => {
                self.access(source, indices)?.map(|(source, indices)| prim::load(&source, indices)).transpose()?
            }
            ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, a, b } if !is_safe_after(b, a) => None,
            ExprKind::Binary { op, a, b } => {
                self.expr(a)?.zip(self.expr(b)?).map(|(a, b)| binary(*op, &a, &b, self.lanes)).transpose()?
            }
            ExprKind::Cast { value } => {
                self.expr(value)?.map(|value| cast(&value, expr.dtype().with_lanes(self.lanes))).transpose()?
            }
            ExprKind::Not { a } => self.expr(a)?.map(prim::not).transpose()?,
            ExprKind::BitwiseNot { a } => self.expr(a)?.map(prim::bitwise_not).transpose()?,
            ExprKind::Select { condition, true_value, false_value } => {
                self.choice(&[condition, true_value, false_value].map(Expr::clone))?
            }
            _ => match expr.as_intrinsic() {
                Some((operator, args)) if matches!(operator.typing, Typing::Choice) => self.choice(args)?,
                Some((operator, args))
                    if operator.is_pure && args.iter().chain([expr]).all(|own| own.dtype() != Dtype::VOID) =>
                {
                    let ty = expr.dtype().with_lanes(self.lanes).into();
                    spread(self.all(args)?)?.map(|args| prim::typed_call(operator.expr(), args, ty)).transpose()?
                }
                _ => None,
            },
        };
        match wide {
            None if expr.dtype() != Dtype::VOID => {
                self.at_lanes(expr, 0..self.lanes)?.map(|lanes| prim::shuffle(lanes, 0..self.lanes)).transpose()
            }
            wide => Ok(wide.map(|wide| wide.at(expr.loc()))),
        }
    }

    fn choice(&self, parts: &[Expr]) -> Result<Option<Expr>> {
        let Some([condition, yes, no]) = self.all(parts)?.and_then(|all| <[_; 3]>::try_from(all).ok()) else {
            return Ok(None);
        };
        let (yes, no) = (prim::broadcast(yes, self.lanes)?, prim::broadcast(no, self.lanes)?);
        match condition.dtype().lanes {
            1 => prim::if_then_else(condition, yes, no).map(Some),
            _ if parts[1..].iter().all(|arm| is_safe_after(arm, &parts[0])) => {
                prim::select(condition, yes, no).map(Some)
            }
            _ => Ok(None),
        }
    }
}

/// Subscripts stay ramps, so that the lowering can tell which elements are next to each other.
fn binary(op: BinaryOp, a: &Expr, b: &Expr, lanes: u32) -> Result<Expr> {
    let line = |side: &Expr| match side.kind() {
        ExprKind::Ramp { base, stride, .. } => Some((base.clone(), stride.clone())),
        _ => prim::int(side.dtype(), 0).ok().map(|zero| (side.clone(), zero)),
    };
    let ramp = |base, stride| prim::ramp(base, stride, prim::index(lanes.into()));
    match (op, line(a).zip(line(b)).filter(|_| a.dtype().is_integer())) {
        _ if a.dtype().lanes == 1 && b.dtype().lanes == 1 => {
            Expr::new(ExprKind::Binary { op, a: a.clone(), b: b.clone() }, Type::Missing)
        }
        (BinaryOp::Add | BinaryOp::Sub, Some(((a, da), (b, db)))) => {
            ramp(prim::binary(op, a, b)?, prim::binary(op, da, db)?)
        }
        (BinaryOp::Mul, Some(((base, stride), (by, slope)) | ((by, slope), (base, stride))))
            if slope.as_int() == Some(0) =>
        {
            ramp(prim::mul(base, by.clone())?, prim::mul(stride, by)?)
        }
        (BinaryOp::FloorDiv | BinaryOp::FloorMod, Some(((base, stride), (by, _))))
            if stays_within(&base, &stride, b, lanes) =>
        {
            match op {
                BinaryOp::FloorDiv => prim::floordiv(base, by),
                _ => ramp(prim::floormod(base, by)?, stride),
            }
        }
        _ => Expr::new(
            ExprKind::Binary { op, a: prim::broadcast(a.clone(), lanes)?, b: prim::broadcast(b.clone(), lanes)? },
            Type::Missing,
        ),
    }
}

/// Whether no multiple of `divisor` falls among the lanes of a ramp, as after a fused loop is split.
fn stays_within(base: &Expr, stride: &Expr, divisor: &Expr, lanes: u32) -> bool {
    let (Linear { terms, constant }, lanes) = (Linear::of(base), i128::from(lanes));
    let is_aligned = terms.iter().map(|(_, factor)| *factor).chain([constant]).all(|factor| factor % lanes == 0);
    is_aligned
        && stride.as_int() == Some(1)
        && divisor.as_int().is_some_and(|divisor| divisor > 0 && divisor % lanes == 0)
}

fn cast(value: &Expr, dtype: Dtype) -> Result<Expr> {
    match value.kind() {
        _ if value.dtype().lanes == 1 => prim::cast(value.clone(), dtype.element()),
        ExprKind::Ramp { base, stride, lanes } if dtype.element() == Dtype::INT64 && base.dtype().is_index() => {
            prim::ramp(prim::cast(base.clone(), Dtype::INT64)?, stride.clone(), lanes.clone())
        }
        _ => prim::cast(value.clone(), dtype),
    }
}
