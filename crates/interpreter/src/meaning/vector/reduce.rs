//! Reductions, scans and products. Each starts from its accumulator and goes up through the lanes that are on.

use terrace_dialects::arith::AtomicKind;
use terrace_dialects::scalar::Scalar;
use terrace_dialects::vector::*;
use terrace_ir::{sign_extend, truncate};

use super::{is_on, masking, numbers, positions, shape};
use crate::meaning::prelude::*;

meanings! {
    ReductionOp => |e, op| {
        let (ir, ty, mut total) = (e.ir, op.dest(e.ir).ty(e.ir), op.acc(e.ir).map(|acc| e.get(acc).lane(0)));
        let (kind, combine) = (op.kind(ir).on(ir, ty), combiner_for(ir, op.kind(ir), op.dest(ir))?);
        for (lane, number) in numbers(e, op.vector(ir)).enumerate() {
            if is_on(e, mask_of(e, *op), lane)? {
                total = Some(total.map_or(number, |total| combine(total, number)));
            }
        }
        give(Datum::Scalar(total.unwrap_or(kind.identity(ir, ty).ok_or(Origin::Poison(*op)))))
    },
    MultiDimReductionOp => |e, op| {
        let (source, sizes) = (e.get(op.source(e.ir)), shape(e, op.source(e.ir)));
        let targets = positions_without(sizes, op.reduction_dims(e.ir));
        accumulate(e, *op, op.kind(e.ir), op.acc(e.ir), &mut targets.into_iter().zip(source.numbers().iter().copied()))
    },
    OuterProductOp => |e, op| {
        let (ir, multiply) = (e.ir, &combiner_for(e.ir, CombiningKind::Mul, op.rhs(e.ir))?);
        let row = |lhs| numbers(e, op.rhs(ir)).map(move |rhs| multiply(lhs, rhs));
        let products = numbers(e, op.lhs(ir)).flat_map(row);
        match op.acc(ir) {
            Some(acc) => accumulate(e, *op, op.kind(ir), acc, &mut products.enumerate()),
            None => give_numbers(e, *op, products),
        }
    },
    ContractionOp => contract,
    ScanOp => scan,
}

/// What combines two numbers of the scalar type `ty`.
pub fn combiner(ir: &Ir, kind: AtomicKind, ty: Type) -> Outcome<impl Fn(Number, Number) -> Number> {
    let combine =
        move |old: Number, new| if kind == AtomicKind::Assign { new } else { Ok(kind.combine(ir, ty, old?, new?)) };
    if Scalar::supports(ir, ty) { Ok(combine) } else { Err(Fault::unsupported_type(ir, ty)) }
}

/// The same for the elements of `value`.
fn combiner_for(ir: &Ir, kind: CombiningKind, value: Value) -> Outcome<impl Fn(Number, Number) -> Number> {
    let ty = value.ty(ir).element(ir);
    combiner(ir, kind.on(ir, ty), ty)
}

fn mask_of(e: &Evaluator, op: Operation) -> Option<Value> {
    masking(e, op).map(|outer| outer.mask(e.ir))
}

/// For each lane of a vector, its lane in the one that lacks some of its dimensions.
fn positions_without(sizes: &[i64], dropped: &[i64]) -> Vec<usize> {
    let kept: Sizes =
        sizes.iter().zip(0..).map(|(&size, dimension)| if dropped.contains(&dimension) { 1 } else { size }).collect();
    let mut strides = row_major(&kept);
    dropped.iter().for_each(|&dimension| strides[dimension as usize] = 0);
    positions(sizes, 0, &strides).collect()
}

/// Gives `acc` with each term combined into the lane that comes with it. A mask has a lane for each term.
fn accumulate(
    e: &Evaluator,
    op: Operation,
    kind: CombiningKind,
    acc: Value,
    terms: &mut dyn Iterator<Item = (usize, Number)>,
) -> Outcome<Data> {
    let (combine, mask, mut totals) = (combiner_for(e.ir, kind, acc)?, mask_of(e, op), e.get(acc).numbers().to_vec());
    for (lane, (target, term)) in terms.enumerate() {
        e.spend(1)?;
        if is_on(e, mask, lane)? {
            totals[target] = combine(totals[target], term);
        }
    }
    give_numbers(e, op, totals)
}

fn contract(e: &mut Evaluator, op: ContractionOp) -> Outcome<Data> {
    let (ir, maps) = (e.ir, op.indexing_maps(e.ir));
    let space: Sizes = op.iteration_space(ir).iter().map(|dimension| dimension.size).collect();
    let strides = |operand: usize| {
        let own = row_major(shape(e, op.operands(ir)[operand]));
        (0..space.len())
            .map(|dimension| maps[operand].result_position(dimension).map_or(0, |at| own[at]))
            .collect::<Sizes>()
    };
    let ([lhs, rhs, acc], [from, to]) =
        ([0, 1, 2].map(strides), [op.lhs(ir), op.acc(ir)].map(|value| value.ty(ir).element(ir)));
    let widen = |bits| match (from.float_kind(ir), to.float_kind(ir), from.width(ir).zip(to.width(ir))) {
        (Some(from), Some(to), _) => Some(to.encode(from.decode(bits))),
        (None, None, Some((from, to))) => Some(truncate(sign_extend(bits, from) as u128, to)),
        _ => None,
    };
    widen(0).ok_or_else(|| Fault::unsupported("a contraction that mixes integers and floats"))?;
    let factor = |value, lane: i64| e.get(value).lane(lane as usize).map(|bits| widen(bits).unwrap_or(bits));
    let multiply = combiner_for(ir, CombiningKind::Mul, op.acc(ir))?;
    let term = |point: Sizes| {
        let product = multiply(factor(op.lhs(ir), dot(&point, &lhs)), factor(op.rhs(ir), dot(&point, &rhs)));
        (dot(&point, &acc) as usize, product)
    };
    accumulate(e, *op, op.kind(ir), op.acc(ir), &mut points(&space).map(term))
}

/// As in MLIR's lowering, an inclusive scan ignores its initial value, and the second result is the last slice of the first.
fn scan(e: &mut Evaluator, op: ScanOp) -> Outcome<Data> {
    let (ir, source, sizes) = (e.ir, e.get(op.source(e.ir)).numbers(), shape(e, op.source(e.ir)));
    let (combine, along) = (combiner_for(ir, op.kind(ir), op.source(ir))?, op.reduction_dim(ir) as usize);
    let (stride, mut last) = (row_major(sizes)[along] as usize, e.get(op.initial_value(ir)).numbers().to_vec());
    let step = |(lane, row): (usize, usize)| {
        let is_first = lane / stride % sizes[along] as usize == 0;
        last[row] = match (is_first, op.inclusive(ir)) {
            (true, true) => source[lane],
            (true, false) => last[row],
            (false, inclusive) => combine(last[row], source[if inclusive { lane } else { lane - stride }]),
        };
        last[row]
    };
    let scanned = positions_without(sizes, &[along as i64]).into_iter().enumerate().map(step).collect();
    Ok(smallvec![Datum::Vector(scanned), Datum::Vector(last.into())])
}
