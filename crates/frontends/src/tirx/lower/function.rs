//! A function's signature: its parameters, the sizes that they settle, and what a host is told about them.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::cf::AssertOp;
use terrace_dialects::func::{FuncOp, ReturnOp};
use terrace_dialects::memref::ExtractStridedMetadataOp;
use terrace_dialects::shaped::ShapeBuilder;
use terrace_ir::declare::Traits;
use terrace_ir::prelude::*;

use super::control::Results;
use super::tensors::{Pointer, Tensor, declared_type, pointer_type};
use super::{Lowered, Lowering, ir_type};
use crate::tirx::tree::{self, Any, BinaryOp, Child, Dtype, Expr, ExprKind, Function, Module, Scalar, Var};
use crate::tirx::{operators, views};
use crate::{Statement, bail};

/// A function's attribute that gives, by name, the sizes to use when inputs are generated.
pub const SIZES: &str = "terrace.sizes";
/// A function's attribute that names the tensors which a host allocates if they are not given.
pub const OUTPUTS: &str = "terrace.outputs";
/// The value of a size that has no other.
const USUAL_SIZE: i128 = 8;

pub fn lower(b: &mut Builder, module: &Module, name: &str, function: &Function) -> Result<Vec<Statement>> {
    let (inputs, outputs) = signature(b, function)?;
    let (first, mut outcome) = (b.operation_capacity(), Ok(Vec::new()));
    let body = |b: &mut Builder, arguments: &[Value]| outcome = body(b, module, function, arguments);
    let ty = b.function_type(&inputs, &outputs);
    let draft = FuncOp::build(b).with("sym_name", function.symbol().unwrap_or(name)).with("function_type", ty);
    let op = draft
        .with_some("sym_visibility", function.symbol().is_none().then_some("private"))
        .region(&inputs, body)
        .finish();
    let mut statements = outcome?;
    describe(b, op, function);
    // Each integer was computed both in its own type and as an index, and usually only one is used.
    for inner in op.postorder(b).into_iter().rev().skip(1) {
        if inner.has(b, Traits::PURE)
            && inner.regions(b).is_empty()
            && !inner.has(b, Traits::TERMINATOR)
            && inner.results(b).all(|result| result.is_unused(b))
        {
            b.erase(inner);
        }
    }
    statements.extend(
        Statement::at(&function.loc, first..b.operation_capacity())
            .map(|own| Statement { operations: op.index()..op.index() + 1, ..own }),
    );
    Ok(statements)
}

pub fn signature(ctx: &Context, function: &Function) -> Result<(Types, Types)> {
    let input = |param: &Var| match param.ty() {
        &tree::Type::Prim(dtype) if dtype != Dtype::VOID => Ok(ir_type(ctx, dtype)),
        tree::Type::Tensor(tensor) => declared_type(ctx, tensor),
        tree::Type::Pointer(..) => Ok(pointer_type(ctx, pointee(function, param))),
        other => bail!("`{}` cannot be {other}: a parameter is a number, a tensor or a pointer", param.name()),
    };
    let outputs = numbers(&function.ret_type)?.into_iter().map(|dtype| ir_type(ctx, dtype));
    Ok((function.params.iter().map(input).collect::<Result<_>>()?, outputs.collect()))
}

/// The numbers that a result is made of.
pub fn numbers(ty: &tree::Type) -> Result<Vec<Dtype>> {
    match ty {
        _ if ty.is_void() => Ok(Vec::new()),
        tree::Type::Prim(dtype) => Ok(vec![*dtype]),
        tree::Type::Tuple(fields) => fields.iter().map(numbers).collect::<Result<Vec<_>>>().map(|all| all.concat()),
        _ => bail!("a function returns numbers, not {ty}"),
    }
}

/// What a pointer that is a parameter points to. One to `void` points to what it is first declared as.
pub fn pointee(function: &Function, param: &Var) -> Dtype {
    let mut found = if let &tree::Type::Pointer(dtype, _) = param.ty() { dtype } else { Dtype::VOID };
    Child::Stmt(&function.body).for_each_expr(&mut |expr| {
        if found == Dtype::VOID && expr.as_call_of(&operators::DECL_TENSOR).is_some_and(|args| args[0].is(param)) {
            found = expr.tensor_type().map_or(found, |tensor| tensor.dtype);
        }
    });
    if found == Dtype::VOID { Dtype::of(Scalar::UInt(8)) } else { found.element() }
}

fn body(b: &mut Builder, module: &Module, function: &Function, arguments: &[Value]) -> Result<Vec<Statement>> {
    let mut addressed = HashSet::default();
    Child::Stmt(&function.body).for_each_expr(&mut |expr| match expr.as_intrinsic() {
        Some((operator, [operand])) if matches!(operator.typing, operators::Typing::Address) => {
            addressed.extend(if let ExprKind::Load { source, .. } = operand.kind() {
                Some(source.clone())
            } else {
                operand.as_var()
            });
        }
        _ => {}
    });
    let (values, defined, naturals, constants, statements) = Default::default();
    let (entry, compares) = (b.point.block(b), function.attrs.get(Function::COMPARES).is_some());
    let results = Results::new(b, function)?;
    let mut lowering = Lowering {
        module,
        values,
        defined,
        naturals,
        addressed,
        entry,
        constants,
        compares,
        results,
        depth: 0,
        statements,
    };
    lowering.receive(b, function, arguments)?;
    lowering.outside_loops(b, &function.body)?;
    let results = lowering.returned(b);
    ReturnOp::build(b, &results).finish();
    Ok(lowering.statements)
}

impl Lowering<'_> {
    /// A size that is a variable gets its value where it first stands; every other is checked.
    fn receive(&mut self, b: &mut Builder, function: &Function, arguments: &[Value]) -> Result {
        let mut sizes = Vec::new();
        for (param, &argument) in function.params.iter().zip(arguments) {
            let value = match param.ty() {
                tree::Type::Tensor(tensor) => {
                    sizes.extend(
                        tensor
                            .shape
                            .iter()
                            .enumerate()
                            .map(|(axis, size)| (param, "size", size.clone(), b.dim(argument, axis)))
                            .collect::<Vec<_>>(),
                    );
                    if tensor.layout.is_some() {
                        let metadata = ExtractStridedMetadataOp::build(b, argument).finish();
                        let given = metadata.strides(b).chain([metadata.offset(b)]);
                        let layout = views::strides(tensor)?.into_iter().chain([views::offset(tensor)]).zip(given);
                        sizes.extend(
                            layout
                                .filter(|(own, _)| own.as_var().is_some())
                                .map(|(own, given)| (param, "stride", own, given))
                                .collect::<Vec<_>>(),
                        );
                    }
                    Lowered::Tensor(Tensor::whole(argument, tensor))
                }
                tree::Type::Pointer(..) => Lowered::Pointer(Pointer::to_all_of(b, argument, pointee(function, param))),
                _ => self.with_index(b, argument, param.dtype()),
            };
            self.define(param, value);
        }
        sizes.retain(|(_, _, size, given)| match size.as_var() {
            Some(var) if !self.values.contains_key(&var) => {
                let own = b.resize(*given, ir_type(b, var.dtype()), true);
                self.define(&var, Lowered::Counter(own, *given));
                self.naturals.insert(var);
                false
            }
            _ => size.as_int().is_none(),
        });
        for (param, noun, size, given) in sizes {
            self.at(b, &param.loc(), |this, b| {
                let wanted = this.index(b, &size)?;
                let is_right = b.cmpi(IntegerPredicate::Eq, given, wanted);
                let message =
                    format!("a {noun} of `{}` is not {}", param.name(), crate::tirx::tools::print_expr(&size));
                AssertOp::build(b, is_right).with("msg", message.as_str()).finish();
                this.naturals.extend(size.as_var());
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// Records the names, the signs and the shapes that the IR's types do not show.
fn describe(b: &mut Builder, op: FuncOp, function: &Function) {
    let ctx = b.ir.ctx;
    let unsigned = |dtype: Dtype| {
        matches!(dtype.scalar, Scalar::UInt(_))
            .then(|| ctx.named_attribute("terrace.unsigned", ctx.attribute(AttributeKind::Unit)))
    };
    let results: Vec<_> = numbers(&function.ret_type).unwrap_or_default().into_iter().map(unsigned).collect();
    if results.iter().any(Option::is_some) {
        b.set_attribute(
            op,
            "res_attrs",
            ctx.array_attribute(results.into_iter().map(|entry| ctx.dictionary_attribute(entry))),
        );
    }
    let is_public = function.symbol().is_some();
    let is_size = |var: &&Var| is_public && var.dtype().is_integer();
    let mut names: Vec<_> = function
        .size_variables()
        .iter()
        .chain(&function.params)
        .filter(is_size)
        .map(|var| var.name().to_string())
        .collect();
    names.sort_unstable();
    names.dedup();
    let chosen = |name: &str| match function.attrs.get(SIZES) {
        Some(sizes) => <tree::Attributes as tree::Field>::restore(sizes)
            .ok()
            .and_then(|sizes| <i128 as tree::Field>::restore(sizes.get(name)?).ok()),
        None => None,
    };
    if !names.is_empty() && names.iter().all(|name| !name.is_empty()) {
        let size = |name: &String| ctx.named_attribute(name, chosen(name).unwrap_or(USUAL_SIZE) as i64);
        b.set_attribute(op, SIZES, ctx.dictionary_attribute(names.iter().map(size)));
    } else {
        names.clear();
    }
    let is_output = |name: &str| matches!(function.attrs.get(OUTPUTS), Some(Any::Array(all)) if all.iter().any(|own| matches!(own, Any::Text(own) if **own == *name)));
    let parameter = |param: &Var| {
        let tensor = param.tensor_type().ok();
        let shape = tensor
            .filter(|tensor| !names.is_empty() && tensor.shape.iter().any(|size| size.as_int().is_none()))
            .map(|tensor| {
                let sizes = tensor
                    .shape
                    .iter()
                    .map(|size| formula(size, &names).unwrap_or(AffineExpr::dim(0)))
                    .collect::<Vec<_>>();
                let is_open = sizes.iter().any(|size| size.as_dim().is_some());
                ctx.named_attribute("terrace.shape", AffineMap::new(is_open.into(), names.len(), sizes))
            });
        let dtype = if matches!(param.ty(), tree::Type::Pointer(..)) {
            pointee(function, param)
        } else {
            tensor.map_or(param.dtype(), |tensor| tensor.dtype)
        };
        let optional =
            is_output(param.name()).then(|| ctx.named_attribute("terrace.output", ctx.attribute(AttributeKind::Unit)));
        ctx.dictionary_attribute(
            [Some(ctx.named_attribute("terrace.name", param.name())), unsigned(dtype), shape, optional]
                .into_iter()
                .flatten(),
        )
    };
    if !function.params.is_empty() {
        b.set_attribute(op, "arg_attrs", ctx.array_attribute(function.params.iter().map(parameter)));
    }
}

/// A size in terms of the symbols with these names.
fn formula(size: &Expr, names: &[String]) -> Option<AffineExpr> {
    Some(match size.kind() {
        &ExprKind::Int { value } => AffineExpr::from(i64::try_from(value).ok()?),
        ExprKind::Var { name } => AffineExpr::symbol(names.iter().position(|own| **own == **name)?),
        ExprKind::Cast { value } => formula(value, names)?,
        ExprKind::Binary { op, a, b } => {
            let (a, b) = (formula(a, names)?, formula(b, names)?);
            match op {
                BinaryOp::Add => a + b,
                BinaryOp::Sub => a - b,
                BinaryOp::Mul => a * b,
                BinaryOp::FloorDiv => a.floor_div(b),
                BinaryOp::FloorMod => a % b,
                _ => return None,
            }
        }
        _ => return None,
    })
}
