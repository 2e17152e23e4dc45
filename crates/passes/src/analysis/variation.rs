//! Which counters each value in a loop changes with, and how accesses move along with them.

use terrace_dialects::scf::ForOp;
use terrace_ir::prelude::*;

use super::{Access, Polynomial};

/// What one more on a counter does to an address.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stride {
    Fixed,
    /// It is that of the next element.
    Forward,
    /// It is that of the element before.
    Backward,
    Scattered,
}

/// For each value, a bit for each of some counters. A load changes only with its indices, so the caller must see to stores.
pub struct Variation {
    counters: Values,
    bits: HashMap<Value, u32>,
}

impl Variation {
    /// The counters are those of `loops`, the first of which holds the others.
    pub fn of(ir: &Ir, loops: &[ForOp]) -> Self {
        let counters: Values = loops.iter().map(|repeated| repeated.induction_variable(ir)).collect();
        let bits = counters.iter().zip(0..).map(|(&counter, position)| (counter, 1 << position)).collect();
        let mut variation = Self { counters, bits };
        for op in loops[0].preorder(ir) {
            let inherited = variation.of_all(op.operands(ir));
            let bits = if op.regions(ir).is_empty() { inherited } else { u32::MAX };
            if let Some(inner) = op.cast::<ForOp>(ir) {
                let bounds = variation.of_all(&[inner.lower_bound(ir), inner.upper_bound(ir), inner.step(ir)]);
                variation.bits.entry(inner.induction_variable(ir)).or_insert(bounds);
            }
            let arguments = op.regions(ir).iter().flat_map(|region| region.arguments(ir)).copied();
            arguments
                .chain(op.results(ir))
                .filter(|_| bits != 0)
                .for_each(|value| _ = variation.bits.entry(value).or_insert(bits));
        }
        variation
    }

    /// The bits of all that any of the values change with.
    pub fn of_all(&self, values: &[Value]) -> u32 {
        values.iter().filter_map(|value| self.bits.get(value)).fold(0, |all, bits| all | bits)
    }

    /// Whether any of the values changes with the counter at `position`.
    pub fn changes(&self, values: &[Value], position: usize) -> bool {
        self.of_all(values) >> position & 1 == 1
    }

    /// What one more on that counter adds to an integer, if that is a constant.
    pub fn slope(&self, ir: &Ir, value: Value, position: usize) -> Option<i64> {
        match value {
            _ if value == self.counters[position] => Some(1),
            _ if !self.changes(&[value], position) => Some(0),
            _ => {
                let (start, slope) = Polynomial::of(ir, value).split(self.counters[position]);
                slope.as_constant().filter(|_| !start.factors().any(|factor| self.changes(&[factor], position)))
            }
        }
    }

    /// Whether an access takes every other element of a row.
    pub fn alternates(&self, ir: &Ir, access: &Access, position: usize) -> bool {
        self.elements(ir, access, position) == Some(2) && self.stays_in_row(access, position)
    }

    /// How an access moves with that counter.
    pub fn stride(&self, ir: &Ir, access: &Access, position: usize) -> Stride {
        if !self.changes(&access.indices, position) && !self.changes(&[access.memref], position) {
            return Stride::Fixed;
        }
        match self.elements(ir, access, position) {
            Some(1) => Stride::Forward,
            Some(-1) if self.stays_in_row(access, position) => Stride::Backward,
            _ => Stride::Scattered,
        }
    }

    fn stays_in_row(&self, access: &Access, position: usize) -> bool {
        access.indices.split_last().is_some_and(|(_, others)| !self.changes(others, position))
    }

    fn elements(&self, ir: &Ir, access: &Access, position: usize) -> Option<i64> {
        let (strides, _) = access.memref.ty(ir).strides_and_offset(ir)?;
        (strides.last() == Some(&1) && !self.changes(&[access.memref], position)).then_some(())?;
        access.indices.iter().zip(strides).try_fold(0_i64, |sum, (&index, stride)| {
            let slope = self.slope(ir, index, position).filter(|&slope| slope == 0 || stride != DYNAMIC)?;
            sum.checked_add(slope.checked_mul(stride)?)
        })
    }
}
