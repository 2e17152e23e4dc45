//! Registers two new primitives with their lowering rules, and runs a jaxpr that uses them.
//!
//! ```sh
//! cargo run -p terrace --example primitive
//! ```

use std::error::Error;
use std::sync::Arc;

use terrace::dialects::stablehlo::{ElementwiseBuilder, MultiplyOp};
use terrace::ir::print::PrintOptions;
use terrace::ir::{self, Builder, Values};
use terrace::jaxpr::{Options, Registry, RuleContext, translate};
use terrace::{Engine, Kernel, Module, Source};

const JAXPR: &str = "{ lambda ; x:f32[3] y:f32[3]. let
    a:f32[3] = axpy[scale=2.0] x y
    b:f32[3] = cube a
  in (b,) }";

/// A rule can build StableHLO.
fn axpy(b: &mut Builder, ctx: &RuleContext) -> ir::Result<Values> {
    let ([x, y], scale) = (ctx.operands(b)?, ctx.get(b, "scale")?);
    let scaled = b.with_constant::<MultiplyOp>(x, scale);
    Ok(ir::smallvec![b.add(scaled, y)])
}

/// Or it can be written as other primitives.
fn cube(b: &mut Builder, ctx: &RuleContext) -> ir::Result<Values> {
    let ty = ctx.result(b)?;
    ctx.expand(b, &format!("{{ lambda ; x:{ty}. let square:{ty} = mul x x; cube:{ty} = mul square x in (cube,) }}"))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut rules = Registry::standard();
    rules.register("axpy", "A multiplication by a constant, and an addition.", axpy);
    rules.register("cube", "Two multiplications.", cube);

    let ctx = terrace::context();
    let module = Module::from(translate(&ctx, Source::new("example.jaxpr", JAXPR), &rules, &Options::default())?);
    println!("{}", module.print(&PrintOptions::default()));

    let mut kernel = Kernel::compile(module, None, Engine::Wasm, Arc::new(|text| print!("{text}")))?;
    let inputs = kernel.signature().inputs(&["[0, 1, 2]".into(), "[0.5, 0.5, 0.5]".into()])?;
    let result = kernel.call(&inputs)?.results[0].to_string();
    println!("{result}");
    assert_eq!(result, "[0.125, 15.625, 91.125]");
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
