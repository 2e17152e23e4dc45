//! `stablehlo-flatten-tuples`: passes the members of a tuple one by one. A token has none, since
//! operations with effects keep their order anyway.
//!
//! ```mlir
//! func.func @f(%t: tuple<tensor<f32>, tensor<i32>>)   =>   func.func @f(%a: tensor<f32>, %b: tensor<i32>)
//! ```

use terrace_dialects::func::FuncOp;
use terrace_dialects::stablehlo::*;
use terrace_ir::pass::prelude::*;

use super::to_linalg::refuse_external;
use crate::conversion::{Conversion, Converted, Parts, convert, forwards, one};

/// The pass.
pub static STABLEHLO_FLATTEN_TUPLES: Pass = Pass {
    name: "stablehlo-flatten-tuples",
    summary: "Replaces each tuple by its members, and drops tokens.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

fn run(pass: &mut PassContext, module: Operation) -> Result {
    let annotations: Vec<_> =
        module.find_all::<FuncOp>(pass).into_iter().flat_map(|function| flat_annotations(pass, function)).collect();
    convert(pass, module, &mut Flatten)?;
    annotations.into_iter().for_each(|(function, list, flat)| pass.set_attribute(function, list, flat));
    Ok(())
}

/// The attributes that the arguments and results will have. The members of a tuple get none.
fn flat_annotations(ir: &Ir, function: FuncOp) -> Vec<(FuncOp, &'static str, Attribute)> {
    let (inputs, results) = function.signature(ir);
    let spread = |(&own, &ty): (&Attribute, &Type)| match Flatten.parts(ir, ty) {
        Some(members) => vec![ir.dictionary_attribute([]); members.len()],
        None => vec![own],
    };
    let flat = |(list, types): (&'static str, &[Type])| {
        let entries: Vec<_> = function.attribute(ir, list)?.as_array(ir)?.iter().zip(types).flat_map(spread).collect();
        (!entries.is_empty()).then(|| (function, list, ir.array_attribute(entries)))
    };
    [("arg_attrs", inputs), ("res_attrs", results)].into_iter().filter_map(flat).collect()
}

struct Flatten;

impl Flatten {
    fn members(&self, ctx: &Context, types: &[Type]) -> Types {
        types.iter().flat_map(|&ty| self.parts(ctx, ty).unwrap_or_else(|| smallvec![ty])).collect()
    }
}

impl Conversion for Flatten {
    fn parts(&self, ctx: &Context, ty: Type) -> Option<Types> {
        match ty.kind(ctx) {
            TypeKind::Tuple(members) => Some(self.members(ctx, members)),
            _ => is_token(ctx, ty).then(Types::new),
        }
    }

    fn rewrite(&mut self, b: &mut Builder, parts: &Parts, op: Operation) -> Converted {
        if op.is::<TupleOp>(b) || op.is::<AfterAllOp>(b) || op.is::<CreateTokenOp>(b) {
            return one(parts.all(op.operands(b)));
        }
        if let Some(op) = op.cast::<GetTupleElementOp>(b)
            && let TypeKind::Tuple(types) = op.operand(b).ty(b).kind(b)
        {
            let [start, end] = [0, 1].map(|extra| self.members(b, &types[..op.index(b) as usize + extra]).len());
            return one(parts.of(op.operand(b))[start..end].iter().copied());
        }
        if op.operands(b).iter().copied().chain(op.results(b)).any(|value| self.parts(b, value.ty(b)).is_some()) {
            refuse_external(b, op)?;
        }
        Ok(None)
    }

    fn forwards(&self, ir: &Ir, op: Operation) -> bool {
        let is_control = op.is::<IfOp>(ir) || op.is::<CaseOp>(ir) || op.is::<WhileOp>(ir);
        is_control || op.is::<OptimizationBarrierOp>(ir) || op.is::<CompositeOp>(ir) || forwards(ir, op)
    }
}
