//! `inline`: replaces calls by copies of the functions that they call. It works from the callees up
//! and simplifies each function on the way, so that what is copied is already small.
//!
//! ```mlir
//! func.func private @twice(%x: i32) -> i32 {
//!   %0 = arith.addi %x, %x : i32
//!   return %0 : i32                             =>   %1 = arith.addi %a, %a : i32
//! }
//! %1 = func.call @twice(%a) : (i32) -> i32
//! ```

use terrace_dialects::cf::CfBuilder;
use terrace_dialects::func::{CallOp, FuncOp, ReturnOp};
use terrace_dialects::{affine, scf, vector};
use terrace_ir::declare::Wrap;
use terrace_ir::pass::prelude::*;
use terrace_ir::pass::{Pipeline, Step};
use terrace_ir::{LocationKind, MAX_NESTING, SymbolTables};

use super::is_affine;
use super::locations::relocate;
use super::symbols::{is_discardable, is_hidden};

/// Inlining can double a module at each level of calls, so it stops once it has copied this many
/// operations more than the module had.
const MAX_COPIED: usize = 1 << 20;

/// A location keeps the innermost this many of the calls that led to it.
const MAX_FRAMES: usize = 32;

/// The pass.
pub static INLINE: Pass = Pass {
    name: "inline",
    summary: "Replaces calls by the bodies of their functions, and erases the private functions that are left unused.",
    options: &[
        PassOption::new(
            "default-pipeline",
            OptionKind::Text,
            "canonicalize",
            "The passes that simplify each function.",
        ),
        PassOption::new("op-pipelines", OptionKind::Text, "", "Passes to use instead, as `func.func(…)`."),
        PassOption::new(
            "max-iterations",
            OptionKind::AtLeast(0),
            "4",
            "How often to simplify a function and inline into it.",
        ),
        PassOption::new(
            "inlining-threshold",
            OptionKind::Integer,
            "-1",
            "The largest size of a callee, as a percentage of its caller's, or -1.",
        ),
        PassOption::new(
            "repeat-limit",
            OptionKind::Integer,
            "-1",
            "The most operations in a callee that is called from several places, or -1.",
        ),
    ],
    scope: Scope::On("builtin.module"),
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let (steps, mut tables) = (simplifying_steps(pass)?, root.postorder(pass));
    let mut inliner = Inliner { budget: tables.len() + MAX_COPIED, ..Inliner::default() };
    tables.retain(|op| op.has(pass, Traits::SYMBOL_TABLE));
    let functions: Vec<_> =
        tables.into_iter().flat_map(|table| callees_first(pass, table, &mut inliner.symbols)).collect();
    for call in root.find_all::<CallOp>(pass) {
        *inliner.calls.entry(call.callee(pass)).or_default() += 1;
    }
    for &function in &functions {
        for _ in 0..pass.integer("max-iterations").max(1) {
            steps.iter().try_for_each(|step| pass.run(step, *function))?;
            if !inliner.inline_calls(pass, function) {
                break;
            }
        }
    }
    let used: HashSet<_> = root.preorder(pass).flat_map(|op| op.symbol_paths(pass)).flatten().copied().collect();
    for function in functions {
        let is_used = used.contains(&pass.identifier(function.sym_name(pass)));
        if !is_used && is_discardable(pass, *function, is_hidden(pass, root)) {
            pass.erase(function);
        }
    }
    Ok(())
}

fn simplifying_steps(pass: &PassContext) -> Result<Vec<Step>> {
    let for_functions = |text: &str| {
        let mut steps = Pipeline::parse(text, &crate::REGISTRY)?.steps;
        steps.retain_mut(|step| !step.nesting.is_empty() && step.nesting.remove(0) == "func.func");
        Ok(steps)
    };
    match pass.option("op-pipelines") {
        own if own.contains("func.func(") => for_functions(own),
        _ => for_functions(&format!("func.func({})", pass.option("default-pipeline"))),
    }
}

/// The functions that `table` defines, each after those that it refers to, recursion aside.
fn callees_first(ir: &Ir, table: Operation, symbols: &mut SymbolTables) -> Vec<FuncOp> {
    let (mut order, mut seen) = (Vec::new(), HashSet::default());
    let mut pending: Vec<_> = table.children(ir).map(|op| (op, false)).collect();
    while let Some((op, is_finished)) = pending.pop() {
        let Some(function) = op.cast::<FuncOp>(ir).filter(|function| !function.is_external(ir)) else { continue };
        if is_finished {
            order.push(function);
        } else if seen.insert(function) {
            pending.push((op, true));
            let names = op.preorder(ir).flat_map(|inner| inner.referenced_symbols(ir));
            pending.extend(names.filter_map(|name| Some((symbols.lookup(ir, table, name)?, false))));
        }
    }
    order
}

#[derive(Default)]
struct Inliner<'c> {
    symbols: SymbolTables,
    summaries: HashMap<FuncOp, Summary<'c>>,
    /// How many calls each function had at first.
    calls: HashMap<&'c str, usize>,
    budget: usize,
}

/// What a function's body holds.
#[derive(Default)]
struct Summary<'c> {
    size: usize,
    depth: usize,
    callees: HashSet<&'c str>,
    has_affine: bool,
    /// Whether it has an operation whose meaning may depend on the function around it.
    is_rooted: bool,
}

impl<'c> Summary<'c> {
    fn of(ir: &Ir<'c>, function: FuncOp) -> Self {
        let (mut summary, mut pending) = (Self::default(), vec![(*function, 0)]);
        while let Some((op, depth)) = pending.pop() {
            pending.extend(op.children(ir).map(|child| (child, depth + 1)));
            summary.size += usize::from(depth > 0);
            summary.depth = summary.depth.max(depth);
            summary.callees.extend(op.cast::<CallOp>(ir).map(|call| call.callee(ir)));
            summary.has_affine |= is_affine(ir, op);
            summary.is_rooted |= !op.info(ir).is_registered() || depth > 0 && op.has(ir, Traits::SYMBOL);
        }
        summary
    }
}

impl<'c> Inliner<'c> {
    /// Returns whether any call was inlined.
    fn inline_calls(&mut self, pass: &mut PassContext<'_, 'c>, caller: FuncOp) -> bool {
        let (size, mut changed) = (caller.preorder(pass).skip(1).count(), false);
        // From the last call to the first, so that splitting a block moves each operation only once.
        for call in caller.find_all::<CallOp>(pass).into_iter().rev() {
            let callee = self.symbols.lookup(pass, *call, call.callee(pass)).and_then(|op| op.cast::<FuncOp>(pass));
            let Some(callee) = callee.filter(|callee| !callee.is_external(pass)) else { continue };
            if call.no_inline(pass) || callee.no_inline(pass) {
                continue;
            }
            match self.admit(pass, call, caller, size, callee).and_then(|()| inline(pass, call, callee)) {
                Ok(()) => changed = true,
                Err(reason) => pass.remark(call, format_args!("this call is not inlined: {reason}")),
            }
        }
        self.summaries.remove(&caller);
        changed
    }

    /// Takes the callee's size from the budget, or says why it is not to be inlined.
    fn admit(
        &mut self,
        pass: &PassContext<'_, 'c>,
        call: CallOp,
        caller: FuncOp,
        caller_size: usize,
        callee: FuncOp,
    ) -> Result<(), &'static str> {
        let summary = self.summaries.entry(callee).or_insert_with(|| Summary::of(pass, callee));
        let parent = call.parent_op(pass).unwrap_or(*caller);
        let (is_top, in_affine) = (parent.has(pass, Traits::AFFINE_SCOPE), is_affine(pass, parent));
        let threshold = usize::try_from(pass.integer("inlining-threshold")).unwrap_or(usize::MAX);
        let is_repeated = self.calls.get(callee.sym_name(pass)).is_some_and(|&calls| calls > 1);
        let repeat_limit = usize::try_from(pass.integer("repeat-limit")).unwrap_or(usize::MAX);
        let is_plain =
            |op: Operation| op.regions(pass).is_empty() && op.has_no_effects(pass) || is_affine_access(pass, op);
        let obstacles = [
            (
                [callee, caller].iter().any(|function| summary.callees.contains(function.sym_name(pass))),
                "its function is recursive",
            ),
            (summary.is_rooted, "its function holds a symbol or an unknown operation"),
            (
                !parent.info(pass).is_registered() || parent.is::<vector::MaskOp>(pass),
                "the operation around it forbids that",
            ),
            (
                straight_body(pass, callee).is_none()
                    && !parent.is::<FuncOp>(pass)
                    && !parent.is::<scf::ExecuteRegionOp>(pass),
                "its function has several blocks, and only one may stand here",
            ),
            (
                summary.has_affine && !is_top && !in_affine,
                "its function has affine operations, and this is no affine scope",
            ),
            (in_affine && !callee.children(pass).all(is_plain), "its function does what affine analysis cannot follow"),
            (
                threshold == 0 || summary.size * 100 / caller_size > threshold,
                "its function is over `inlining-threshold`",
            ),
            (is_repeated && summary.size > repeat_limit, "its function is over `repeat-limit`"),
            (call.ancestors(pass).count() + summary.depth >= MAX_NESTING, "regions would be nested too deeply"),
            (summary.size > self.budget, "the module has grown too much"),
        ];
        obstacles.into_iter().try_for_each(|(holds, reason)| if holds { Err(reason) } else { Ok(()) })?;
        self.budget -= summary.size;
        Ok(())
    }
}

fn is_affine_access(ir: &Ir, op: Operation) -> bool {
    op.is::<affine::LoadOp>(ir)
        || op.is::<affine::StoreOp>(ir)
        || op.is::<affine::VectorLoadOp>(ir)
        || op.is::<affine::VectorStoreOp>(ir)
}

/// The block of a function that has one, and returns at its end.
fn straight_body(ir: &Ir, function: FuncOp) -> Option<Block> {
    function.body(ir).only_block(ir).filter(|block| block.last(ir).is_some_and(|end| end.is::<ReturnOp>(ir)))
}

fn inline(ir: &mut Ir, call: CallOp, callee: FuncOp) -> Result<(), &'static str> {
    let (ctx, site, arguments) = (ir.ctx, call.location(ir), Values::from(call.arguments(ir)));
    let b = &mut Builder::rewriting(ir, call);
    let copy = FuncOp::wrap(b.clone_operation(*callee, &mut Mapping::default()));
    if site != Location::UNKNOWN {
        relocate(b, *copy, &|location| called_from(ctx, location, site, MAX_FRAMES));
    }
    let Some(body) = straight_body(b, copy) else {
        let (region, (end, results)) = (copy.body(b), b.continuation(*call));
        let entry = b.splice(region, end, end);
        b.inline_block(entry, InsertionPoint::before(call), &arguments);
        b.replace(call, &results);
        return Ok(());
    };
    let (copies, results) = (body.body(b), b.inline_body(body, InsertionPoint::before(call), &arguments));
    // What was an affine symbol in the callee need not be one here.
    let is_valid =
        |op: Operation| !is_affine(b, op) || op.declaration(b).verify.is_none_or(|verify| verify(b, op).is_ok());
    if !copies.iter().flat_map(|op| op.preorder(b)).all(is_valid) {
        copies.into_iter().rev().for_each(|op| b.erase(op));
        return Err("its arguments are not valid as affine dimensions and symbols");
    }
    b.replace(call, &results);
    Ok(())
}

/// The stack of calls in `location`, with `site` as one more.
fn called_from(ctx: &Context, location: Location, site: Location, frames: usize) -> Location {
    match location.kind(ctx) {
        _ if frames == 0 => location,
        LocationKind::CallSite { callee, caller } => {
            ctx.location(LocationKind::CallSite { callee, caller: called_from(ctx, caller, site, frames - 1) })
        }
        _ => ctx.location(LocationKind::CallSite { callee: location, caller: site }),
    }
}
