//! A function's signature: its parameters, and the sizes that they settle.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::cf::AssertOp;
use terrace_dialects::func::{FuncOp, ReturnOp};
use terrace_dialects::memref::ExtractStridedMetadataOp;
use terrace_dialects::shaped::ShapeBuilder;
use terrace_ir::declare::Traits;
use terrace_ir::prelude::*;

use super::control::Results;
use super::interface::describe;
use super::tensors::{Pointer, Tensor, declared_type, pointer_type};
use super::{Lowered, Lowering, ir_type};
use crate::tirx::tree::{self, Child, Dtype, ExprKind, Function, Module, Scalar, Var};
use crate::tirx::{operators, views};
use crate::{Statement, bail};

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
                    for (axis, size) in tensor.shape.iter().enumerate() {
                        sizes.push((param, "size", size.clone(), b.dim(argument, axis)));
                    }
                    if tensor.layout.is_some() {
                        let metadata = ExtractStridedMetadataOp::build(b, argument).finish();
                        let given = metadata.strides(b).chain([metadata.offset(b)]);
                        let layout = views::strides(tensor)?.into_iter().chain([views::offset(tensor)]).zip(given);
                        let open = layout.filter(|(own, _)| own.as_var().is_some());
                        sizes.extend(open.map(|(own, given)| (param, "stride", own, given)));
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
