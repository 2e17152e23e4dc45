//! Calls of operators and of the module's functions.

use terrace_dialects::arith::{ArithBuilder, AtomicKind, FastMath, FloatPredicate};
use terrace_dialects::func::FuncBuilder;
use terrace_dialects::memref::{AtomicRMWOp, AtomicYieldOp, GenericAtomicRMWOp};
use terrace_dialects::shaped::ShapeBuilder;
use terrace_dialects::vector::VectorBuilder;
use terrace_ir::prelude::*;

use super::function::{pointee, signature};
use super::{Lowered, Lowering, ir_type, operation};
use crate::bail;
use crate::tirx::operators::{Meaning, Operator};
use crate::tirx::prim;
use crate::tirx::tree::{self, BinaryOp, Dtype, Expr, ExprKind, Stmt, StmtKind, Var};
use crate::tirx::typing::{Masked, fits};

const NOTHING: Lowered = Lowered::Tuple(Vec::new());

impl Lowering<'_> {
    pub(super) fn call(&mut self, b: &mut Builder, call: &Expr) -> Result<Lowered> {
        let ExprKind::Call { op, args, .. } = call.kind() else { return self.expr(b, call) };
        let operator = match op.kind() {
            ExprKind::Op { name } => *name,
            ExprKind::Global { name_hint } => return self.call_function(b, name_hint, args),
            _ => match self.expr(b, op)? {
                Lowered::Static(lambda) => return self.expand(b, args, &|args| prim::apply(&lambda, args.into())),
                _ => bail!("this cannot be called when the kernel runs"),
            },
        };
        match operator.meaning {
            Meaning::Nothing => {
                Ok(if call.dtype().is_bool() { Lowered::Number(self.integer(b, Type::I1, 1)) } else { NOTHING })
            }
            Meaning::Expansion(expansion) => {
                self.expand(b, args, &|args| expansion(args).and_then(|own| like(own, call)))
            }
            Meaning::Math(name) => {
                self.elementwise(b, operator, ["math.", name], args, call.dtype()).map(Lowered::Number)
            }
            Meaning::Operation(name) => {
                self.elementwise(b, operator, ["", name], args, call.dtype()).map(Lowered::Number)
            }
            Meaning::Special => self.special(b, operator, args, call),
        }
    }

    /// What a function builds from the arguments, each of which is computed once.
    fn expand(
        &mut self,
        b: &mut Builder,
        args: &[Expr],
        expansion: &dyn Fn(&[Expr]) -> Result<Expr>,
    ) -> Result<Lowered> {
        self.scoped(|this| {
            let args = this.named(b, args)?;
            this.expr(b, &expansion(&args)?)
        })
    }

    /// A new variable for each argument.
    fn named(&mut self, b: &mut Builder, args: &[Expr]) -> Result<Vec<Expr>> {
        let name = |arg: &Expr| {
            let var = Var::new("argument", arg.ty().clone());
            self.bind(b, &var, arg).map(|()| var.expr())
        };
        args.iter().map(name).collect()
    }

    fn masked_store(&mut self, b: &mut Builder, args: &[Expr], call: &Expr) -> Result {
        self.scoped(|this| {
            let args = this.named(b, args)?;
            let access = Masked::of(&args, 2)?;
            for lane in 0..access.dtype.lanes {
                let ((is_on, indices), value) = (access.lane(lane)?, prim::lane(&args[1], lane)?);
                let store = Stmt::new(StmtKind::Store { dest: access.tensor.clone(), indices, value }, call.loc())?;
                this.conditional(b, &is_on, &store, None)?;
            }
            Ok(())
        })
    }

    fn elementwise(
        &mut self,
        b: &mut Builder,
        operator: &Operator,
        name: [&str; 2],
        args: &[Expr],
        result: Dtype,
    ) -> Result<Value> {
        let dtype = args[0].dtype();
        let operands =
            args.iter().map(|arg| self.number(b, &prim::cast(arg.clone(), dtype)?)).collect::<Result<Values>>()?;
        let name = match name {
            [_, "ceil" | "floor" | "roundeven" | "trunc"] if dtype.integers().is_some() => return Ok(operands[0]),
            [_, "re" | "conj"] if !dtype.is_complex() => return Ok(operands[0]),
            [_, "im"] if !dtype.is_complex() => return Ok(self.integer(b, ir_type(b, dtype), 0)),
            [_, name] if dtype.is_complex() => {
                format!("complex.{}", name.trim_start_matches("arith.").trim_end_matches('f'))
            }
            _ => name.concat(),
        };
        if !b.ir.ctx.operation_named(&name).is_registered() {
            bail!("`{}` is not supported on `{dtype}`", operator.short_name());
        }
        let own = if dtype.is_complex() { result } else { dtype };
        let value = operation(b, &name, &operands, ir_type(b, own));
        Ok(self.convert(b, value, own, result))
    }

    fn special(&mut self, b: &mut Builder, operator: &Operator, args: &[Expr], call: &Expr) -> Result<Lowered> {
        let ty = ir_type(b, call.dtype());
        let value = match operator.short_name() {
            "decl_tensor" => {
                return self
                    .pointer(b, &args[0])
                    .and_then(|pointer| self.view(b, &pointer, call.tensor_type()?))
                    .map(Lowered::Tensor);
            }
            "tensor_data_ptr" | "address_of" => {
                return self.address(b, &args[0], operator.short_name() == "address_of").map(Lowered::Pointer);
            }
            "ptr_byte_offset" | "handle_add_byte_offset" => {
                return self
                    .pointer(b, &args[0])
                    .and_then(|pointer| self.advance(b, pointer, &args[1]))
                    .map(Lowered::Pointer);
            }
            "reinterpret" if matches!(call.ty(), tree::Type::Pointer(..)) => {
                return self.pointer(b, &args[0]).map(Lowered::Pointer);
            }
            "reinterpret" => {
                self.number(b, &args[0]).and_then(|value| reinterpret(b, value, args[0].dtype(), call.dtype()))?
            }
            "if_then_else" => self.choice(b, &args[0], &args[1], &args[2])?,
            "isnan" if args[0].dtype().is_float() => {
                self.number(b, &args[0]).map(|value| b.cmpf(FloatPredicate::Uno, value, value))?
            }
            "isnan" => self.integer(b, ty, 0),
            "complex" if call.dtype().is_complex() => {
                let parts = args
                    .iter()
                    .map(|part| self.number(b, &prim::cast(part.clone(), call.dtype().real())?))
                    .collect::<Result<Values>>()?;
                operation(b, "complex.create", &parts, ty)
            }
            "reassociable" => self.reassociable(b, &args[0])?,
            "atomic_add" => {
                let ((memref, indices), value) =
                    (self.atomic_target(b, &args[0], call.dtype())?, self.number(b, &args[1])?);
                let kind = if call.dtype().is_float() { AtomicKind::AddF } else { AtomicKind::AddI };
                AtomicRMWOp::build(b, value, memref, &indices).with("kind", kind).value()
            }
            "atomic_update" => return self.atomic_update(b, &args[0], &args[1]).map(|()| NOTHING),
            "masked_store" => return self.masked_store(b, args, call).map(|()| NOTHING),
            "alloc_tensor" => bail!("an allocation must be given a name"),
            _ => bail!("`{}` cannot be run", operator.name),
        };
        Ok(Lowered::Number(value))
    }

    /// A step of a reduction, which may be reordered with the others and fused with the product that it adds.
    fn reassociable(&mut self, b: &mut Builder, step: &Expr) -> Result<Value> {
        let (first, value) = (b.operation_capacity(), self.number(b, step)?);
        let is_arithmetic = matches!(step.kind(), ExprKind::Binary { op: BinaryOp::Add | BinaryOp::Mul, .. })
            && step.dtype().is_float();
        let own = |value: Value| {
            value.defining_op(b).filter(|op| op.index() >= first && ["arith.addf", "arith.mulf"].contains(&op.name(b)))
        };
        if let Some(op) = own(value).filter(|_| is_arithmetic) {
            let product =
                op.operands(b).iter().filter_map(|&operand| own(operand)).find(|own| own.name(b) == "arith.mulf");
            product.into_iter().for_each(|product| b.set_attribute(product, "fastmath", FastMath::CONTRACT));
            b.set_attribute(op, "fastmath", FastMath(FastMath::REASSOC.0 | FastMath::CONTRACT.0));
        }
        Ok(value)
    }

    fn atomic_update(&mut self, b: &mut Builder, pointer: &Expr, update: &Expr) -> Result {
        let ExprKind::Lambda { vars, body } = update.kind() else { bail!("an atomic update takes a lambda") };
        let [old] = &vars[..] else { bail!("an atomic update takes a lambda of one argument") };
        let (memref, indices) = self.atomic_target(b, pointer, body.dtype())?;
        // The update itself may not touch memory, so what it reads is read before.
        self.scoped(|this| {
            let mut hoist = |part: Expr| match part.kind() {
                ExprKind::Load { .. } if !part.any(|own| own.is(old)) => {
                    let var = Var::new("read", part.dtype());
                    this.bind(b, &var, &part).map(|()| var.expr())
                }
                _ => Ok(part),
            };
            let body = body.map_parts(&mut hoist)?;
            let (region, ()) = this.region(b, &[ir_type(b, body.dtype())], |this, b, current| {
                this.define(old, Lowered::Number(current[0]));
                this.number(b, &body).map(|value| _ = AtomicYieldOp::build(b, value).finish())
            })?;
            GenericAtomicRMWOp::build(b, memref, &indices).holding(region).finish();
            Ok(())
        })
    }

    fn call_function(&mut self, b: &mut Builder, name: &str, args: &[Expr]) -> Result<Lowered> {
        let Some(callee) = self.module.function(name) else { bail!("the module has no function `{name}`") };
        let (inputs, outputs) = signature(b, callee)?;
        if args.len() != inputs.len() || !args.iter().zip(&callee.params).all(|(arg, param)| fits(arg.ty(), param.ty()))
        {
            bail!("these are not the arguments that `{name}` takes");
        }
        let argument = |((arg, param), &ty): ((&Expr, &Var), &Type)| match self.expr(b, arg)? {
            Lowered::Pointer(pointer) => self.pass_pointer(b, &pointer, pointee(callee, param)),
            Lowered::Tensor(tensor) if tensor.fits(b, ty) => Ok(b.cast_to(tensor.memref, ty)),
            other => other
                .numbers()
                .first()
                .copied()
                .map_or_else(|| bail!("the shape or the layout of this is not that of `{}`", param.name()), Ok),
        };
        let arguments = args.iter().zip(&callee.params).zip(&inputs).map(argument).collect::<Result<Values>>()?;
        let results = b.call(callee.symbol().unwrap_or(name), &arguments, &outputs);
        Ok(gather(&callee.ret_type, &mut results.into_iter()))
    }
}

/// An expansion, if it has the type that the call was given.
fn like(expansion: Expr, call: &Expr) -> Result<Expr> {
    if !fits(expansion.ty(), call.ty()) {
        bail!("this gives {}, not {}", expansion.ty(), call.ty());
    }
    Ok(expansion)
}

fn gather(ty: &tree::Type, results: &mut dyn Iterator<Item = Value>) -> Lowered {
    match ty {
        tree::Type::Tuple(fields) => Lowered::Tuple(fields.iter().map(|field| gather(field, results)).collect()),
        _ => results.next().map_or(NOTHING, Lowered::Number),
    }
}

/// The same bits as another type.
pub fn reinterpret(b: &mut Builder, value: Value, from: Dtype, to: Dtype) -> Result<Value> {
    let ty = ir_type(b, to);
    if from.bits() * from.lanes != to.bits() * to.lanes || from.is_complex() || to.is_complex() || to == Dtype::VOID {
        bail!("the bits of `{from}` cannot be read as `{to}`");
    }
    Ok(match () {
        () if value.ty(b) == ty => value,
        () if from.is_bool() || to.is_bool() => match from.lanes == to.lanes && !from.is_float() && !to.is_float() {
            true => b.resize(value, ty, false),
            false => bail!("the bits of `{from}` cannot be read as `{to}`"),
        },
        () if from.lanes == to.lanes => operation(b, "arith.bitcast", &[value], ty),
        () => {
            let [source, target] =
                [from, to].map(|dtype| b.vector_type(&[dtype.lanes.into()], ir_type(b, dtype.element())));
            let source = b.broadcast(value, source);
            let lanes = operation(b, "vector.bitcast", &[source], target);
            if to.lanes == 1 { b.extract_at(lanes, &[0]) } else { lanes }
        }
    })
}
