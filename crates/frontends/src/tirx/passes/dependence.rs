//! Whether neighbouring iterations of a loop may run together. TIRx vectorizes a loop only where that keeps its results.

use num_integer::Integer;
use terrace_ir::{HashMap, HashSet, Result};

use super::allocated;
use crate::tirx::linear::Linear;
use crate::tirx::operators::{self, Meaning};
use crate::tirx::tree::{BinaryOp, Child, Expr, ExprKind, Mapper, Stmt, StmtKind, Substitution, Type, Var};

/// For each view and each pointer in a function, the tensor whose memory it is in. Pointers from outside share `None`.
pub(super) struct Owners(HashMap<Var, Option<Var>>);

impl Owners {
    pub fn of(body: &Stmt) -> Self {
        let mut owners = Self(HashMap::default());
        body.for_each(&mut |stmt| {
            if let (StmtKind::Bind { var, value }, None) = (stmt.kind(), allocated(stmt))
                && is_memory(var)
            {
                let mut source = None;
                Child::Expr(value)
                    .for_each_expr(&mut |part| source = source.take().or(part.as_var().filter(is_memory)));
                owners.0.insert(var.clone(), source.and_then(|source| owners.owner(&source)));
            }
        });
        owners
    }

    fn owner(&self, var: &Var) -> Option<Var> {
        self.0.get(var).cloned().unwrap_or_else(|| var.tensor_type().is_ok().then(|| var.clone()))
    }
}

fn is_memory(var: &Var) -> bool {
    matches!(var.ty(), Type::Tensor(_) | Type::Pointer(..))
}

/// Whether no two of `lanes` consecutive iterations can touch one element, unless both read it.
pub(super) fn are_independent(counter: &Var, step: &Expr, lanes: u32, body: &Stmt, owners: &Owners) -> Result<bool> {
    let has_effect = |expr: &Expr| match (expr.kind(), expr.as_intrinsic()) {
        (_, Some((own, _))) => {
            !own.is_pure && !matches!(own.meaning, Meaning::Nothing) && own.name != operators::ALLOC_TENSOR.name
        }
        (kind, None) => matches!(kind, ExprKind::Call { .. }),
    };
    if body.any_expr(has_effect) {
        return Ok(false);
    }
    let mut survey = Survey::default();
    survey.varying.insert(counter.clone());
    survey.visit(Child::Stmt(body), false)?;
    let meets = |store: &Access, other: &Access| {
        let is_apart = |(own, other)| survey.is_apart([own, other], counter, step.as_int(), lanes);
        match () {
            // One store writes its lanes in order.
            () if std::ptr::eq(store, other) && !store.is_repeated => false,
            () if store.tensor == other.tensor => !store.indices.iter().zip(&other.indices).any(is_apart),
            () => owners.owner(store.tensor) == owners.owner(other.tensor),
        }
    };
    let is_shared_store = |access: &&Access| access.is_store && !survey.private.contains(access.tensor);
    let mut stores = survey.accesses.iter().filter(is_shared_store);
    Ok(survey.accesses.len() <= MOST_ACCESSES
        && !stores.any(|store| survey.accesses.iter().any(|other| meets(store, other))))
}

/// Accesses are compared in pairs, so a body with more than this is not looked into.
const MOST_ACCESSES: usize = 1000;

struct Access<'s> {
    tensor: &'s Var,
    indices: Vec<Expr>,
    is_store: bool,
    /// Whether it is in an inner loop.
    is_repeated: bool,
}

/// What the body of a loop does.
#[derive(Default)]
struct Survey<'s> {
    accesses: Vec<Access<'s>>,
    /// The variables that it defines and the tensors that it writes.
    varying: HashSet<Var>,
    /// The tensors that it allocates.
    private: HashSet<Var>,
    /// The values of the subscripts that it names.
    names: Substitution,
}

impl<'s> Survey<'s> {
    fn visit(&mut self, node: Child<'s>, mut is_repeated: bool) -> Result {
        let mut access = None;
        match node {
            Child::Stmt(stmt) => {
                self.varying.extend(stmt.definitions());
                self.private.extend(allocated(stmt).cloned());
                match stmt.kind() {
                    StmtKind::Store { dest, indices, .. } => access = Some((dest, indices, true)),
                    StmtKind::Bind { var, value } if var.dtype().is_index() && value.is_pure() => {
                        let value = self.names.expr(value)?;
                        self.names.0.insert(var.clone(), value);
                    }
                    StmtKind::For { .. } | StmtKind::While { .. } | StmtKind::Region { .. } => is_repeated = true,
                    _ => {}
                }
            }
            Child::Expr(expr) if let ExprKind::Load { source, indices } = expr.kind() => {
                access = Some((source, indices, false))
            }
            Child::Expr(expr) if let ExprKind::Let { var, .. } = expr.kind() => _ = self.varying.insert(var.clone()),
            Child::Expr(_) => {}
        }
        if let Some((tensor, indices, is_store)) = access {
            let indices = indices.iter().map(|index| self.names.expr(index)).collect::<Result<_>>()?;
            self.varying.extend(is_store.then(|| tensor.clone()));
            self.accesses.push(Access { tensor, indices, is_store, is_repeated });
        }
        let mut outcome = Ok(());
        node.children(&mut |child| {
            if outcome.is_ok() {
                outcome = self.visit(child, is_repeated);
            }
        });
        outcome
    }

    /// Whether two subscripts differ whenever their lanes do. What else varies can only add multiples of some period.
    fn is_apart(&self, [left, right]: [&Expr; 2], counter: &Var, step: Option<i128>, lanes: u32) -> bool {
        let (mut fixed, mut period, mut slopes) = (Linear::default(), 0_i128, [0_i128; 2]);
        for ((index, sign), slope) in [(left, 1), (right, -1)].into_iter().zip(&mut slopes) {
            let mut pending = vec![(index.clone(), 1_i128)];
            while let Some((expr, scale)) = pending.pop() {
                let mut sum = Linear::default();
                sum.add(&expr, scale);
                fixed.constant += sign * sum.constant;
                for (term, factor) in sum.terms {
                    match term.kind() {
                        _ if term.is(counter) => *slope += factor,
                        _ if !term.any(|part| part.as_var().is_some_and(|var| self.varying.contains(&var))) => {
                            fixed.add(&term, sign * factor)
                        }
                        ExprKind::Binary { op: BinaryOp::FloorMod, a, b }
                            if let Some(multiple) = b.as_int().and_then(|by| by.checked_mul(factor)) =>
                        {
                            period = period.gcd(&multiple);
                            pending.push((a.clone(), factor));
                        }
                        _ => period = period.gcd(&factor),
                    }
                }
            }
        }
        let Some(stride) = step.and_then(|step| step.checked_mul(slopes[0])).and_then(|own| i64::try_from(own).ok())
        else {
            return false;
        };
        let meets =
            |distance: i128| Integer::is_multiple_of(&(i128::from(stride) * distance + fixed.constant), &period);
        slopes[0] == slopes[1]
            && fixed.terms.is_empty()
            && !(1..lanes.into()).any(|distance| meets(distance) || meets(-distance))
    }
}
