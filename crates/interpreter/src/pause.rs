//! Stopping before a chosen step, to look at the values.
//!
//! Each pause replays the run from its start, so whoever steps keeps nothing but a number, and can
//! go backwards as easily as forwards.

use std::cell::RefCell;

use serde::{Deserialize, Serialize};
use terrace_dialects::func::FuncOp;
use terrace_host::{Array, Signature};
use terrace_ir::ControlFlowGraph;
use terrace_ir::prelude::*;

use crate::datum::{Datum, Number, Origin};
use crate::entry::{Options, enter};
use crate::evaluator::{Evaluator, Watcher};
use crate::meaning::number_text;
use crate::memory::{dot, row_major};
use crate::stop::{Cause, Outcome, Stop, limit};

/// How many operations run beyond a pause, in search of the end of its operation.
const LOOK_AHEAD: u64 = 100_000;
const MAX_VALUES: usize = 200;
/// The most elements that are shown of one value.
const MAX_ELEMENTS: i64 = 64;
const MAX_PRINTED_BYTES: usize = 1 << 16;
/// Tensors below this size are cheap to copy, so they stay on show after their last use.
const SMALL_TENSOR: i64 = 4096;

/// A run, just before one of its operations.
#[derive(Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
pub struct Pause {
    /// How many operations have begun. It is less than was asked for if the run is shorter.
    pub at: u64,
    /// The index of the operation that runs next.
    pub operation: u32,
    /// Whether no other begins after it.
    pub is_last: bool,
    /// The step after this operation and all inside it, or the one inside it that fails, if that is near.
    pub over: Option<u64>,
    /// The names of the functions in progress, from the outermost.
    pub calls: Vec<String>,
    /// The values in scope, from the latest.
    pub values: Vec<LiveValue>,
    /// The start of what has been printed.
    pub printed: String,
    /// Why the run stops at this operation, if it does.
    pub failure: Option<String>,
}

/// What a value holds at a [`Pause`].
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct LiveValue {
    /// Its index.
    pub value: u32,
    /// Its type.
    pub type_name: String,
    /// Its contents, abridged.
    pub text: String,
}

/// Runs `function` until `at` operations have begun. It fails only if not even one can.
pub fn pause(
    ir: &Ir,
    function: FuncOp,
    signature: &Signature,
    inputs: &[Array],
    options: Options,
    at: u64,
) -> Result<Pause, Stop> {
    let stepper = RefCell::new(Stepper { at, ..Stepper::default() });
    let mut print = |text: &str| stepper.borrow_mut().print(text);
    let mut e = Evaluator::new(ir, options, &mut print);
    e.watcher = Some(&stepper);
    e.keeps_below = SMALL_TENSOR;
    let stop = enter(&mut e, function, signature, inputs, options).err();
    let Stepper { begun, found, .. } = stepper.take();
    let Some(mut found) = found else {
        return match stop {
            Some(stop) if begun == 0 => Err(stop),
            _ => pause(ir, function, signature, inputs, options, begun - 1),
        };
    };
    found.is_last = begun - 1 == at;
    if found.is_last {
        (found.over, found.failure) = (None, stop.map(|stop| stop.diagnostic.message.clone()));
    } else if stop.is_none_or(|stop| stop.cause != Cause::Limit) {
        found.over = Some(begun - 1);
    }
    Ok(found)
}

#[derive(Default)]
struct Stepper {
    at: u64,
    begun: u64,
    /// The operations in progress, each with the step at which it began.
    open: Vec<(Operation, u64)>,
    printed: String,
    found: Option<Pause>,
}

impl Stepper {
    fn print(&mut self, text: &str) {
        self.printed += &text[..text.floor_char_boundary(MAX_PRINTED_BYTES - self.printed.len())];
    }

    fn look(&mut self, e: &Evaluator, op: Operation) -> Pause {
        let ir = e.ir;
        let callers = self.open.iter().map(|&(open, _)| open).filter(|open| open.regions(ir).is_empty());
        let functions = callers.chain([op]).filter_map(|op| op.enclosing::<FuncOp>(ir));
        let live = |value: Value| LiveValue {
            value: value.index() as u32,
            type_name: value.ty(ir).display(ir),
            text: e.find(value).map_or("no longer needed".into(), |datum| describe(ir, value.ty(ir), datum)),
        };
        Pause {
            at: self.at,
            operation: op.index() as u32,
            calls: functions.map(|function| function.sym_name(ir).into()).collect(),
            values: in_scope(ir, op).into_iter().map(live).collect(),
            printed: self.printed.clone(),
            ..Pause::default()
        }
    }
}

impl Watcher for Stepper {
    fn before(&mut self, e: &Evaluator, op: Operation) -> Outcome<()> {
        if self.begun == self.at {
            self.found = Some(self.look(e, op));
        }
        self.open.push((op, self.begun));
        self.begun += 1;
        let is_over = self.found.as_ref().is_some_and(|found| found.over.is_some());
        limit(!is_over && self.begun.saturating_sub(self.at) <= LOOK_AHEAD, "the run is paused", &[])
    }

    fn after(&mut self, _: &Evaluator, _: Operation, _: &[Datum]) {
        if let (Some((_, step)), Some(found)) = (self.open.pop(), &mut self.found)
            && step == self.at
        {
            found.over = Some(self.begun);
        }
    }
}

/// The nearest values whose definitions dominate `op`.
fn in_scope(ir: &Ir, op: Operation) -> Vec<Value> {
    let mut values = Vec::new();
    for inner in [op].into_iter().chain(op.ancestors(ir)).take_while(|op| !op.is::<FuncOp>(ir)) {
        let Some((own, region)) = inner.parent_block(ir).zip(inner.parent_region(ir)) else { break };
        let graph = ControlFlowGraph::new(ir, region);
        let dominates =
            |block: &Block| graph.number(*block).zip(graph.number(own)).is_some_and(|(a, b)| graph.dominates(a, b));
        for block in graph.blocks.iter().copied().rev().filter(dominates) {
            let last = if block == own { inner.previous(ir) } else { block.last(ir) };
            let earlier = std::iter::successors(last, |op| op.previous(ir));
            let results = earlier.flat_map(|op| op.results(ir).to_values().into_iter().rev());
            values.extend(results.chain(block.arguments(ir).iter().copied().rev()).take(MAX_VALUES - values.len()));
        }
    }
    values
}

fn describe(ir: &Ir, ty: Type, datum: &Datum) -> String {
    match datum {
        Datum::Function(function) => format!("@{}", function.sym_name(ir)),
        Datum::Tuple(parts) => {
            let types = if let TypeKind::Tuple(types) = ty.kind(ir) { &types[..] } else { &[] };
            let parts = types.iter().zip(parts.iter()).map(|(&ty, part)| describe(ir, ty, part));
            format!("({})", parts.collect::<Vec<_>>().join(", "))
        }
        Datum::Scalar(number) => number_name(ir, ty, *number),
        Datum::Vector(numbers) => {
            let strides = row_major(ty.shape(ir));
            nested(ty.shape(ir), &|indices| number_name(ir, ty.element(ir), numbers[dot(indices, &strides) as usize]))
        }
        Datum::Array(view) if view.buffer.is_freed() => "freed".into(),
        Datum::Array(view) => nested(&view.sizes, &|indices| {
            view.load(indices).map_or("out of bounds".into(), |element| describe(ir, ty.element(ir), &element))
        }),
    }
}

fn number_name(ir: &Ir, ty: Type, number: Number) -> String {
    match (number, ty.complex_part(ir)) {
        (Err(Origin::Poison(_)), _) => "poison".into(),
        (Err(Origin::Uninitialized(_)), _) => "uninitialised".into(),
        (Ok(bits), Some(part)) => {
            let width = part.width(ir).unwrap_or(64);
            let [real, imaginary] =
                [bits, bits >> width].map(|bits| number_text(ir, part, terrace_ir::truncate(bits, width)));
            format!("({real}, {imaginary})")
        }
        (Ok(bits), _) if ty == Type::I1 => (bits != 0).to_string(),
        (Ok(bits), _) if ty == Type::INDEX => (bits as i64).to_string(),
        (Ok(bits), _) => number_text(ir, ty, bits),
    }
}

/// Lists in brackets, cut short so that inner dimensions have the first claim on [`MAX_ELEMENTS`].
fn nested(sizes: &[i64], element: &dyn Fn(&[i64]) -> String) -> String {
    fn list(indices: &[i64], extents: &[(i64, i64)], element: &dyn Fn(&[i64]) -> String) -> String {
        let Some(&(shown, size)) = extents.get(indices.len()) else { return element(indices) };
        let items = (0..shown).map(|index| list(&[indices, &[index]].concat(), extents, element));
        format!("[{}]", items.chain((shown < size).then(|| "…".into())).collect::<Vec<_>>().join(", "))
    }
    if sizes.len() > MAX_ELEMENTS as usize {
        return "[…]".into();
    }
    let (mut room, mut extents) = (MAX_ELEMENTS, Vec::new());
    for &size in sizes.iter().rev() {
        let shown = size.min(room).min(MAX_ELEMENTS / 4);
        extents.insert(0, (shown, size));
        room /= shown.max(1);
    }
    list(&[], &extents, element)
}
