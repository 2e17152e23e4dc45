//! `expand-math`: writes the functions of a maths library in plain arithmetic, so that a module
//! imports nothing and every emitter computes the same bits.
//!
//! ```mlir
//! %0 = math.exp %x : f32   =>   %0 = call @"terrace exp f32"(%x) : (f32) -> f32
//! ```
//!
//! A short formula is built in place where an innermost loop applies it to vectors, because a call would spill every
//! vector register. This file decides where each formula is built, and in what type. `docs/math.md` gives the errors.

mod angle;
mod erf;
mod exact;
mod exponential;
mod float;
mod hyperbolic;
mod logarithm;
mod narrow;
mod pair;
mod polynomials;
mod power;
mod trigonometry;

use terrace_dialects::arith::{self, ArithBuilder, FastMath};
use terrace_dialects::func::FuncBuilder;
use terrace_dialects::machine::is_machine_vector;
use terrace_dialects::math;
use terrace_dialects::scf::{ForOp, WhileOp};
use terrace_dialects::vector::{FromElementsOp, VectorBuilder};
use terrace_ir::SymbolTables;
use terrace_ir::declare::{Declaration, OperationMap};
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

pub use self::narrow::{EMULATE_FLOATS, narrow_format, rounds_directedly};
use super::vector::{MAX_ELEMENTS, extract_all, joined, lanes, ordinal, pick, piece_types};
use crate::term::{self, Term};

/// The pass.
pub static EXPAND_MATH: Pass = Pass {
    name: "expand-math",
    summary: "Writes exponentials, logarithms, trigonometry and the like in plain arithmetic.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

/// How many copies of short formulas one loop may get. Each is some thirty instructions to compile.
const MAX_COPIES: usize = 16;

/// How one kind of operation is expanded.
#[derive(Clone, Copy)]
struct Expansion {
    form: Form,
    formula: for<'a> fn(&[Term<'a>]) -> Vec<Term<'a>>,
}

#[derive(Clone, Copy)]
enum Form {
    /// A few operations, where the old one was.
    InPlace,
    /// Like `Direct`, but in place for the vectors of an innermost loop.
    Short,
    /// Like `Short`, and its products and sums may be fused. Only vectors have an instruction for that, so a scalar
    /// goes through one, and gets the same bits as a lane would.
    Fused,
    /// Like `Short`, but what is built in place is this other formula, which also says in which lanes it fails.
    Guarded(fn(Term) -> [Term; 2]),
    /// A function that computes in its operands' own type.
    Direct,
    /// A function that computes in `f64`.
    Widened,
    /// A function of scalars only, which computes in `f64` and `i64`.
    Scalar,
}

/// Lists expansions as `SomeOp => Form formula(operands)`.
macro_rules! expansions {
    ($($view:ty => $form:ident $(($short:path))? $($formula:ident)::+($($operand:ident),*),)*) => {
        &[$((<$view as View>::DECLARATION, Expansion {
            form: Form::$form $(($short))?,
            formula: |operands| {
                let &[$($operand),*] = operands else { unreachable!("the operation has been verified") };
                $($formula)::+($($operand),*).into()
            },
        })),*]
    };
}

const EXPANSIONS: &[(&Declaration, Expansion)] = expansions! {
    math::IsNaNOp => InPlace Term::is_nan(x),
    math::IsInfOp => InPlace Term::is_infinite(x),
    math::IsFiniteOp => InPlace Term::is_finite(x),
    math::IsNormalOp => InPlace Term::is_normal(x),
    math::RoundOp => InPlace exact::round(x),
    math::RsqrtOp => InPlace exact::rsqrt(x),
    math::ClampFOp => InPlace exact::clampf(x, min, max),
    math::FmaOp => Widened exact::fma(a, b, c),
    arith::RemFOp => Scalar exact::remf(x, y),

    math::ExpOp => Short exponential::exp(x),
    math::Exp2Op => Direct exponential::exp2(x),
    math::ExpM1Op => Direct exponential::expm1(x),
    math::LogOp => Short logarithm::log(x),
    math::Log1pOp => Direct logarithm::log1p(x),
    math::Log2Op => Widened logarithm::log2(x),
    math::Log10Op => Widened logarithm::log10(x),
    math::CbrtOp => Direct power::cbrt(x),
    math::PowFOp => Direct power::powf(x, y),
    math::FPowIOp => Scalar power::fpowi(x, n),
    math::IPowIOp => Scalar power::ipowi(x, n),

    math::SinOp => Guarded(trigonometry::moderate_sin) trigonometry::sin(x),
    math::CosOp => Guarded(trigonometry::moderate_cos) trigonometry::cos(x),
    math::SincosOp => Direct trigonometry::sincos(x),
    math::TanOp => Widened trigonometry::tan(x),
    math::AsinOp => Widened angle::asin(x),
    math::AcosOp => Widened angle::acos(x),
    math::AtanOp => Widened angle::atan(x),
    math::Atan2Op => Widened angle::atan2(y, x),

    math::SinhOp => Widened hyperbolic::sinh(x),
    math::CoshOp => Widened hyperbolic::cosh(x),
    math::TanhOp => Short hyperbolic::tanh(x),
    math::AsinhOp => Widened hyperbolic::asinh(x),
    math::AcoshOp => Widened hyperbolic::acosh(x),
    math::AtanhOp => Widened hyperbolic::atanh(x),
    math::ErfOp => Short erf::erf(x),
    math::ErfcOp => Direct erf::erfc(x),
};

fn run(pass: &mut PassContext, module: Operation) -> Result {
    pass.share_constants();
    let table: OperationMap<_> = EXPANSIONS.iter().copied().collect();
    let found: Vec<_> = module.preorder(pass).filter_map(|op| Some((op, *table.get(pass, op)?))).collect();
    let mut library = Library::default();
    for (op, expansion) in found {
        if op.operands(pass).iter().all(|operand| is_supported(pass, operand.ty(pass))) {
            let results = library.expand(&mut Builder::rewriting(pass, op), op, expansion);
            pass.replace(op, &results);
        }
    }
    Ok(())
}

/// Builds the formula of one kind of operation here, for operands of `f32` or `f64`.
pub fn expand_in_place(b: &mut Builder, kind: &Declaration, operands: &[Value]) -> Option<Values> {
    Some(Expansion::of(kind)?.body(b, operands))
}

/// Whether the pass would compute this operation in vectors, were its operands vectors of the same elements.
pub fn has_vector_formula(ir: &Ir, op: Operation) -> bool {
    Expansion::of(op.declaration(ir)).is_some_and(|expansion| {
        matches!(op.operands(ir)[0].ty(ir).element(ir), Type::F32 | Type::F64)
            && (!matches!(expansion.form, Form::Scalar) || is_square(ir, op))
    })
}

fn is_supported(ctx: &Context, ty: Type) -> bool {
    let element = ty.element(ctx);
    let is_modest = || !ty.is_scalable(ctx) && ty.element_count(ctx).is_some_and(|count| count <= MAX_ELEMENTS);
    let is_integer = !element.is_float(ctx) && element.width(ctx).is_some_and(|width| (1..=64).contains(&width));
    (matches!(element, Type::F32 | Type::F64) || is_integer) && (ty == element || ty.is_vector(ctx) && is_modest())
}

/// The functions that have been defined.
#[derive(Default)]
struct Library {
    /// Those that were there before the pass.
    symbols: SymbolTables,
    /// The new ones, by symbol table and name.
    defined: HashSet<(Operation, String)>,
    /// How many more copies of short formulas each loop may get.
    room: HashMap<Operation, usize>,
}

impl Library {
    fn expand(&mut self, b: &mut Builder, op: Operation, mut expansion: Expansion) -> Values {
        if matches!(expansion.form, Form::Short) && FastMath::of(b, op).contains(FastMath::CONTRACT) {
            expansion.form = Form::Fused;
        }
        let operands = Values::from(op.operands(b));
        let ty = operands[0].ty(b);
        if is_square(b, op) {
            return smallvec![b.mulf(operands[0], operands[0])];
        }
        let is_in_place = match expansion.form {
            Form::InPlace => true,
            Form::Short | Form::Fused => self.takes_room(b, op, ty),
            _ => false,
        };
        if is_in_place {
            return expansion.body(b, &operands);
        }
        if !ty.is_vector(b) && matches!(expansion.form, Form::Fused) {
            let vector = b.broadcast(operands[0], b.vector_type(&[lanes(b, ty) as i64], ty));
            let results = self.call(b, op, expansion, &[vector]);
            return smallvec![b.extract_at(results[0], &[0])];
        }
        if !ty.is_vector(b) {
            return self.call(b, op, expansion, &operands);
        }
        if !has_vector_formula(b, op) {
            self.by_elements(b, op, expansion, &operands)
        } else if is_machine_vector(b, ty) {
            self.apply(b, op, expansion, &operands)
        } else {
            self.by_pieces(b, op, expansion, &operands)
        }
    }

    fn by_elements(&mut self, b: &mut Builder, op: Operation, expansion: Expansion, operands: &[Value]) -> Values {
        let elements: Vec<_> = operands.iter().map(|&operand| extract_all(b, operand)).collect();
        let call = |lane| self.call(b, op, expansion, &elements.iter().map(|all| all[lane]).collect::<Values>())[0];
        let (results, ty): (Values, _) = ((0..elements[0].len()).map(call).collect(), operands[0].ty(b));
        smallvec![FromElementsOp::build(b, &results).returning(&[ty]).value()]
    }

    /// Cuts the operands into machine vectors. The last element is repeated to fill the last.
    fn by_pieces(&mut self, b: &mut Builder, op: Operation, expansion: Expansion, operands: &[Value]) -> Values {
        let ty = operands[0].ty(b);
        let (shape, lanes) = (ty.shape(b.ctx), lanes(b, ty.element(b)));
        let count = shape.iter().product::<i64>();
        let mut results = vec![Values::new(); op.results(b).count()];
        for first in (0..count).step_by(lanes) {
            let cut = |&operand: &Value| pick(b, operand, &[lanes as i64], |lane| (first + lane[0]).min(count - 1));
            let pieces: Values = operands.iter().map(cut).collect();
            results.iter_mut().zip(self.apply(b, op, expansion, &pieces)).for_each(|(all, piece)| all.push(piece));
        }
        let assemble = |pieces: &Values| {
            let whole = joined(b, pieces);
            pick(b, whole, shape, |position| ordinal(shape, position.iter().copied()))
        };
        results.iter().map(assemble).collect()
    }

    /// Computes `op` on machine vectors.
    fn apply(&mut self, b: &mut Builder, op: Operation, expansion: Expansion, operands: &[Value]) -> Values {
        match expansion.form {
            Form::Guarded(short) if self.takes_room(b, op, operands[0].ty(b)) => term::build(b, operands, |terms| {
                let [fails, usual] = short(terms[0]);
                fails.rarely(&[usual], || usual.derive(|b| self.call(b, op, expansion, operands)[0]).into())
            }),
            _ => self.call(b, op, expansion, operands),
        }
    }

    /// Whether `ty` is a vector, and `op` is in an innermost loop with room for its formula, which it then takes.
    fn takes_room(&mut self, ir: &Ir, op: Operation, ty: Type) -> bool {
        let is_loop = |op: &Operation| op.is::<ForOp>(ir) || op.is::<WhileOp>(ir);
        let Some(around) = op.ancestors(ir).find(is_loop).filter(|_| ty.is_vector(ir)) else { return false };
        let is_innermost = || !around.preorder(ir).skip(1).any(|op| is_loop(&op));
        let room = self.room.entry(around).or_insert_with(|| if is_innermost() { MAX_COPIES } else { 0 });
        room.checked_sub(piece_types(ir, ty).len()).map(|left| *room = left).is_some()
    }

    /// Calls the function for `op`, defining it if this is the first call. Integers are passed as `i64`.
    fn call(&mut self, b: &mut Builder, op: Operation, expansion: Expansion, operands: &[Value]) -> Values {
        let is_float = |b: &Builder, value: Value| value.ty(b).element(b).is_float(b);
        let arguments: Values = operands
            .iter()
            .map(|&value| if is_float(b, value) { value } else { b.resize(value, Type::I64, true) })
            .collect();
        let types = b.types_of(&arguments);
        let results = vec![types[0]; op.results(b).count()];
        let function = op.declaration(b).name.rsplit('.').next().unwrap_or_default();
        let kind = if matches!(expansion.form, Form::Fused) { "fused " } else { "" };
        let name = format!("terrace {kind}{function} {}", types[0].display(b));
        let table = op.nearest_symbol_table(b).expect("the pass runs on a module");
        if self.symbols.lookup(b, table, &name).is_none() && self.defined.insert((table, name.clone())) {
            let start = InsertionPoint::at_start(b, table.regions(b)[0].entry(b).expect("it holds the operation"));
            let function = b.at(start).function(&name, &types, &results, |b, arguments| expansion.body(b, arguments));
            b.set_attribute(function, "sym_visibility", "private");
        }
        let (values, ty) = (b.call(&name, &arguments, &results), operands[0].ty(b));
        values.into_iter().map(|value| b.resize(value, ty, true)).collect()
    }
}

impl Expansion {
    fn of(kind: &Declaration) -> Option<Self> {
        EXPANSIONS.iter().find(|(own, _)| std::ptr::eq(*own, kind)).map(|&(_, expansion)| expansion)
    }

    fn body(self, b: &mut Builder, arguments: &[Value]) -> Values {
        term::build(b, arguments, |operands| match self.form {
            Form::Widened | Form::Scalar => float::in_double(operands, &self.formula),
            Form::Fused => operands[0].under(FastMath::CONTRACT, || (self.formula)(operands)),
            _ => (self.formula)(operands),
        })
    }
}

/// Whether it raises a float to the constant power 2, which one product does with the least error.
fn is_square(ir: &Ir, op: Operation) -> bool {
    let bits = |exponent: Value| exponent.constant(ir)?.splat_bits(ir);
    let two = |exponent: Value| Some(exponent.ty(ir).element(ir).float_kind(ir)?.encode(2.0));
    // In two bits, 2 is negative.
    let holds_two = |exponent: Value| exponent.ty(ir).element(ir).width(ir) > Some(2);
    op.cast::<math::PowFOp>(ir).is_some_and(|op| bits(op.rhs(ir)) == two(op.rhs(ir)))
        || op.cast::<math::FPowIOp>(ir).is_some_and(|op| bits(op.rhs(ir)) == Some(2) && holds_two(op.rhs(ir)))
}
