//! A structured operation taken apart, so that a transform can change its operands and loops and
//! then put it together again as a `linalg.generic`.

use terrace_dialects::linalg::{IteratorType, LinalgBuilder, LinalgOp, element_type, shape};
use terrace_ir::prelude::*;

/// The parts of a structured operation.
#[derive(Clone)]
pub struct Nest {
    /// The operation whose body is used.
    pub op: LinalgOp,
    pub inputs: Vec<Operand>,
    pub outputs: Vec<Operand>,
    pub iterators: Vec<IteratorType>,
}

/// One operand, and how the body sees it.
#[derive(Clone)]
pub struct Operand {
    pub value: Value,
    pub map: AffineMap,
    /// What stands for its element in the old body, if anything does.
    pub argument: Option<Value>,
}

impl Nest {
    pub fn of(ir: &Ir, op: impl Into<Operation>) -> Option<Self> {
        let op = LinalgOp::of(ir, op)?;
        let parts = op.operands(ir).iter().zip(op.indexing_maps(ir)).zip(op.body(ir).arguments(ir));
        let mut inputs: Vec<_> =
            parts.map(|((&value, map), &argument)| Operand { value, map, argument: Some(argument) }).collect();
        let outputs = inputs.split_off(op.inputs(ir).len());
        Some(Self { op, inputs, outputs, iterators: op.iterator_types(ir) })
    }

    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.inputs.iter().chain(&self.outputs)
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        self.inputs.iter_mut().chain(&mut self.outputs)
    }

    pub fn is_parallel(&self) -> bool {
        !self.iterators.contains(&IteratorType::Reduction)
    }

    /// Whether the operands tell how long every loop is, and do not contradict each other.
    pub fn is_valid(&self, ir: &Ir) -> bool {
        let (maps, shapes): (Vec<_>, Vec<_>) =
            self.operands().map(|operand| (operand.map.clone(), operand.shape(ir))).unzip();
        let is_container = |operand: &Operand| element_type(ir, operand.value) != operand.value.ty(ir);
        self.operands().any(is_container) && self.op.admits(ir, &maps, &shapes)
    }

    /// Makes the new operation, which takes the body away from the old one. The body must yield a
    /// value for each of the outputs.
    pub fn build(&self, b: &mut Builder) -> LinalgOp {
        let (body, location) = (self.op.body(b), b.location);
        let count = body.arguments(b).len();
        for operand in self.operands() {
            let ty = element_type(b, operand.value);
            let new = b.add_argument(body, ty, location);
            operand.argument.into_iter().for_each(|old| b.replace_uses(old, new));
        }
        b.retain_arguments(body, |position| position >= count);
        let (values, maps): (Values, Vec<_>) =
            self.operands().map(|operand| (operand.value, operand.map.clone())).unzip();
        let (inputs, outputs) = values.split_at(self.inputs.len());
        b.generic_from(inputs, outputs, &maps, &self.iterators, self.op)
    }

    /// Like [`Nest::build`], with the attributes that do not affect the meaning kept too.
    pub fn rebuild(&self, b: &mut Builder) -> LinalgOp {
        let new = self.build(b);
        b.copy_discardable_attributes(self.op, new);
        for name in ["doc", "library_call"] {
            self.op.attribute(b, name).into_iter().for_each(|value| b.set_attribute(new, name, value));
        }
        new
    }

    /// Replaces the old operation, whose results must still match the outputs.
    pub fn replace(&self, b: &mut Builder) -> Option<()> {
        let results = self.rebuild(b).results(b).to_values();
        b.replace(self.op, &results);
        Some(())
    }

    /// Makes the body yield these.
    pub fn set_yielded(&self, ir: &mut Ir, values: &[Value]) {
        let terminator = self.op.body(ir).last(ir).expect("the verifier checks for a terminator");
        ir.set_operands(terminator, values);
    }
}

impl Operand {
    pub fn shape<'c>(&self, ir: &Ir<'c>) -> &'c [i64] {
        shape(ir, self.value)
    }

    /// Whether the body uses its elements.
    pub fn is_read(&self, ir: &Ir) -> bool {
        self.argument.is_some_and(|argument| !argument.is_unused(ir))
    }

    /// Its map in terms of other loops, whose static sizes are `ranges`. When `i + j` becomes a plain
    /// `i`, its dimension comes to say how long that loop is, so it must be known to have that size.
    pub fn map_over(&self, ir: &Ir, loops: &AffineMap, ranges: &[i64]) -> Option<AffineMap> {
        let map = self.map.compose(loops);
        let keeps_range = |((old, new), &size): ((&AffineExpr, &AffineExpr), &i64)| {
            old.as_dim().is_some() || new.as_dim().is_none_or(|position| size != DYNAMIC && size == ranges[position])
        };
        self.map.results.iter().zip(&map.results).zip(self.shape(ir)).all(keeps_range).then_some(map)
    }
}
