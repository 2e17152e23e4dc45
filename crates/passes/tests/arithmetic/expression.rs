//! Families of small functions, written in postfix, and what they give for every input.
//!
//! | Word | Stands for |
//! |---|---|
//! | `a\|b` | either word |
//! | `x`, `y`, `p`, `z`, `w` | an argument: two of the type under test, a condition, two complex numbers |
//! | `K`, `K:i4`, `K:i4=3` | every sample of a type as a constant, or one of them |
//! | `addi`, `math.ctlz` | an operation, with each of its predicates; `addi!` with each flag too |
//! | `extsi:i4` | an operation with another result type; `T` is the type under test |

use terrace_dialects::scalar::{Inputs, Scalar, Undefined};
use terrace_dialects::{arith, complex};
use terrace_ir::declare::Traits;
use terrace_ir::parse::parse_type;
use terrace_ir::prelude::*;

/// What a function gives.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Answer {
    Bits(u128),
    Poison,
    Trap,
}

/// The text of every function of a family, each called `@f` and a number.
pub fn functions(ctx: &Context, family: &str, ty: &str) -> Vec<String> {
    let mut drafts = vec![Draft::default()];
    for word in family.replace(":T", &format!(":{ty}")).split_whitespace() {
        let step =
            |draft: &Draft| word.split('|').flat_map(|word| draft.followed_by(ctx, word, ty)).collect::<Vec<_>>();
        drafts = drafts.iter().flat_map(step).collect();
    }
    drafts.iter().enumerate().map(|(number, draft)| draft.finish(number)).collect()
}

/// Every value of a type of up to six bits, and the edges of any other.
pub fn samples(ctx: &Context, ty: Type) -> Vec<u128> {
    if let Some(part) = ty.complex_part(ctx) {
        let (kind, width) = (part.float_kind(ctx).unwrap(), part.width(ctx).unwrap());
        let parts = [0.0, -0.0, 1e-5, 1.0, -2.5, 60.0, -f64::INFINITY, f64::NAN].map(|edge| kind.encode(edge));
        return parts.iter().flat_map(|real| parts.iter().map(move |imaginary| real | imaginary << width)).collect();
    }
    let width = Scalar::width(ctx, ty).unwrap();
    let (sign, all) = (1 << (width - 1), u128::MAX >> (128 - width));
    match ty.float_kind(ctx) {
        _ if width <= 6 => (0..=all).collect(),
        None => vec![0, 1, 3, 100, sign - 1, sign, sign + (sign >> 12) + 1, all],
        Some(kind) => {
            let (least, most) = kind.positive_range();
            let edges =
                [0.0, -0.0, least, 0.75, 1.0, -1.0, 2.5, -3.5, 7.5, -most, f64::INFINITY, -f64::INFINITY, f64::NAN];
            edges.map(|edge| kind.encode(edge)).into()
        }
    }
}

/// Runs a block of elementwise operations on scalars, keeping track of poison.
pub fn evaluate(ir: &Ir, block: Block, arguments: &[u128]) -> Answer {
    let mut known: Vec<_> = block.arguments(ir).iter().copied().zip(arguments.iter().copied().map(Some)).collect();
    let find = |known: &[(Value, Option<u128>)], value| known.iter().rfind(|entry| entry.0 == value).unwrap().1;
    for op in block.body(ir) {
        let mut operands: Vec<_> = op.operands(ir).iter().map(|&operand| find(&known, operand)).collect();
        if let (true, &mut [Some(condition), ref mut yes, ref mut no]) =
            (op.is::<arith::SelectOp>(ir), &mut operands[..])
        {
            *(if condition == 0 { yes } else { no }) = Some(0);
        }
        let operands: Option<Vec<_>> = operands.into_iter().collect();
        for (result, value) in op.results(ir).enumerate() {
            let outcome = match &operands {
                _ if op.has(ir, Traits::CONSTANT) && !op.is::<complex::ConstantOp>(ir) => {
                    value.constant(ir).and_then(|constant| constant.splat_bits(ir)).ok_or(Undefined::Poison(0))
                }
                Some(bits) => op.interface::<Scalar>(ir).unwrap().evaluate(&Inputs { ir, op, bits, result }),
                None => Err(Undefined::Poison(0)),
            };
            match outcome {
                Ok(_) | Err(Undefined::Poison(_)) => known.push((value, outcome.ok())),
                Err(Undefined::Unsupported) => panic!("`{}` cannot be computed", op.display(ir)),
                Err(_) => return Answer::Trap,
            }
        }
    }
    find(&known, block.yielded(ir)[0]).map_or(Answer::Poison, Answer::Bits)
}

/// The start of a function. Values are a name and a type.
#[derive(Clone, Default)]
struct Draft {
    arguments: Vec<(String, String)>,
    lines: Vec<String>,
    stack: Vec<(String, String)>,
}

impl Draft {
    fn followed_by(&self, ctx: &Context, word: &str, tested: &str) -> Vec<Self> {
        let (name, ty) = word.split_once(':').map_or((word, None), |(name, ty)| (name, Some(ty)));
        match name {
            "x" | "y" => vec![self.with_argument(name, tested)],
            "z" | "w" => vec![self.with_argument(name, &format!("complex<{tested}>"))],
            "p" => vec![self.with_argument(name, "i1")],
            "K" => {
                let ty = ty.unwrap_or(tested);
                let (text, only) = ty.split_once('=').map_or((ty, None), |(ty, bits)| (ty, bits.parse().ok()));
                let ty = parse_type(ctx, text).unwrap();
                let constant = |bits| format!("value = {}", ctx.scalar_attribute(ty, bits).display(ctx));
                let all = only.map_or_else(|| samples(ctx, ty), |bits| vec![bits]);
                all.into_iter().map(|bits| self.with_operation("constant", &constant(bits), Some(text))).collect()
            }
            _ => properties(name)
                .iter()
                .map(|properties| self.with_operation(name.trim_end_matches('!'), properties, ty))
                .collect(),
        }
    }

    fn with_argument(&self, name: &str, ty: &str) -> Self {
        let (mut next, value) = (self.clone(), (format!("%{name}"), ty.to_string()));
        next.arguments.extend((!self.arguments.contains(&value)).then(|| value.clone()));
        next.stack.push(value);
        next
    }

    /// Of several results, the last is used.
    fn with_operation(&self, name: &str, properties: &str, ty: Option<&str>) -> Self {
        let name = if name.contains('.') { name.into() } else { format!("arith.{name}") };
        let mut declarations = terrace_dialects::ALL.iter().flat_map(|dialect| dialect.declarations());
        let (declaration, mut next) =
            (declarations.find(|declaration| declaration.name == name).unwrap(), self.clone());
        let (operands, types): (Vec<_>, Vec<_>) =
            next.stack.drain(self.stack.len() - declaration.operands.len()..).unzip();
        let ty = ty.or(name.contains(".cmp").then_some("i1")).unwrap_or_else(|| types.last().unwrap()).to_string();
        let (number, count) = (self.lines.len(), declaration.results.len());
        let results = if count == 2 { format!("({}, {ty})", types[0]) } else { ty.clone() };
        let (operands, types) = (operands.join(", "), types.join(", "));
        next.lines
            .push(format!("%{number}:{count} = \"{name}\"({operands}) <{{{properties}}}> : ({types}) -> {results}\n"));
        next.stack.push((format!("%{number}#{}", count - 1), ty));
        next
    }

    fn finish(&self, number: usize) -> String {
        let arguments: Vec<_> = self.arguments.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
        let [(result, ty)] = &self.stack[..] else { panic!("a family leaves one value") };
        format!(
            "func.func @f{number}({}) -> {ty} {{\n{}return {result} : {ty}\n}}\n",
            arguments.join(", "),
            self.lines.concat()
        )
    }
}

fn properties(name: &str) -> Vec<String> {
    match name {
        "cmpi" => (0..10).map(|predicate| format!("predicate = {predicate}")).collect(),
        "cmpf" => (0..16).map(|predicate| format!("predicate = {predicate}")).collect(),
        "index.cmp" => {
            ["eq", "ne", "slt", "sge", "ule", "ugt"].map(|word| format!("pred = #index<cmp_predicate {word}>")).into()
        }
        "shrsi!" | "shrui!" | "divsi!" | "divui!" => vec![String::new(), "isExact".into()],
        _ if name.ends_with('!') => {
            ["none", "nsw", "nuw"].map(|flag| format!("overflowFlags = #arith.overflow<{flag}>")).into()
        }
        _ => vec![String::new()],
    }
}
