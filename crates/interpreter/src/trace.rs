//! Reporting what a run does, as it does it: its operations, iterations, arithmetic and accesses.

use std::cell::RefCell;

use terrace_dialects::func::FuncOp;
use terrace_dialects::linalg::LinalgOp;
use terrace_dialects::scalar::Scalar;
use terrace_host::{Array, Signature};
use terrace_ir::prelude::*;

use crate::datum::Datum;
use crate::entry::{Options, enter};
use crate::evaluator::{Evaluator, Watcher};
use crate::memory::{Access, Sizes};
use crate::stop::{Outcome, Stop};

/// Something that happens in a run.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// An operation begins.
    Begin(Operation),
    /// The latest operation in progress ends.
    End(Operation),
    /// A block begins, with these integers as its first arguments. The body of a `linalg` operation
    /// has the counters of its loops instead.
    Enter(Block, &'a [i64]),
    /// The latest operation in progress reads or writes a number.
    Access(Access),
    /// An elementwise operation computed one lane. These are the bits of its operands and its results.
    Lane(Operation, &'a [u128]),
}

/// Runs `function`, and tells `observe` of each event. An operation that has many accesses or lanes
/// takes a step for each, so that a limit on steps is one on events too.
pub fn trace(
    ir: &Ir,
    function: FuncOp,
    signature: &Signature,
    inputs: &[Array],
    options: Options,
    observe: &mut dyn FnMut(Event),
) -> Result<(), Stop> {
    let (tracer, mut print) = (RefCell::new(Tracer { observe }), |_: &str| {});
    let mut e = Evaluator::new(ir, options, &mut print);
    e.watcher = Some(&tracer);
    enter(&mut e, function, signature, inputs, Options { masks_undefined: true, ..options }).map(drop)
}

struct Tracer<'a> {
    observe: &'a mut dyn FnMut(Event),
}

impl Tracer<'_> {
    fn report_accesses(&mut self, e: &Evaluator, is_due: fn(&Access) -> bool) {
        let mut accesses = e.memory.ledger.accesses.borrow_mut();
        accesses.extract_if(.., |access| is_due(access)).for_each(|access| (self.observe)(Event::Access(access)));
    }

    fn report_lanes(&mut self, e: &Evaluator, op: Operation, results: &[Datum]) {
        let data = || op.operands(e.ir).iter().filter_map(|&operand| e.find(operand)).chain(results);
        for lane in 0..results.first().map_or(0, |result| result.numbers().len()) {
            let number = |datum: &Datum| datum.numbers().get(lane).or(datum.numbers().first())?.ok();
            if let Some(bits) = data().map(number).collect::<Option<SmallVec<[u128; 4]>>>() {
                (self.observe)(Event::Lane(op, &bits));
            }
        }
    }
}

impl Watcher for Tracer<'_> {
    fn before(&mut self, e: &Evaluator, op: Operation) -> Outcome<()> {
        e.memory.ledger.notes_accesses.set(true);
        (self.observe)(Event::Begin(op));
        Ok(())
    }

    fn after(&mut self, e: &Evaluator, op: Operation, results: &[Datum]) {
        let accesses = e.memory.ledger.accesses.borrow().len();
        // The next operation finds out if this was too much.
        _ = e.spend(results.first().map_or(0, |result| result.numbers().len()).max(accesses).saturating_sub(1) as u64);
        self.report_accesses(e, |_| true);
        if op.interface::<Scalar>(e.ir).is_some() {
            self.report_lanes(e, op, results);
        }
        (self.observe)(Event::End(op));
    }

    fn enter(&mut self, e: &Evaluator, block: Block) {
        let ir = e.ir;
        let is_integer = |value: &&Value| value.ty(ir) == Type::INDEX || value.ty(ir).is_integer(ir);
        let counters: Sizes = match block.parent_op(ir).and_then(|op| LinalgOp::of(ir, op)) {
            Some(_) => e.iteration.clone(),
            None => block.arguments(ir).iter().take_while(is_integer).map_while(|&value| e.index(value).ok()).collect(),
        };
        // Between two iterations, `linalg` has written for the last and read for the next.
        self.report_accesses(e, |access| access.is_write);
        (self.observe)(Event::Enter(block, &counters));
        self.report_accesses(e, |_| true);
    }
}
