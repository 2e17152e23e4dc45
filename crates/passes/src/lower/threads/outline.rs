//! Moves one loop into a function. The values that it takes from around it go through the scheduler's record.

use terrace_dialects::arith::IntegerPredicate::{Ne, Sgt, Ugt};
use terrace_dialects::arith::{AddIOp, ArithBuilder, CmpIOp, ExtSIOp, MulIOp, SubIOp, TruncIOp};
use terrace_dialects::func::FuncBuilder;
use terrace_dialects::machine::{AddressOp, Class, MemoryBuilder, ThreadOp, keep_serial};
use terrace_dialects::scf::{ForOp, ScfBuilder};
use terrace_ir::Mapping;
use terrace_ir::prelude::*;

use super::scheduler::{self, CAPTURES, SHARE};

/// The bytes that a captured value takes.
const SLOT: u64 = 16;
/// How many operations deep a captured integer is computed afresh.
const MAX_DEPTH: usize = 12;

/// The loops that have been moved so far.
pub struct Outliner {
    module: Operation,
    address: Type,
    names: Vec<String>,
    most_captures: usize,
}

impl Outliner {
    pub fn new(module: Operation, address: Type) -> Self {
        Self { module, address, names: Vec::new(), most_captures: 0 }
    }

    /// Replaces a loop by a call, unless it works on values that are not machine form.
    pub fn outline(&mut self, ir: &mut Ir, repeated: ForOp, count: Value) {
        let (body, mut inputs) = (repeated.body(ir), Inputs::default());
        let inside: Vec<_> = repeated.preorder(ir).skip(1).collect();
        let used = inside.iter().filter(|op| !op.is::<ThreadOp>(ir)).flat_map(|op| op.operands(ir)).copied();
        for value in used.chain([repeated.lower_bound(ir), repeated.step(ir)]) {
            if !value.is_defined_inside(ir, repeated) {
                inputs.add(ir, value, MAX_DEPTH);
            }
        }
        let is_machine = |value: &Value| Class::of(ir, *repeated, value.ty(ir)).is_ok();
        if !inputs.captured.iter().chain(&[count, repeated.lower_bound(ir)]).all(is_machine) {
            return;
        }
        let inner = inside.iter().filter(|op| op.is::<ThreadOp>(ir)).filter_map(|mark| mark.parent_block(ir));
        let inner: Vec<_> = inner.filter(|&block| block != body).collect();
        inner.into_iter().for_each(|block| keep_serial(ir, block));

        let (b, name) = (&mut Builder::rewriting(ir, repeated), format!("terrace loop {}", self.names.len()));
        let end = self.end(b);
        let function = b.at(end).function(&name, &[Type::I64; 3], &[], |b, arguments| {
            let mapping = inputs.read(b, self.address);
            run_range(b, repeated, mapping, [arguments[0], arguments[1]], arguments[2]);
            Values::new()
        });
        b.set_attribute(function, "sym_visibility", "private");

        inputs.write(b, self.address);
        let (iterations, number) = (iterations(b, repeated), b.integer(Type::I32, self.names.len() as i64));
        let [zero, one] = [0, 1].map(|value| b.integer(Type::I64, value));
        let (has_threads, has_work) = (b.cmpi(Sgt, count, one), b.cmpi(Ugt, iterations, one));
        let is_shared = b.andi(has_threads, has_work);
        b.if_else(
            is_shared,
            |b| b.call(SHARE, &[number, iterations, count], &[]),
            |b| b.call(&name, &[zero, iterations, zero], &[]),
        );
        b.erase(repeated);
        self.most_captures = self.most_captures.max(inputs.captured.len());
        self.names.push(name);
    }

    /// Adds the scheduler, if any loop needs it.
    pub fn finish(self, ir: &mut Ir) -> Result {
        if self.names.is_empty() {
            return Ok(());
        }
        let end = self.end(ir);
        let b = &mut Builder::new(ir, end, Location::UNKNOWN);
        scheduler::define(b, self.address, &self.names, SLOT * self.most_captures as u64);
        let mut symbols = HashMap::default();
        let twice = self.module.children(ir).find_map(|op| symbols.insert(op.symbol_name(ir)?, op));
        twice.map_or(Ok(()), |op| Err(op.error(ir, "has a name that the scheduler of threads needs")))
    }

    fn end(&self, ir: &Ir) -> InsertionPoint {
        InsertionPoint::at_end(self.module.regions(ir)[0].entry(ir).expect("a module has a block"))
    }
}

/// How a function gets the values that its loop took from outside.
#[derive(Default)]
struct Inputs {
    seen: HashSet<Value>,
    /// Those that are passed in the record.
    captured: Vec<Value>,
    /// The operations that give the others, in order. They are constants, and the sums and products
    /// that `reduce-strength` must see to tell that two addresses are neighbours.
    repeated: Vec<Operation>,
}

impl Inputs {
    fn add(&mut self, ir: &Ir, value: Value, depth: usize) {
        if !self.seen.insert(value) {
            return;
        }
        let is_term = |op: Operation| {
            let is_cast = op.is::<TruncIOp>(ir) || op.is::<ExtSIOp>(ir);
            (is_cast || op.is::<AddIOp>(ir) || op.is::<SubIOp>(ir) || op.is::<MulIOp>(ir))
                && !value.ty(ir).is_vector(ir)
        };
        let is_cheap =
            |&op: &Operation| value.constant(ir).is_some() || op.is::<AddressOp>(ir) || depth > 0 && is_term(op);
        let Some(op) = value.defining_op(ir).filter(is_cheap) else { return self.captured.push(value) };
        op.operands(ir).iter().for_each(|&operand| self.add(ir, operand, depth - 1));
        self.repeated.push(op);
    }

    fn slots(&self) -> impl Iterator<Item = (Value, u64)> {
        self.captured.iter().copied().zip((CAPTURES..).step_by(SLOT as usize))
    }

    fn write(&self, b: &mut Builder, address: Type) {
        let record = scheduler::record(b, address);
        for (value, offset) in self.slots() {
            let stored = if value.ty(b) == Type::I1 { b.resize(value, Type::I32, false) } else { value };
            b.store_at(stored, record, offset);
        }
    }

    fn read(&self, b: &mut Builder, address: Type) -> Mapping {
        let (record, mut mapping) = (scheduler::record(b, address), Mapping::default());
        for (value, offset) in self.slots() {
            let ty = value.ty(b);
            let mut loaded = b.load_at(record, offset, if ty == Type::I1 { Type::I32 } else { ty });
            if ty == Type::I1 {
                let zero = b.integer(Type::I32, 0);
                loaded = b.cmpi(Ne, loaded, zero);
            }
            mapping.insert(value, loaded);
        }
        self.repeated.iter().for_each(|&op| _ = b.copy(op, &mut mapping));
        mapping
    }
}

/// How many times a loop runs, as an `i64`.
fn iterations(b: &mut Builder, repeated: ForOp) -> Value {
    let (lower, upper, step) = (repeated.lower_bound(b), repeated.upper_bound(b), repeated.step(b));
    let ([zero, one], predicate) = ([0, 1].map(|value| b.integer(step.ty(b), value)), repeated.predicate(b));
    let (runs, span) = (CmpIOp::build(b, lower, upper).with("predicate", predicate).folded(), b.subi(upper, lower));
    let last = b.subi(span, one);
    let steps = b.divui(last, step);
    let count = b.addi(steps, one);
    let count = b.select(runs, count, zero);
    b.resize(count, Type::I64, false)
}

/// A copy of a loop that runs the iterations with the numbers `first..end` on `thread`.
fn run_range(b: &mut Builder, repeated: ForOp, mut mapping: Mapping, [first, end]: [Value; 2], thread: Value) {
    let (lower, step) = (mapping.value(repeated.lower_bound(b)), mapping.value(repeated.step(b)));
    let one = b.integer(Type::I64, 1);
    b.for_loop(first, end, one, &[], |b, number, _| {
        let number = b.resize(number, step.ty(b), false);
        let distance = b.muli(number, step);
        mapping.insert(repeated.induction_variable(b), b.addi(lower, distance));
        for op in repeated.body(b).body(b) {
            match op.is::<ThreadOp>(b) {
                true => mapping.insert(op.result(b), thread),
                false => _ = b.copy(op, &mut mapping),
            }
        }
        Values::new()
    });
}
