//! `link-runtime`: gives bodies to the declarations of functions that `mlir-runner` finds in its
//! libraries, so that every engine runs the same code for them.
//!
//! ```mlir
//! func.func private @printF32(f32)   =>   func.func private @printF32(%x: f32) { vector.print %x … }
//! ```

mod arrays;

use terrace_dialects::arith::{self, ArithBuilder, FloatPredicate};
use terrace_dialects::func::{FuncOp, ReturnOp};
use terrace_dialects::math;
use terrace_dialects::vector::{PrintOp, Punctuation};
use terrace_ir::declare::Declaration;
use terrace_ir::pass::prelude::*;

use self::arrays::Ranks;

/// The pass.
pub static LINK_RUNTIME: Pass = Pass {
    name: "link-runtime",
    summary: "Defines `printMemrefF32`, `printNewline`, `sinf` and the like, where they are only declared.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

/// Builds a function's results from its arguments.
type Body<'a, T = Values> = Box<dyn FnOnce(&mut Builder, &[Value]) -> T + 'a>;

fn run(pass: &mut PassContext, module: Operation) -> Result {
    let functions = module.children(pass).filter_map(|op| op.cast::<FuncOp>(pass));
    let declarations: Vec<_> = functions.filter(|function| function.is_external(pass)).collect();
    let ranks = if declarations.is_empty() { Ranks::default() } else { Ranks::of(pass, module) };
    for function in declarations {
        let (name, (inputs, results)) = (function.sym_name(pass), function.signature(pass));
        let Some(body) = definition(pass, name.trim_start_matches("_mlir_ciface_"), inputs, results, &ranks) else {
            continue;
        };
        let b = &mut Builder::rewriting(pass, function);
        let region = b.region(inputs, |b, arguments| {
            let results = body(b, arguments);
            ReturnOp::build(b, &results).finish();
        });
        let own = function.body(b);
        b.move_blocks(region, own, None);
    }
    Ok(())
}

fn definition<'a>(ctx: &Context, name: &str, inputs: &[Type], results: &[Type], ranks: &'a Ranks) -> Option<Body<'a>> {
    let printing = |print: Body<'a, ()>| -> Option<Body<'a>> {
        Some(Box::new(|b, arguments| {
            print(b, arguments);
            Values::new()
        }))
    };
    let says = |words: &'static str| printing(Box::new(|b, _| text(b, words)));
    match (name, inputs, results) {
        ("printNewline", [], []) => says("\n"),
        ("printComma", [], []) => says(", "),
        ("printOpen", [], []) => says("( "),
        ("printClose", [], []) => says(" )"),
        ("printF16" | "printBF16" | "printF32" | "printF64", [ty], []) if ty.is_float(ctx) => {
            printing(Box::new(|b, arguments| number(b, arguments[0])))
        }
        ("printI64" | "printU64", [Type::I64 | Type::INDEX], []) => {
            // An index prints as unsigned.
            let ty = if name == "printI64" { Type::I64 } else { Type::INDEX };
            printing(Box::new(move |b, arguments| {
                let value = b.resize(arguments[0], ty, true);
                number(b, value);
            }))
        }
        ("printFlops", [Type::F64], []) => printing(Box::new(|b, arguments| {
            let billion = b.float(Type::F64, 1e9);
            let rate = b.divf(arguments[0], billion);
            number(b, rate);
            text(b, " GFLOPS\n");
        })),
        (_, &[ty], []) if name.starts_with("printMemref") && arrays::is_printable(ctx, ty) => {
            let has_data = !name.starts_with("printMemrefShape");
            printing(Box::new(move |b, arguments| arrays::print(b, arguments[0], has_data, ranks)))
        }
        (_, _, &[ty @ (Type::F32 | Type::F64)]) if inputs.iter().all(|&input| input == ty) => {
            let name = if ty == Type::F32 { name.strip_suffix('f')? } else { name };
            if (name, inputs.len()) == ("logb", 1) {
                return Some(Box::new(|b, arguments| smallvec![exponent(b, arguments[0])]));
            }
            let declaration = libm_operation(name).filter(|declaration| declaration.operands.len() == inputs.len())?;
            Some(Box::new(move |b, arguments| {
                let mut state = OperationState::new(b.ctx.operation(declaration), b.location);
                (state.operands, state.result_types) = (arguments.into(), smallvec![ty]);
                b.insert(&state).results(b).collect()
            }))
        }
        _ => None,
    }
}

/// The operation that does what a function of the C library does.
fn libm_operation(name: &str) -> Option<&'static Declaration> {
    const SAME_NAMES: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 \
        floor fma log log10 log1p log2 round roundeven sin sinh sqrt tan tanh trunc";
    Some(match name {
        "fabs" => math::AbsFOp::DECLARATION,
        "pow" => math::PowFOp::DECLARATION,
        "fmod" => arith::RemFOp::DECLARATION,
        "fmax" => arith::MaxNumFOp::DECLARATION,
        "fmin" => arith::MinNumFOp::DECLARATION,
        _ => {
            let name = SAME_NAMES.split(' ').find(|&own| own == name)?;
            math::DIALECT.declarations().find(|declaration| declaration.name.strip_prefix("math.") == Some(name))?
        }
    })
}

/// C's `logb`. A number below 1 is scaled up first, so that it is normal.
fn exponent(b: &mut Builder, x: Value) -> Value {
    let ty = x.ty(b);
    let x = if ty == Type::F64 { x } else { b.convert::<arith::ExtFOp>(x, Type::F64) };
    let size = math::AbsFOp::build(b, x).value();
    let [zero, one, scale, infinity, lowest] =
        [0.0, 1.0, 2_f64.powi(64), f64::INFINITY, f64::NEG_INFINITY].map(|value| b.float(Type::F64, value));
    let [mantissa, bias, scaled_bias] = [52, 1023, 1023 + 64].map(|value| b.integer(Type::I64, value));
    let [is_zero, is_small, is_finite] =
        [(FloatPredicate::Oeq, zero), (FloatPredicate::Olt, one), (FloatPredicate::Olt, infinity)]
            .map(|(predicate, bound)| b.cmpf(predicate, size, bound));
    let scaled = b.mulf(size, scale);
    let (normal, bias) = (b.select(is_small, scaled, size), b.select(is_small, scaled_bias, bias));
    let bits = b.convert::<arith::BitcastOp>(normal, Type::I64);
    let field = b.shrui(bits, mantissa);
    let exponent = b.subi(field, bias);
    let exponent = b.convert::<arith::SIToFPOp>(exponent, Type::F64);
    let exponent = b.select(is_finite, exponent, size);
    let exponent = b.select(is_zero, lowest, exponent);
    if ty == Type::F64 { exponent } else { b.convert::<arith::TruncFOp>(exponent, ty) }
}

pub(crate) fn text(b: &mut Builder, text: &str) {
    PrintOp::build(b, None).with("stringLiteral", text).finish();
}

pub(crate) fn number(b: &mut Builder, value: Value) {
    PrintOp::build(b, Some(value)).with("punctuation", Punctuation::NoPunctuation).finish();
}
