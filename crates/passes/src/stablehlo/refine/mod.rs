//! Making a shape-polymorphic program static, from what is known of its arguments.
//!
//! ```mlir
//! func.func @main(%x: tensor<3xf32>) -> tensor<?xf32> {
//!   %0 = stablehlo.concatenate %x, %x, dim = 0 : (tensor<3xf32>, tensor<3xf32>) -> tensor<?xf32>
//!   %1 = call @negate(%0) : (tensor<?xf32>) -> tensor<?xf32>
//!   return %1 : tensor<?xf32>
//! }
//! ```
//!
//! becomes the same with `tensor<6xf32>` throughout, in `@negate` too.
//!
//! One walk in order gives each result the sizes that its operation's rule infers, and folds the
//! integers from which later sizes are computed. A user that needs the old type is given a
//! `stablehlo.convert` to it, which calls, returns and loops look through when the walk reaches them.

mod calls;
mod casts;
mod loops;

use terrace_dialects::func::{self, FuncOp};
use terrace_dialects::stablehlo::simplify::dynamism::{known_slice_sizes, shape_operands};
use terrace_dialects::stablehlo::simplify::splat_bits;
use terrace_dialects::stablehlo::*;
use terrace_ir::MAX_NESTING;
use terrace_ir::parse::parse_type;
use terrace_ir::pass::prelude::*;
use terrace_ir::rewrite::fold;

use self::calls::Specializations;
use self::casts::{look_through_casts, refine, substitute};

/// `--stablehlo-refine-shapes`.
pub static STABLEHLO_REFINE_SHAPES: Pass = Pass {
    name: "stablehlo-refine-shapes",
    summary: "Carries known sizes through a StableHLO program, with a copy of a function for each way in which it is called.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run: refine_shapes,
};

/// `--stablehlo-refine-arguments`.
pub static STABLEHLO_REFINE_ARGUMENTS: Pass = Pass {
    name: "stablehlo-refine-arguments",
    summary: "Gives the arguments of the main function more exact types, for `stablehlo-refine-shapes` to start from.",
    options: &[PassOption::new("types", OptionKind::Text, "", "The type of each argument, with commas between them.")],
    scope: Scope::On("builtin.module"),
    run: refine_arguments,
};

/// How many operations may be visited, beyond a number in proportion to the size of the module.
/// Copies of functions and second tries at loops can multiply.
const ALLOWANCE: usize = 1 << 15;

struct Refiner {
    specializations: Specializations,
    remaining: usize,
    depth: usize,
}

fn refine_shapes(cx: &mut PassContext, module: Operation) -> Result {
    let functions = module.children(cx).filter_map(|op| op.cast::<FuncOp>(cx));
    let roots: Vec<_> =
        functions.filter(|&function| !calls::is_generic(cx, function) || !cx.is_referenced(*function)).collect();
    let remaining = ALLOWANCE + 16 * module.preorder(cx).count();
    let mut refiner = Refiner { specializations: Specializations::new(cx, module), remaining, depth: 0 };
    roots.into_iter().try_for_each(|function| refiner.function(cx, function))?;
    refiner.specializations.finish(cx, module);
    cx.apply_greedily(module, &PatternSet::default(), GreedyOptions::default());
    Ok(())
}

fn refine_arguments(cx: &mut PassContext, module: Operation) -> Result {
    let functions: Vec<_> = module
        .children(cx)
        .filter_map(|op| op.cast::<FuncOp>(cx))
        .filter(|function| !function.is_external(cx))
        .collect();
    let main =
        functions.iter().copied().find(|function| functions.len() == 1 || function.symbol_name(cx) == Some("main"));
    let main = main.ok_or_else(|| module.error(cx, "needs a function called `main`, or only one function"))?;
    let listed =
        parse_type(cx, &format!("({}) -> ()", cx.option("types"))).ok().and_then(|ty| ty.as_function(cx.ir.ctx));
    let (types, _) = listed.ok_or_else(|| {
        main.error(cx, format_args!("cannot take `{}`, which is not a list of types", cx.option("types")))
    })?;
    let arguments = Values::from(main.body(cx).arguments(cx));
    ensure!(cx, main, !cx.is_referenced(*main), "is called from within the module, so its arguments cannot change");
    ensure!(
        cx,
        main,
        types.len() == arguments.len(),
        "has {}, not {}",
        counted(arguments.len(), "argument"),
        types.len()
    );
    for (argument, &ty) in arguments.into_iter().zip(types) {
        let old = argument.ty(cx);
        ensure!(
            cx,
            main,
            are_compatible(cx, old, ty),
            "takes a `{}`, which cannot be a `{}`",
            old.display(cx),
            ty.display(cx)
        );
        casts::retype(cx, argument, ty, |_, _| false);
    }
    let (_, results) = main.signature(cx);
    update_signature(cx, main, results);
    Ok(())
}

fn update_signature(ir: &mut Ir, function: FuncOp, results: &[Type]) {
    let ty = ir.function_type(&ir.types_of(function.body(ir).arguments(ir)), results);
    ir.set_attribute(function, "function_type", ty);
}

impl Refiner {
    fn function(&mut self, ir: &mut Ir, function: FuncOp) -> Result {
        self.regions(ir, *function)?;
        let exit = function.body(ir).only_block(ir).and_then(|block| block.terminator(ir));
        if let Some(exit) = exit.filter(|exit| exit.is::<func::ReturnOp>(ir)) {
            look_through_casts(ir, exit);
            let results = exit.operand_types(ir);
            update_signature(ir, function, &results);
        }
        Ok(())
    }

    fn regions(&mut self, ir: &mut Ir, op: Operation) -> Result {
        let blocks: Vec<_> = op.regions(ir).iter().flat_map(|region| region.blocks(ir)).collect();
        blocks.into_iter().try_for_each(|block| self.block(ir, op, block))
    }

    fn block(&mut self, ir: &mut Ir, owner: Operation, block: Block) -> Result {
        ensure!(
            ir,
            owner,
            self.depth < MAX_NESTING,
            "is reached through more than {MAX_NESTING} calls and regions, which is the limit"
        );
        self.depth += 1;
        for op in block.operations(ir).collect::<Vec<_>>() {
            ensure!(ir, op, self.remaining > 0, "is reached with too many different shapes to refine them all");
            self.remaining -= 1;
            self.operation(ir, op)?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn operation(&mut self, ir: &mut Ir, op: Operation) -> Result {
        if let Some(call) = op.cast(ir) {
            return self.call(ir, call);
        }
        if let Some(composite) = op.cast(ir) {
            return self.composite(ir, composite);
        }
        if let Some(repeated) = op.cast(ir) {
            return self.repeat(ir, repeated);
        }
        if let Some(taken) = known_branch(ir, op) {
            // The other branches may make no sense at these sizes.
            self.block(ir, op, taken)?;
            let values = ir.inline_body(taken, InsertionPoint::before(op), &[]);
            substitute(ir, op, &values);
            return Ok(());
        }
        if !op.has(ir, Traits::ISOLATED) {
            self.regions(ir, op)?;
        }
        if casts::is_adaptable(ir, op) {
            look_through_casts(ir, op);
            op.results(ir).zip(known_types(ir, op)?).for_each(|(result, ty)| refine(ir, result, ty));
            let b = &mut Builder::rewriting(ir, op);
            if let Some(values) = fold(b, op).filter(|values| !values.is_empty()) {
                b.replace(op, &values);
            }
        }
        Ok(())
    }
}

fn known_branch(ir: &Ir, op: Operation) -> Option<Block> {
    let chosen = match op.cast::<IfOp>(ir) {
        Some(branch) => 1 - splat_bits(ir, branch.pred(ir))? as usize,
        None => splat_bits(ir, op.cast::<CaseOp>(ir)?.index(ir))? as usize,
    };
    op.regions(ir).get(chosen).or(op.regions(ir).last())?.entry(ir)
}

/// What the rule of an operation infers, or for the few that say more than that, what they say.
fn known_types(ir: &Ir, op: Operation) -> Result<Types> {
    let mut types = inferred_types(ir, op)?;
    let stated = |call: CustomCallOp| {
        shape_operands(ir, call)?.iter().map(|&at| constant_integers(ir, call.inputs(ir)[at])).collect()
    };
    let sliced = || Some(vec![known_slice_sizes(ir, op.cast(ir)?)?]);
    let shapes = op.cast(ir).and_then(stated).or_else(sliced).unwrap_or_default();
    for (ty, shape) in types.iter_mut().zip(shapes).filter(|(_, shape)| shape.iter().all(|&size| size >= 0)) {
        *ty = refined_type(ir, *ty, ir.tensor_type(&shape, ty.element(ir)));
    }
    for (result, &ty) in op.results(ir).zip(&types) {
        let own = result.ty(ir);
        ensure!(
            ir,
            op,
            are_compatible(ir, own, ty),
            "gives `{}` at these sizes, not `{}`",
            ty.display(ir),
            own.display(ir)
        );
    }
    Ok(types)
}
