//! `widen-integers`: leaves only `i1` for conditions, `i32` and `i64`. A narrower integer is held
//! zero-extended, an index is an `i64`, and a function is its number.
//!
//! ```mlir
//! %0 = arith.addi %a, %b : i8   =>   %0 = arith.andi (arith.addi %a, %b), 255 : i32
//! ```

use terrace_dialects::arith::*;
use terrace_dialects::func::{self, FuncBuilder, FuncOp};
use terrace_dialects::machine::{self, CheckBuilder, size_of};
use terrace_dialects::math;
use terrace_dialects::scf::{self, ScfBuilder};
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::declare::Traits;
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;
use terrace_ir::truncate;

use crate::conversion::{Conversion, Converted, Parts, convert, nothing, one, retype};

/// The pass.
pub static WIDEN_INTEGERS: Pass = Pass {
    name: "widen-integers",
    summary: "Holds every integer, index and function in 32 or 64 bits.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

struct Widener {
    /// The name and type of each function that is used as a value.
    functions: Vec<(String, Type)>,
}

fn run(pass: &mut PassContext, module: Operation) -> Result {
    pass.share_constants();
    for op in module.find_all::<scf::ForOp>(pass) {
        count_in_64_bits(&mut Builder::rewriting(pass, op), op);
    }
    for op in module.find_all::<scf::IndexSwitchOp>(pass) {
        switch_to_conditionals(&mut Builder::rewriting(pass, op), op);
    }
    retype_indices(pass, module);
    let used: HashSet<_> = module.find_all::<func::ConstantOp>(pass).into_iter().map(|op| op.value(pass)).collect();
    let functions = module
        .children(pass)
        .filter_map(|op| op.cast::<FuncOp>(pass))
        .filter(|function| used.contains(function.sym_name(pass)));
    let functions = functions.map(|function| (function.sym_name(pass).into(), function.function_type(pass))).collect();
    convert(pass, module, &mut Widener { functions })
}

/// Most values are indices, and these need no new operations, only their casts do.
fn retype_indices(ir: &mut Ir, module: Operation) {
    retype(ir, module, &|_, ty| if ty == Type::INDEX { Type::I64 } else { ty });
    let resize = |b: &mut Builder, op: Operation| {
        let (from, to) = (op.operands(b)[0], op.result(b).ty(b));
        let resized = b.resize(from, to, op.is::<IndexCastOp>(b));
        b.replace(op, &[resized]);
    };
    let casts: Vec<_> =
        module.preorder(ir).filter(|op| op.is::<IndexCastOp>(ir) || op.is::<IndexCastUIOp>(ir)).collect();
    casts.into_iter().for_each(|op| resize(&mut Builder::rewriting(ir, op), op));
}

impl Conversion for Widener {
    fn parts(&self, ctx: &Context, ty: Type) -> Option<Types> {
        Some(held(ctx, ty)).filter(|&held| held != ty).map(|held| smallvec![held])
    }

    fn rewrite(&mut self, b: &mut Builder, parts: &Parts, op: Operation) -> Converted {
        let types: Types = op.operands(b).iter().copied().chain(op.results(b)).map(|value| value.ty(b)).collect();
        let is_arithmetic = op.has(b, Traits::ELEMENTWISE) && !op.is::<SelectOp>(b);
        let is_logic = op.is::<AndIOp>(b) || op.is::<OrIOp>(b) || op.is::<XOrIOp>(b) || op.is::<ExtUIOp>(b);
        let counts_with_conditions = is_arithmetic
            && !is_logic
            && (types[0] == Type::I1 || !op.is::<CmpIOp>(b) && !op.is::<CmpFOp>(b) && types.contains(&Type::I1));
        let moves_condition =
            (op.is::<machine::LoadOp>(b) || op.is::<machine::StoreOp>(b)) && types.contains(&Type::I1);
        let is_narrow = |&ty: &Type| held(b, ty) != ty;
        if !types.iter().any(is_narrow) && !counts_with_conditions && !moves_condition
            || types.iter().any(|ty| ty.width(b) > Some(64))
        {
            return Ok(None);
        }
        if is_arithmetic {
            one([arithmetic(b, parts, op)])
        } else if let Some(bits) = op.cast::<ConstantOp>(b).and_then(|op| op.value(b).splat_bits(b)) {
            one([b.splat(held(b, types[0]), bits)])
        } else if op.is::<UnrealizedConversionCastOp>(b)
            && matches!(types[..], [from, to] if from.is_integer(b) && to.is_integer(b) && from.width(b) == to.width(b))
        {
            one(parts.all(op.operands(b)))
        } else if let Some(op) = op.cast::<machine::LoadOp>(b) {
            let (ty, address, offset) = (op.result(b).ty(b), parts.one(op.address(b)), op.offset(b) as i32);
            let (bytes, wide) = (size_of(b, ty).filter(|&bytes| bytes < 4).map(|bytes| bytes as i32), wide(b, ty));
            let value = machine::LoadOp::build(b, address)
                .with("offset", offset)
                .with_some("bytes", bytes)
                .returning(&[wide])
                .value();
            one([if bytes.map(|bytes| 8 * bytes as u32) == ty.width(b) { value } else { narrow(b, value, ty) }])
        } else if let Some(op) = op.cast::<machine::StoreOp>(b) {
            let (value, address, offset) =
                (extended(b, parts, op.value(b), false), parts.one(op.address(b)), op.offset(b) as i32);
            let bytes = size_of(b, op.value(b).ty(b)).filter(|&bytes| bytes < 4).map(|bytes| bytes as i32);
            machine::StoreOp::build(b, value, address).with("offset", offset).with_some("bytes", bytes).finish();
            nothing()
        } else if let Some(op) = op.cast::<func::ConstantOp>(b) {
            let number = self.functions.iter().position(|(name, _)| name == op.value(b)).unwrap_or(0);
            one([b.integer(Type::I32, number as i64)])
        } else if let Some(op) = op.cast::<func::CallIndirectOp>(b) {
            let candidates: Vec<_> = self
                .functions
                .iter()
                .zip(0..)
                .filter(|((_, ty), _)| *ty == types[0])
                .map(|((name, _), number)| (name.as_str(), number))
                .collect();
            let results: Types = op.result_types(b).into_iter().map(|ty| held(b, ty)).collect();
            Ok(Some(
                dispatch(b, parts.one(op.callee(b)), &candidates, &parts.all(op.arguments(b)), &results)
                    .into_iter()
                    .map(|result| smallvec![result])
                    .collect(),
            ))
        } else {
            Ok(None)
        }
    }
}

/// The type in which a `ty` is held.
fn held(ctx: &Context, ty: Type) -> Type {
    match ty.width(ctx).filter(|_| !ty.is_float(ctx)) {
        Some(1) => Type::I1,
        Some(2..=32) => Type::I32,
        Some(33..=64) => Type::I64,
        _ if ty.as_function(ctx).is_some() => Type::I32,
        _ => ty,
    }
}

/// The type in which a `ty` is computed with.
fn wide(ctx: &Context, ty: Type) -> Type {
    Some(held(ctx, ty)).filter(|&held| held != Type::I1).unwrap_or(Type::I32)
}

/// The number of bits that computing with a `ty` adds.
fn padding(ctx: &Context, ty: Type) -> u32 {
    wide(ctx, ty).width(ctx).zip(ty.width(ctx)).map_or(0, |(wide, own)| wide - own)
}

/// An old operand, ready to compute with.
fn extended(b: &mut Builder, parts: &Parts, operand: Value, is_signed: bool) -> Value {
    let ty = operand.ty(b);
    let value = b.resize(parts.one(operand), wide(b, ty), false);
    if !is_signed || padding(b, ty) == 0 {
        return value;
    }
    let by = b.integer(value.ty(b), padding(b, ty).into());
    let raised = b.shli(value, by);
    b.shrsi(raised, by)
}

/// What holds the `ty` whose bits are the lowest of `value`.
fn narrow(b: &mut Builder, value: Value, ty: Type) -> Value {
    let Some(width) = ty.width(b).filter(|_| padding(b, ty) > 0) else { return value };
    let (mask, zero) = (b.splat(value.ty(b), truncate(u128::MAX, width)), b.splat(value.ty(b), 0));
    let masked = b.andi(value, mask);
    if width == 1 { b.cmpi(IntegerPredicate::Ne, masked, zero) } else { masked }
}

fn arithmetic(b: &mut Builder, parts: &Parts, op: Operation) -> Value {
    let (from, to) = (op.operands(b)[0].ty(b), op.result(b).ty(b));
    let is_signed =
        [DivSIOp::DECLARATION, RemSIOp::DECLARATION, ShRSIOp::DECLARATION, ExtSIOp::DECLARATION, SIToFPOp::DECLARATION]
            .iter()
            .any(|&signed| std::ptr::eq(signed, op.declaration(b)))
            || op.cast::<CmpIOp>(b).is_some_and(|op| op.predicate(b).is_signed());
    let mut operands: Values =
        Values::from(op.operands(b)).into_iter().map(|operand| extended(b, parts, operand, is_signed)).collect();
    let (ty, is_comparison) = (operands[0].ty(b), op.is::<CmpIOp>(b));
    if from != to && !from.is_float(b) && !to.is_float(b) && !is_comparison {
        let value = b.resize(operands[0], wide(b, to), is_signed);
        return narrow(b, value, to);
    }
    if op.is::<math::CountTrailingZerosOp>(b) && padding(b, from) > 0 {
        let stop = b.splat(ty, 1 << from.width(b).unwrap_or(0));
        operands[0] = b.ori(operands[0], stop);
    }
    let new = b.insert(&OperationState {
        operands,
        result_types: smallvec![if is_comparison { to } else { wide(b, to) }],
        ..op.state(b)
    });
    b.remove_attribute(new, "overflowFlags");
    let mut value = new.result(b);
    if op.is::<math::CountLeadingZerosOp>(b) {
        let added = b.integer(ty, padding(b, from).into());
        value = b.subi(value, added);
    }
    if is_comparison { value } else { narrow(b, value, to) }
}

/// A zero-extended counter would compare wrongly, so a narrow one counts in `i64` and is cut in the body.
fn count_in_64_bits(b: &mut Builder, op: scf::ForOp) {
    let (counter, is_signed) = (op.induction_variable(b), !op.is_unsigned(b));
    let ty = counter.ty(b);
    if padding(b, ty) == 0 {
        return;
    }
    for (name, bound) in [("lower_bound", op.lower_bound(b)), ("upper_bound", op.upper_bound(b)), ("step", op.step(b))]
    {
        let bound = b.resize(bound, Type::I64, is_signed);
        b.set_operand_group(op, name, &[bound]);
    }
    b.set_type(counter, Type::I64);
    b.point = InsertionPoint::at_start(b, op.body(b));
    let cut = TruncIOp::build(b, counter).returning(&[ty]).finish();
    let value = cut.result(b);
    b.replace_uses_if(counter, value, |ir, operand| operand.owner(ir) != *cut);
}

/// `scf.index_switch` only takes an index, so it becomes conditionals. The cases are halved, to keep those shallow.
fn switch_to_conditionals(b: &mut Builder, op: scf::IndexSwitchOp) {
    fn choose(b: &mut Builder, number: Value, first: usize, regions: &[Region]) -> Values {
        if let [only] = regions {
            let (block, point) = (only.entry(b).expect("a case has a block"), b.point);
            return b.inline_body(block, point, &[]);
        }
        let (lower, upper) = regions.split_at(regions.len() / 2);
        let middle = b.index((first + lower.len()) as i64);
        let is_lower = b.cmpi(IntegerPredicate::Ult, number, middle);
        b.if_else(is_lower, |b| choose(b, number, first, lower), |b| choose(b, number, first + lower.len(), upper))
            .results(b)
            .collect()
    }
    let number = op.cases(b).iter().zip(1..).fold(b.index(0), |other, (&case, number)| {
        let (case, number) = (b.index(case), b.index(number));
        let is_this = b.cmpi(IntegerPredicate::Eq, op.selector(b), case);
        b.select(is_this, number, other)
    });
    let results = choose(b, number, 0, &SmallVec::<[Region; 4]>::from(op.regions(b)));
    b.replace(op, &results);
}

/// Calls whichever of the candidates has the number `callee`.
pub(super) fn dispatch(
    b: &mut Builder,
    callee: Value,
    candidates: &[(&str, i64)],
    arguments: &[Value],
    results: &[Type],
) -> Values {
    let (lower, upper) = candidates.split_at(candidates.len() / 2);
    match (lower, upper) {
        (_, []) => {
            let never = b.integer(Type::I1, 0);
            b.check(never, "this calls a function that is undefined", &[]);
            results.iter().map(|&ty| b.splat(ty, 0)).collect()
        }
        ([], [(name, _), ..]) => b.call(name, arguments, results),
        (_, [(_, middle), ..]) => {
            let middle = b.integer(Type::I32, *middle);
            let is_lower = b.cmpi(IntegerPredicate::Ult, callee, middle);
            b.if_else(
                is_lower,
                |b| dispatch(b, callee, lower, arguments, results),
                |b| dispatch(b, callee, upper, arguments, results),
            )
            .results(b)
            .collect()
        }
    }
}
