//! Nests that are shaped like a matrix product, whatever their arithmetic and their indices.
//!
//! ```text
//! for row, column, k:  c[row, column] = f(c[row, column], a(row, k), b(k, column))
//! ```
//!
//! There may be several `k` loops, and other loops around. What matters is that no input changes with both
//! the row and the column, so that each one that is fetched serves many elements of the result.

use terrace_dialects::machine::has_vector_instruction;
use terrace_ir::prelude::*;

use super::{Access, Aliases, Band, Stride, lanes_of, typical_trips};

/// With fewer rows or terms, what is fetched is not used often enough.
const MIN_ROWS: u64 = 4;
const MIN_TERMS: u64 = 4;
/// Rows are taken from the innermost loop that has this many, or else from the longest.
const AMPLE_ROWS: u64 = 16;
/// A longer `f` would leave no registers for sums.
const MAX_OPERATIONS: usize = 8;

/// Such a nest. Loops are named by their positions in the band.
pub struct Contraction {
    pub band: Band,
    pub row: usize,
    /// It runs along consecutive elements of the result. One of its bounds may go up with the row, as in a triangle.
    pub column: usize,
    pub sums: Vec<usize>,
    pub load: Access,
    pub store: Access,
    /// The operations of `f`, in order.
    pub core: Vec<Operation>,
    /// The operands of `f` that change with the column, and the others.
    pub column_inputs: Values,
    pub row_inputs: Values,
    /// How many elements of the result fill a vector.
    pub lanes: usize,
}

impl Contraction {
    /// The contraction that a band is, or else the band.
    pub fn of(ir: &Ir, aliases: &Aliases, band: Band) -> Result<Self, Box<Band>> {
        let Some((row, column, load, store)) = axes(ir, aliases, &band) else { return Err(band.into()) };
        let is_core = |op: &Operation| {
            let operands = op.operands(ir);
            band.variation.changes(operands, row) && band.variation.changes(operands, column)
        };
        let mut core = band.operations(ir);
        core.retain(|op| is_core(op) && ![load.op, store.op].contains(op));
        let lanes = lanes_of(load.value(ir).ty(ir));
        let is_own = |value: &Value| value.defining_op(ir).is_some_and(|op| op == load.op || core.contains(&op));
        let fits = |value: Value| lanes_of(value.ty(ir)) == lanes || value.ty(ir) == Type::I1 && is_own(&value);
        let is_wide = |op: &Operation| {
            has_vector_instruction(ir, *op) && op.operands(ir).iter().copied().chain(op.results(ir)).all(fits)
        };
        let is_sound = core.len() <= MAX_OPERATIONS && core.iter().all(is_wide) && is_own(&store.value(ir));
        let Some(lanes) = lanes.filter(|_| is_sound) else { return Err(band.into()) };
        let (mut column_inputs, mut row_inputs) = (Values::new(), Values::new());
        for &input in core.iter().flat_map(|op| op.operands(ir)).filter(|value| !is_own(value)) {
            let inputs = if band.variation.changes(&[input], column) { &mut column_inputs } else { &mut row_inputs };
            inputs.extend((!inputs.contains(&input)).then_some(input));
        }
        if column_inputs.is_empty() || !band.variation.changes(&row_inputs, row) {
            return Err(band.into());
        }
        Ok(Self { sums: band.sums(), band, row, column, load, store, core, column_inputs, row_inputs, lanes })
    }

    /// Whether the columns of a row depend on the row.
    pub fn is_triangular(&self, ir: &Ir) -> bool {
        self.band.bound_bits(ir, self.column) != 0
    }

    /// The order of loops in which it is tiled: the others, the row, the column and the sums.
    pub fn order(&self) -> Vec<usize> {
        let inner = [&[self.row, self.column], &self.sums[..]].concat();
        (0..self.band.loops.len()).filter(|position| !inner.contains(position)).chain(inner.iter().copied()).collect()
    }
}

/// The row and the column, and the load and the store of the result.
fn axes(ir: &Ir, aliases: &Aliases, band: &Band) -> Option<(usize, usize, Access, Access)> {
    let (store, sums, variation) = (band.store()?, band.sums(), &band.variation);
    let trips = |position: usize| typical_trips(ir, band.loops[position]);
    let terms = sums.iter().fold(1_u64, |terms, &position| terms.saturating_mul(trips(position)));
    (band.loops.len() >= sums.len() + 2 && terms >= MIN_TERMS && band.is_flat(ir)).then_some(())?;
    let (results, inputs): (Vec<_>, Vec<_>) =
        band.accesses.iter().partition(|access| access.may_conflict(ir, aliases, store));
    let [load, _] = results[..] else { return None };
    (load.stored.is_none() && load.is_same_element(ir, store)).then_some(())?;

    let others = || (0..band.loops.len()).filter(|position| !sums.contains(position));
    let column = others().find(|&position| variation.stride(ir, store, position) == Stride::Forward)?;
    let is_row = |&position: &usize| {
        let is_mixed = |input: &&Access| [position, column].iter().all(|&own| variation.changes(&input.indices, own));
        position != column && trips(position) >= MIN_ROWS && !inputs.iter().any(is_mixed)
    };
    let row = others().filter(is_row).max_by_key(|&position| trips(position).min(AMPLE_ROWS))?;

    let bounds = [band.loops[column].lower_bound(ir), band.loops[column].upper_bound(ir)];
    let slopes = bounds.map(|bound| variation.slope(ir, bound, row));
    let is_regular = |position: usize| match band.bound_bits(ir, position) {
        0 => true,
        bits => {
            position == column
                && bits == 1 << row
                && others().count() == 2
                && matches!(slopes, [Some(0), Some(1)] | [Some(1), Some(0)])
        }
    };
    let is_separate = |&index: &Value| !variation.changes(&[index], row) || !variation.changes(&[index], column);
    let is_sound = (0..band.loops.len()).all(is_regular)
        && store.indices.iter().all(is_separate)
        && trips(column) >= lanes_of(load.value(ir).ty(ir))? as u64
        && others().all(|position| band.is_free(ir, aliases, position));
    is_sound.then(|| (row, column, load.clone(), store.clone()))
}
