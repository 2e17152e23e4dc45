//! A map together with its operands, and the canonical form of the pair.
//!
//! ```mlir
//! %0 = affine.apply affine_map<(d0) -> (d0 * 4)>(%i)
//! %1 = affine.load %buffer[%0 + %i, %c1] : memref<?x?xf32>
//! ```
//!
//! Here the subscripts of the load become `[%i * 5, 1]`.

use terrace_ir::affine::Operator;
use terrace_ir::prelude::*;

use super::validity::precedes;
use super::{ApplyOp, is_valid_dimension, is_valid_symbol};

/// How many terms composition may give one result. A chain of applications can double them at each link.
const MAX_TERMS: usize = 128;

/// How many applications are composed at one go.
const MAX_STEPS: usize = 256;

/// A map, and the values of its dimensions and then of its symbols.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct AppliedMap {
    /// The map.
    pub map: AffineMap,
    /// One value for each of its inputs.
    pub operands: Values,
}

impl AppliedMap {
    /// A copy of `map` and `operands`.
    pub fn new(map: &AffineMap, operands: &[Value]) -> Self {
        Self { map: map.clone(), operands: operands.into() }
    }

    /// The same results for `user`, simplified, with the map of each `affine.apply` in place of its value.
    pub fn composed(&self, ir: &Ir, user: Operation) -> Self {
        let mut composed = self.clone();
        for _ in 0..MAX_STEPS {
            let mut used = composed.map.used_inputs().into_iter().enumerate().filter(|&(_, is_used)| is_used);
            let Some(next) = used.find_map(|(position, _)| {
                composed.with_definition(ir, position).or_else(|| composed.with_digits_joined(ir, position))
            }) else {
                break;
            };
            composed = next;
        }
        let Self { map, operands } = composed.canonical(ir, user);
        Self { map: map.simplified(), operands }.canonical(ir, user)
    }

    /// The same results for `user`, with constants written into the map, no operand unused or
    /// repeated, and each operand a symbol if it can be one.
    pub fn canonical(&self, ir: &Ir, user: Operation) -> Self {
        let is_symbol = |value, was_symbol: bool| {
            is_valid_symbol(ir, value, user) || was_symbol && !is_valid_dimension(ir, value, user)
        };
        let regrouped = self.regrouped(ir, is_symbol);
        // A factor or a divisor has to stay a symbol, whatever it is.
        match regrouped.map.results.iter().all(is_writable) {
            true => regrouped,
            false => self.regrouped(ir, |value, was_symbol| was_symbol || is_valid_symbol(ir, value, user)),
        }
    }

    /// Adds the operands of `other` to these, and gives its results in terms of them all.
    pub fn import(&mut self, other: &Self) -> Vec<AffineExpr> {
        let (dims, symbols) = other.operands.split_at(other.map.dims);
        let results = other.map.shift_dims(0, self.map.dims).shift_symbols(0, self.map.symbols).results;
        self.operands.insert_from_slice(self.map.dims, dims);
        self.operands.extend_from_slice(symbols);
        self.map.dims += dims.len();
        self.map.symbols += symbols.len();
        results
    }

    /// The dimension or the symbol that stands for the operand at `position`.
    pub(super) fn input(&self, position: usize) -> AffineExpr {
        position.checked_sub(self.map.dims).map_or(AffineExpr::dim(position), AffineExpr::symbol)
    }

    /// Puts the `affine.apply` that defines the operand at `position` in its place, if there is one.
    fn with_definition(&self, ir: &Ir, position: usize) -> Option<Self> {
        let apply = self.operands[position].defined_by::<ApplyOp>(ir).filter(|&op| is_founded(ir, *op))?;
        let old = self.input(position);
        let mut all = self.clone();
        let new = all.import(&Self::new(apply.map(ir), apply.inputs(ir)).canonical(ir, *apply)).pop()?;
        all.map = all.map.replace(&old, &new, all.map.dims, all.map.symbols);
        let fits = |(new, old): (&AffineExpr, &AffineExpr)| {
            new.term_count() <= old.term_count().max(MAX_TERMS) && is_writable(new)
        };
        all.map.results.iter().zip(&self.map.results).all(fits).then_some(all)
    }

    /// Sorts the operands that are used into dimensions and symbols. Those that change sides come last.
    fn regrouped(&self, ir: &Ir, is_symbol: impl Fn(Value, bool) -> bool) -> Self {
        let used = self.map.used_inputs();
        let mut places = Vec::new();
        for (position, &value) in self.operands.iter().enumerate().filter(|&(position, _)| used[position]) {
            let was_symbol = position >= self.map.dims;
            places.push((is_symbol(value, was_symbol) != was_symbol, position));
        }
        sort_by(&mut places, Ord::cmp);
        let (mut dims, mut symbols) = (Values::new(), Values::new());
        let mut inputs = vec![AffineExpr::Constant(0); self.operands.len()];
        for (changes_sides, position) in places {
            let value = self.operands[position];
            inputs[position] = match value.constant_integer(ir) {
                Some(constant) => constant.into(),
                None if changes_sides == (position < self.map.dims) => AffineExpr::symbol(place(&mut symbols, value)),
                None => AffineExpr::dim(place(&mut dims, value)),
            };
        }
        let map = self.map.substitute(&inputs, dims.len(), symbols.len());
        Self { map, operands: dims.into_iter().chain(symbols).collect() }
    }
}

/// The position of `value` among `values`, to which it is added if it is new.
fn place(values: &mut Values, value: Value) -> usize {
    values.iter().position(|&other| other == value).unwrap_or_else(|| {
        values.push(value);
        values.len() - 1
    })
}

/// Whether the operands of `op` that come from operations like it are computed before it. In a
/// graph region or an unreachable block they could form a ring, and composition would never end.
pub(crate) fn is_founded(ir: &Ir, op: Operation) -> bool {
    let mut sources = op.operands(ir).iter().filter_map(|operand| operand.defining_op(ir));
    sources.all(|source| source.name(ir) != op.name(ir) || precedes(ir, source, op))
}

/// Whether the text of `expr` can be read back: no divisor holds a dimension, nor do both factors of a product.
fn is_writable(expr: &AffineExpr) -> bool {
    !expr.any(&mut |part| match part.as_binary() {
        None | Some((Operator::Add, ..)) => false,
        Some((operator, lhs, rhs)) => !(rhs.is_symbolic() || operator == Operator::Mul && lhs.is_symbolic()),
    })
}
