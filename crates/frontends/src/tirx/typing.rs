//! The type of each expression, and the rules for statements. Every node passes through here when it is made.

use std::rc::Rc;

use terrace_ir::{Result, counted};

use super::operators::Typing;
use super::prim;
use super::tree::{BinaryOp, Dtype, Expr, ExprKind, Scalar, StmtKind, Type, Var};
use crate::bail;

/// The type of a call as its operator and its arguments now give it, whatever type it was made with.
///
/// # Errors
/// If it is not a call, or its arguments do not suit it.
pub fn reinfer_type(call: &Expr) -> Result<Type> {
    match call.kind() {
        ExprKind::Call { op, args, ty_args, .. } => of_call(op, args, ty_args, call.ty().clone()),
        _ => bail!("only a call has a type to infer again"),
    }
}

pub(super) fn of_expr(kind: &ExprKind, given: Type) -> Result<Type> {
    let dtype = if let Type::Prim(dtype) = given { dtype } else { Dtype::VOID };
    let dtype = match kind {
        ExprKind::Int { value } if dtype.lanes == 1 && dtype.integers().is_some_and(|all| all.contains(value)) => dtype,
        ExprKind::Int { value } => bail!("{value} is not a value of {given}"),
        ExprKind::Float { .. } if dtype.lanes == 1 && dtype.is_float() => dtype,
        ExprKind::Float { value } => bail!("{value} is not a value of {given}"),
        ExprKind::Binary { op, a, b } => of_binary(*op, alike(op.symbol(), a, b)?)?,
        ExprKind::Not { a } => needing("not", a, "a Boolean", Dtype::is_bool)?,
        ExprKind::BitwiseNot { a } => needing("~", a, "an integer", |dtype| dtype.integers().is_some())?,
        ExprKind::Cast { value } if number(value)?.lanes == dtype.lanes && dtype != Dtype::VOID => dtype,
        ExprKind::Cast { value } => bail!("{} cannot be cast to {given}", value.ty()),
        ExprKind::Select { condition, true_value, false_value } => {
            of_choice("T.Select", condition, true_value, false_value)?
        }
        ExprKind::Ramp { base, stride, lanes } => {
            alike("T.Ramp", base, stride)?;
            widened(needing("T.Ramp", base, "integers", Dtype::is_integer)?, lanes.as_int())?
        }
        ExprKind::Broadcast { value, lanes } => widened(number(value)?, lanes.as_int())?,
        ExprKind::Shuffle { vectors, indices } => of_shuffle(vectors, indices)?,
        ExprKind::Load { source, indices } => of_access(source, indices)?,
        ExprKind::Region { source, region } => {
            return of_access(source, &region.iter().map(|range| range.begin.clone()).collect::<Vec<_>>())
                .map(|_| Type::Region);
        }
        ExprKind::Let { var, value, body } => return check_binding(var, value).map(|()| body.ty().clone()),
        ExprKind::Tuple { fields } => return Ok(Type::Tuple(types_of(fields.iter()))),
        ExprKind::TupleItem { tuple_value, index } => match tuple_value.ty() {
            Type::Tuple(fields) if let Some(field) = fields.get(*index as usize) => return Ok(field.clone()),
            other => bail!("{other} has no item {index}"),
        },
        ExprKind::Lambda { vars, body } => {
            return Ok(Type::Function(types_of(vars.iter().map(|var| &**var)), Rc::new(body.ty().clone())));
        }
        ExprKind::Call { op, args, ty_args, .. } => return of_call(op, args, ty_args, given),
        ExprKind::String { .. } => return Ok(Type::String),
        ExprKind::DataType { .. } => return Ok(Type::Any),
        ExprKind::Var { .. } | ExprKind::Global { .. } | ExprKind::Op { .. } | ExprKind::Constant { .. } => {
            return Ok(given);
        }
    };
    Ok(dtype.into())
}

pub(super) fn check_stmt(kind: &StmtKind) -> Result {
    match kind {
        StmtKind::Bind { var, value } => check_binding(var, value),
        StmtKind::Store { dest, indices, value } => match of_access(dest, indices)? {
            wanted if wanted == value.dtype() => Ok(()),
            wanted => bail!("this part of `{}` holds `{wanted}`, not {}", dest.name(), value.ty()),
        },
        StmtKind::If { condition, .. }
        | StmtKind::While { condition, .. }
        | StmtKind::Assert { condition, .. }
        | StmtKind::Block { predicate: Some(condition), .. } => {
            needing("a condition", condition, "one Boolean", |dtype| dtype == Dtype::BOOL).map(drop)
        }
        StmtKind::For { var, begin, end, step, .. } => {
            [var, begin, end, step].into_iter().try_for_each(|part: &Expr| {
                needing("a loop", part, "integers", |dtype| dtype.is_integer() && dtype.lanes == 1).map(drop)
            })
        }
        StmtKind::Region { op, args, body_params, .. } => match op.as_operator() {
            Some(operator) if matches!(operator.typing, Typing::Region(count) if count == body_params.len()) => {
                operator.check_count(args.len())
            }
            _ => bail!("this operator does not take a body with {}", counted(body_params.len(), "parameter")),
        },
        _ => Ok(()),
    }
}

/// Whether a value of one type can be given where the other is wanted. Sizes are checked when the program runs.
pub(super) fn fits(given: &Type, wanted: &Type) -> bool {
    let all = |given: &[Type], wanted: &[Type]| {
        given.len() == wanted.len() && given.iter().zip(wanted).all(|(given, wanted)| fits(given, wanted))
    };
    match (given, wanted) {
        (Type::Prim(given), Type::Prim(wanted)) => given == wanted,
        (Type::Tensor(given), Type::Tensor(wanted)) => {
            given.dtype == wanted.dtype && given.shape.len() == wanted.shape.len()
        }
        (Type::Tuple(given), Type::Tuple(wanted)) => all(given, wanted),
        (Type::Function(given, result), Type::Function(wanted, other)) => all(given, wanted) && fits(result, other),
        _ => std::mem::discriminant(given) == std::mem::discriminant(wanted),
    }
}

fn check_binding(var: &Var, value: &Expr) -> Result {
    if !fits(value.ty(), var.ty()) {
        bail!("`{}` is {}, but its value is {}", var.name(), var.ty(), value.ty());
    }
    Ok(())
}

fn types_of<'e>(exprs: impl Iterator<Item = &'e Expr>) -> Vec<Type> {
    exprs.map(|expr| expr.ty().clone()).collect()
}

pub(super) fn number(expr: &Expr) -> Result<Dtype> {
    match expr.dtype() {
        Dtype::VOID => bail!("expected a number, found {}", expr.ty()),
        dtype => Ok(dtype),
    }
}

fn needing(user: &str, expr: &Expr, wanted: &str, test: impl Fn(Dtype) -> bool) -> Result<Dtype> {
    if !test(expr.dtype()) {
        let user = if user.starts_with("a ") { user.into() } else { format!("`{user}`") };
        bail!("{user} takes {wanted}, not {}", expr.ty());
    }
    Ok(expr.dtype())
}

fn alike(user: &str, a: &Expr, b: &Expr) -> Result<Dtype> {
    if number(a)? != number(b)? {
        bail!("`{user}` takes two values of one type, not {} and {}: convert one with `T.Cast`", a.ty(), b.ty());
    }
    Ok(a.dtype())
}

fn widened(dtype: Dtype, lanes: Option<i128>) -> Result<Dtype> {
    match lanes.and_then(|lanes| u32::try_from(lanes).ok()).filter(|lanes| (2..=Dtype::MAX_LANES).contains(lanes)) {
        Some(lanes) if dtype.lanes == 1 && !dtype.is_complex() => Ok(dtype.with_lanes(lanes)),
        Some(_) => bail!("the lanes of a vector cannot be `{dtype}`"),
        None => bail!(
            "a vector has a constant number of lanes, from 2 to {}; scalable vectors are not supported",
            Dtype::MAX_LANES
        ),
    }
}

fn of_binary(op: BinaryOp, dtype: Dtype) -> Result<Dtype> {
    let (is_suited, wanted) = match op {
        BinaryOp::And | BinaryOp::Or => (dtype.is_bool(), "Booleans"),
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div | BinaryOp::EQ | BinaryOp::NE => (true, ""),
        _ if op.is_bitwise() || matches!(op, BinaryOp::FloorDiv | BinaryOp::FloorMod) => {
            (dtype.integers().is_some(), "integers")
        }
        _ => (!dtype.is_complex(), "real numbers"),
    };
    if !is_suited {
        bail!("`{}` takes {wanted}, not `{dtype}`", op.symbol());
    }
    Ok(if op.is_comparison() { Dtype { scalar: Scalar::Bool, ..dtype } } else { dtype })
}

fn of_choice(user: &str, condition: &Expr, yes: &Expr, no: &Expr) -> Result<Dtype> {
    let dtype = alike(user, yes, no)?;
    needing(user, condition, "a Boolean condition, or one for each lane", |own| {
        own.is_bool() && [1, dtype.lanes].contains(&own.lanes)
    })?;
    Ok(dtype)
}

fn of_shuffle(vectors: &[Expr], indices: &[Expr]) -> Result<Dtype> {
    let Some(first) = vectors.first() else { bail!("`T.Shuffle` needs a vector") };
    let scalar = number(first)?.scalar;
    let mut total = 0;
    for vector in vectors {
        total += i128::from(
            needing("T.Shuffle", vector, "vectors of one kind of number", |own| own.scalar == scalar)?.lanes,
        );
    }
    if !indices.iter().all(|index| index.as_int().is_some_and(|index| (0..total).contains(&index))) {
        bail!("`T.Shuffle` takes constant indices below {total}");
    }
    if indices.len() == 1 { Ok(Dtype::of(scalar)) } else { widened(Dtype::of(scalar), Some(indices.len() as i128)) }
}

pub(super) fn of_access(tensor: &Var, indices: &[Expr]) -> Result<Dtype> {
    let ty = tensor.tensor_type()?;
    if indices.len() != ty.shape.len() {
        bail!(
            "`{}` has {}, but is given {}",
            tensor.name(),
            counted(ty.shape.len(), "dimension"),
            counted(indices.len(), "index")
        );
    }
    let lanes = indices.iter().map(|index| index.dtype().lanes).max().unwrap_or(1);
    for index in indices {
        needing("a subscript", index, "integers", |own| own.integers().is_some() && [1, lanes].contains(&own.lanes))?;
    }
    if lanes == 1 { Ok(ty.dtype) } else { widened(ty.dtype.element(), Some((lanes * ty.dtype.lanes).into())) }
}

/// The arguments of a masked load or store: a tensor, a value if it is a store, the indices and the mask.
pub(super) struct Masked<'e> {
    pub tensor: Var,
    pub dtype: Dtype,
    indices: &'e [Expr],
    mask: &'e Expr,
}

impl<'e> Masked<'e> {
    pub fn of(args: &'e [Expr], first_index: usize) -> Result<Self> {
        let (Some(tensor), Some([indices @ .., mask])) = (args.first().and_then(Expr::as_var), args.get(first_index..))
        else {
            bail!("a masked access takes a tensor, its indices and a mask")
        };
        let dtype = of_access(&tensor, indices)?;
        if tensor.tensor_type()?.dtype.lanes > 1 || mask.dtype() != Dtype::BOOL.with_lanes(dtype.lanes) {
            bail!("a masked access takes a tensor of scalars, and a Boolean for each lane of its indices");
        }
        if let Some(value) = args[1..first_index].iter().find(|value| value.dtype() != dtype) {
            bail!("this part of `{}` holds `{dtype}`, not {}", tensor.name(), value.ty());
        }
        Ok(Self { tensor, dtype, indices, mask })
    }

    /// Whether a lane is on, and its indices.
    pub fn lane(&self, lane: u32) -> Result<(Expr, Vec<Expr>)> {
        let indices = self.indices.iter().map(|index| prim::lane(index, lane)).collect::<Result<_>>()?;
        Ok((prim::lane(self.mask, lane)?, indices))
    }
}

fn of_call(op: &Expr, args: &[Expr], ty_args: &[Type], given: Type) -> Result<Type> {
    let operator = match (op.kind(), op.ty()) {
        (ExprKind::Op { name }, _) => name,
        (_, Type::Function(inputs, _)) if inputs.len() != args.len() => {
            bail!("this function takes {}, not {}", counted(inputs.len(), "argument"), args.len())
        }
        (_, Type::Function(inputs, result)) => {
            match args.iter().zip(inputs).find(|(arg, input)| !fits(arg.ty(), input)) {
                Some((arg, input)) => bail!("this function takes {input}, not {}", arg.ty()),
                None => return Ok(Type::clone(result)),
            }
        }
        (_, other) => bail!("{other} cannot be called"),
    };
    operator.check_count(args.len())?;
    let name = &format!("T.{}", operator.short_name());
    let numbers = || {
        args.iter().try_for_each(|arg| {
            needing(name, arg, "as many lanes in each argument", |own| {
                own != Dtype::VOID && [1, args[0].dtype().lanes].contains(&own.lanes)
            })
            .map(drop)
        })
    };
    let floats =
        || numbers().and_then(|()| needing(name, &args[0], "floats", |own| own.is_float() || own.is_complex()));
    let integer = || needing(name, &args[0], "an integer", Dtype::is_integer);
    let dtype = match operator.typing {
        Typing::First => return Ok(args[0].ty().clone()),
        Typing::Number => numbers().map(|()| args[0].dtype())?,
        Typing::Floats => floats()?,
        Typing::Real => floats()?.real(),
        Typing::Integer => integer()?,
        Typing::Count => Dtype::INT32.with_lanes(integer()?.lanes),
        Typing::Test => Dtype::BOOL.with_lanes(number(&args[0])?.lanes),
        Typing::Choice => of_choice(name, &args[0], &args[1], &args[2])?,
        Typing::Fixed(dtype) => dtype,
        Typing::Given if !matches!(given, Type::Missing) => return Ok(given),
        Typing::Given => bail!("`{name}` needs the type of its result, as `ty`"),
        Typing::Tensor if let [tensor @ Type::Tensor(_)] = ty_args => return Ok(tensor.clone()),
        Typing::Tensor => bail!("`{name}` needs the type of a tensor, as `ty_args=[T.Tensor(…)]`"),
        Typing::Address => {
            let tensor =
                if let ExprKind::Load { source, .. } = args[0].kind() { source } else { &args[0] }.tensor_type()?;
            return Ok(Type::Pointer(tensor.dtype, tensor.scope.clone()));
        }
        Typing::Custom(infer) => return infer(args),
        Typing::Region(_) => bail!("`{name}` takes a body: write `with {name}(…):`"),
    };
    Ok(dtype.into())
}
