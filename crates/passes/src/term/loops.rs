//! Loops over terms: `linalg.generic` where the iterations have a structure, and `scf` where they have none.

use terrace_dialects::linalg::{IteratorType, LinalgBuilder};
use terrace_dialects::scf::ScfBuilder;
use terrace_dialects::shaped::ShapeBuilder;
use terrace_ir::prelude::*;

use super::{Term, values};

/// A tensor, and its subscripts in terms of the loops of a `linalg.generic`.
pub type Access<'a> = (Term<'a>, Vec<AffineExpr>);

/// The subscripts that are just these loops.
pub fn loop_subscripts(loops: impl IntoIterator<Item = usize>) -> Vec<AffineExpr> {
    loops.into_iter().map(AffineExpr::dim).collect()
}

/// A `linalg.generic` of `count` loops, of which those that the outputs leave out are reductions.
/// `body` is given an element of each input and of each output, and gives the new ones of the outputs.
pub fn structured<'a>(
    count: usize,
    inputs: &[Access<'a>],
    outputs: &[Access<'a>],
    body: impl FnOnce(&[Term<'a>], &[Term<'a>]) -> Vec<Term<'a>>,
) -> Vec<Term<'a>> {
    // A loop that never runs would still have its subscripts verified.
    if outputs.iter().all(|(output, _)| output.with_builder(|b| output.value.ty(b).shape(b).contains(&0))) {
        return outputs.iter().map(|&(output, _)| output).collect();
    }
    let (first, op) = (outputs[0].0, start_generic(count, inputs, outputs));
    first.fill(op, 0, |elements| body(&elements[..inputs.len()], &elements[inputs.len()..]));
    first.results(|_| op)
}

fn start_generic(count: usize, inputs: &[Access], outputs: &[Access]) -> Operation {
    let map = |(_, subscripts): &Access| AffineMap::new(count, 0, subscripts.iter().cloned());
    let maps: Vec<_> = inputs.iter().chain(outputs).map(map).collect();
    let kind = |position| match maps[inputs.len()].result_position(position) {
        Some(_) => IteratorType::Parallel,
        None => IteratorType::Reduction,
    };
    let kinds: Vec<_> = (0..count).map(kind).collect();
    let [ins, outs] = [inputs, outputs].map(|list| list.iter().map(|(tensor, _)| tensor.value).collect::<Values>());
    outputs[0].0.with_builder(|b| *b.generic(&ins, &outs, &maps, &kinds, |_, _| Values::new()))
}

/// From the counters of some loops and the values that they carry to the next such values.
type Iteration<'f, 'a> = &'f dyn Fn(&[Term<'a>], &[Term<'a>]) -> Vec<Term<'a>>;

/// A loop for each size, in row-major order.
pub fn each_index<'a>(sizes: &[Term<'a>], initial: &[Term<'a>], body: Iteration<'_, 'a>) -> Vec<Term<'a>> {
    let Some((outer, inner)) = sizes.split_first() else { return body(&[], initial) };
    outer.times(initial, |counter, carried| {
        each_index(inner, carried, &|counters, carried| body(&[&[counter], counters].concat(), carried))
    })
}

impl<'a> Term<'a> {
    /// It with one loop for each dimension.
    pub fn in_order(self) -> Access<'a> {
        (self, loop_subscripts(0..self.rank()))
    }

    /// A tensor whose elements `body` computes from those of the inputs.
    pub fn compute(
        self,
        sizes: &[Self],
        element: Type,
        inputs: &[Access<'a>],
        body: impl FnOnce(&[Self]) -> Self,
    ) -> Self {
        let output = self.empty(sizes, element).in_order();
        structured(sizes.len(), inputs, &[output], |elements, _| vec![body(elements)])[0]
    }

    /// A tensor whose elements `body` computes from their indices.
    pub fn tabulate(self, sizes: &[Self], element: Type, body: impl FnOnce(&[Self]) -> Self) -> Self {
        self.compute(sizes, element, &[], |_| body(&self.counters(sizes.len())))
    }

    /// A tensor of its shape, with `body` applied to each element.
    pub fn each(self, element: Type, body: impl FnOnce(Self) -> Self) -> Self {
        self.compute(&self.sizes(), element, &[self.in_order()], |elements| body(elements[0]))
    }

    /// The counter of one loop of the `linalg.generic` that is being built.
    pub fn counter(self, position: usize) -> Self {
        self.derive(|b| b.loop_index(position))
    }

    /// The counters of its first loops.
    pub fn counters(self, count: usize) -> Vec<Self> {
        (0..count).map(|position| self.counter(position)).collect()
    }

    /// Runs `body` this many times. It is given the counter and the carried values.
    pub fn times(self, initial: &[Self], body: impl FnOnce(Self, &[Self]) -> Vec<Self>) -> Vec<Self> {
        match self.known() {
            Some(1) => body(self.index(0), initial),
            _ => self.index(0).up_to(self, initial, body),
        }
    }

    /// The same with a counter that starts here.
    pub fn up_to(self, end: Self, initial: &[Self], body: impl FnOnce(Self, &[Self]) -> Vec<Self>) -> Vec<Self> {
        let step = self.index(1).value;
        let op =
            self.with_builder(|b| *b.for_loop(self.value, end.value, step, &values(initial), |_, _, _| Values::new()));
        self.fill(op, 0, |arguments| cast_like(body(arguments[0], &arguments[1..]), initial));
        self.results(|_| op)
    }

    /// What `changed` gives if this condition holds, which is only computed then, and `unchanged` otherwise.
    pub fn then(self, unchanged: &[Self], changed: impl FnOnce() -> Vec<Self>) -> Vec<Self> {
        let op = self.with_builder(|b| *b.if_else(self.value, |_| values(unchanged), |_| values(unchanged)));
        self.fill(op, 0, |_| cast_like(changed(), unchanged));
        self.results(|_| op)
    }

    /// Builds the body of a region of `op`, which has only a terminator, and gives that its operands.
    pub fn fill(self, op: Operation, region: usize, body: impl FnOnce(&[Self]) -> Vec<Self>) {
        let (end, arguments, outside) = self.enter(op, region);
        let yielded = values(&body(&arguments));
        self.with_builder(|b| {
            b.set_operands(end, &yielded);
            b.point = outside;
        });
    }

    fn enter(self, op: Operation, region: usize) -> (Operation, Vec<Self>, InsertionPoint) {
        self.with_builder(|b| {
            let block = op.regions(b)[region].entry(b).expect("the region has just been built");
            let end = block.last(b).expect("it has a terminator");
            let arguments = block.arguments(b).iter().map(|&value| self.term(value)).collect();
            (end, arguments, std::mem::replace(&mut b.point, InsertionPoint::before(end)))
        })
    }
}

/// A tensor that is made anew may know more or fewer of its sizes than the one that it follows.
fn cast_like<'a>(new: Vec<Term<'a>>, old: &[Term<'a>]) -> Vec<Term<'a>> {
    new.into_iter().zip(old).map(|(new, old)| new.derive(|b| b.cast_to(new.value, old.value.ty(b)))).collect()
}
