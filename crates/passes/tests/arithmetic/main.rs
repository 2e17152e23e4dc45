//! Folds, patterns and expansions keep values. Each family of small functions is run before and
//! after a pass: on every input of a narrow type, and on the edge values of a wide one.

mod expression;

use terrace_ir::parse::{Source, parse_module};
use terrace_ir::pass::{PassManager, Pipeline};
use terrace_ir::prelude::*;

use self::expression::{Answer, evaluate, functions, samples};

const NARROW: &str = "i1 i2 i3";
const FLOATS: &str = "f4E2M1FN f8E4M3FNUZ f8E8M0FNU f16 f64 f80";
const BINARY: &str = "addi!|subi!|muli!|divsi!|divui!|ceildivsi|ceildivui|floordivsi|remsi|remui|andi|ori|xori|shli!|shrsi!|shrui!|\
                      maxsi|minsi|maxui|minui|cmpi|mulsi_extended|mului_extended|addui_extended:i1";

#[test]
fn integer_patterns() {
    let check = |types, family: &str| keeps_values("canonicalize", types, family);
    check("i1 i2 i3 i4", &format!("x|K x|K {BINARY}"));
    check("i64 i128", &format!("x K {BINARY}"));
    for family in [
        "x K addi!|subi!|muli! K addi!|subi!|muli!",
        "K x subi! K addi!|subi!",
        "K x K addi!|subi! subi!",
        "K K x subi! subi!",
        "x y|K addi!|subi!|muli!|andi|xori x|y addi!|subi!|divsi|divui|andi|ori|xori",
        "x y K muli! addi!",
        "x y cmpi K:i1 xori",
        "x y cmpi x|y|K x|y select",
        "p K:i1 xori x|K y|K select",
        "p p x y select p y x select select",
    ] {
        check(NARROW, family);
    }
}

#[test]
fn cast_patterns() {
    let check =
        |types, family: &str| keeps_values("canonicalize", types, &family.replace("WIDEN", "extsi:i6|extui:i6"));
    check(
        "i1 i2 i3 i4",
        "x WIDEN extsi:i8|extui:i8|trunci!:i1|trunci!:i3|trunci!:i5|index_cast:index|index_castui:index",
    );
    check(NARROW, "x WIDEN y|x WIDEN andi|ori|xori|cmpi");
    check(NARROW, "x WIDEN K:i6=0|K:i6=1 cmpi");
    check("i6", "x trunci!:i4 trunci!:i2");
    check("i4", "x K shrsi! trunci!:i1|trunci!:i2");
    check("i4 i128", "x index_cast:index|index_castui:index index_cast:T|index_castui:T");
    check("index", "x index_cast:i4|index_cast:i128 index_cast:T");
    check("f8E8M0FNU f8E5M2 f8E4M3FN", "x extf:f16|extf:bf16|extf:f32 truncf:T|truncf:f4E2M1FN");
    check("i6 i16 i64", "x sitofp:f16|uitofp:f32|sitofp:f64 truncf:f8E5M2");
}

#[test]
fn float_patterns() {
    let check = |types, family| keeps_values("canonicalize", types, family);
    check(FLOATS, "x x|K addf|subf|mulf|divf|remf|maximumf|minimumf|maxnumf|minnumf|cmpf");
    check("f4E2M1FN f8E4M3FNUZ f16", "x negf y negf mulf|divf");
    check("i1 i3 i6", "x sitofp:f4E2M1FN|uitofp:f4E2M1FN K:f4E2M1FN cmpf");
    check("i1 i3 i6", "x sitofp:f8E5M2|uitofp:f8E5M2 K:f8E5M2 cmpf");
    check("i1 i3 i16 i64", "x sitofp:f16|uitofp:f16 K:f16 cmpf");
    check("f16", "x y complex.create:complex<f16> complex.neg complex.re:T|complex.im:T");
}

#[test]
fn index_patterns() {
    let check = |family| keeps_values("canonicalize", "index", family);
    check("x K index.add|index.mul|index.maxs|index.minu K index.add|index.mul|index.maxs|index.minu|index.sub");
    check("x K index.maxs|index.mins|index.maxu|index.minu K index.cmp");
    check("x y index.sub K index.cmp");
}

#[test]
fn arith_expansions() {
    let check = |types, family| keeps_values("arith-expand{include-bf16 include-f4e2m1 include-f8e8m0}", types, family);
    check("i1 i2 i3 i4 i64", "x y ceildivsi|ceildivui|floordivsi|maxsi|minsi|maxui|minui");
    check(FLOATS, "x y maximumf|minimumf");
    check("f4E2M1FN f8E8M0FNU bf16", "x extf:f32|extf:f64");
    check("f6E2M3FN f6E3M2FN f16 f32 f64", "x truncf:f4E2M1FN");
    check("f16 f32 f64", "x math.absf truncf:f8E8M0FNU");
    check("f32", "x truncf:bf16");
    check("f4E2M1FN", "x K:f8E8M0FNU|K:f16 scaling_extf:f16|scaling_extf:f32");
    check("f16 f32", "x K:f8E8M0FNU|K:f16 scaling_truncf:f4E2M1FN");
}

#[test]
fn exact_math_expansions() {
    keeps_values("math-expand-ops", "i1 i2 i3 i4 i5 i6 i64", "x math.ctlz");
    keeps_values("math-expand-ops", "f16 bf16 f32 f64", "x math.roundeven|math.round");
    keeps_values("math-expand-ops", "f16", "x y K math.clampf");
}

#[test]
fn complex_arithmetic() {
    for pass in ["convert-complex-to-standard", "expand-complex"] {
        keeps_values(pass, "f16 f64", "z complex.neg|complex.conj|complex.sign|complex.abs:T");
    }
    keeps_values("convert-complex-to-standard", "f32", "z w complex.sub|complex.mul|complex.div|complex.neq:i1");
}

#[test]
fn complex_functions() {
    let functions = "complex.sqrt|complex.rsqrt|complex.exp|complex.expm1|complex.log|complex.log1p|complex.sin|complex.cos|complex.tan|complex.tanh";
    compare("expand-complex", "f32 f64", &format!("z {functions}"), are_close);
    compare("expand-complex", "f64", "z K:i4 complex.powi:complex<f64>", are_close);
    compare("expand-complex", "f64", "z w complex.pow", are_close);
}

#[test]
fn quantized_casts() {
    for ty in
        ["i4:f16,0.1:-3", "u4<2:9>:f16,0.5:4", "i4:f16,2.0"].map(|parameters| format!("!quant.uniform<{parameters}>"))
    {
        keeps_values("lower-quant-ops", "f16", &format!("x quant.qcast:{ty} quant.dcast:T"));
        keeps_values("canonicalize", "f16", &format!("x quant.qcast:{ty} quant.dcast:T quant.qcast:{ty}"));
    }
}

/// Wherever a function of the family has a value, it must have the same after the pass.
fn keeps_values(pass: &str, types: &str, family: &str) {
    compare(pass, types, family, are_same);
}

fn compare(pass: &str, types: &str, family: &str, are_alike: fn(&Context, Type, u128, u128) -> bool) {
    let (ctx, pipeline) = (terrace_dialects::context(), Pipeline::parse(pass, &terrace_passes::REGISTRY).unwrap());
    for ty in types.split(' ') {
        let text = functions(&ctx, family, ty).concat();
        let (before, module) = parse_module(&ctx, Source::new(family, &text)).unwrap();
        let mut after = before.clone();
        PassManager::default().run(&mut after, module, &pipeline).unwrap();
        for function in module.children(&before) {
            let body = function.regions(&before)[0].entry(&before).unwrap();
            if function.display(&before) == function.display(&after) {
                continue;
            }
            let result = body.yielded(&before)[0].ty(&before);
            for inputs in inputs(&before, body) {
                let [old, new] = [&before, &after].map(|ir| evaluate(ir, body, &inputs));
                let is_kept = match (old, new) {
                    (Answer::Bits(old), Answer::Bits(new)) => are_alike(&ctx, result, old, new),
                    _ => !matches!(old, Answer::Bits(_)),
                };
                let texts = || [&before, &after].map(|ir| function.display(ir)).join("\n");
                assert!(is_kept, "`{pass}` turns {old:x?} into {new:x?} for {inputs:x?}:\n{}", texts());
            }
        }
    }
}

fn inputs(ir: &Ir, body: Block) -> Vec<Vec<u128>> {
    body.arguments(ir).iter().fold(vec![vec![]], |lists, argument| {
        let samples = samples(ir, argument.ty(ir));
        lists.iter().flat_map(|list| samples.iter().map(move |sample| [&list[..], &[*sample]].concat())).collect()
    })
}

/// Any NaN is like any other.
fn are_same(ctx: &Context, ty: Type, old: u128, new: u128) -> bool {
    match ty.complex_part(ctx).map(|part| (part, part.width(ctx).unwrap())) {
        Some((part, width)) => [0, width].into_iter().all(|shift| {
            let [old, new] = [old, new].map(|bits| terrace_ir::truncate(bits >> shift, width));
            are_same(ctx, part, old, new)
        }),
        None => {
            old == new || ty.float_kind(ctx).is_some_and(|kind| kind.decode(old).is_nan() && kind.decode(new).is_nan())
        }
    }
}

/// Complex numbers are close if they are apart by little, beside their size. Only finite ones count.
fn are_close(ctx: &Context, ty: Type, old: u128, new: u128) -> bool {
    let kind = ty.complex_part(ctx).and_then(|part| part.float_kind(ctx)).unwrap();
    let parts = |bits| [terrace_ir::truncate(bits, kind.width()), bits >> kind.width()].map(|part| kind.decode(part));
    let ([a, b], [c, d]) = (parts(old), parts(new));
    let tolerance = a.hypot(b) * 2_f64.powi(7 - kind.precision() as i32) + kind.positive_range().0;
    !a.is_finite() || !b.is_finite() || (a - c).hypot(b - d) <= tolerance
}
