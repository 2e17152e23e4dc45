//! The `linalg` dialect. Every structured operation runs the same way, from its maps and its body.

use terrace_dialects::linalg::{IndexOp, LinalgOp, PackOp, SoftmaxOp, Tiling, UnPackOp};

use super::affine::apply;
use super::prelude::*;

meanings! {
    IndexOp => |e, op| give(Datum::index(e.iteration[op.dim(e.ir) as usize])),
    PackOp => |e, op| {
        let (source, result) = (e.view(op.source(e.ir))?, e.destination(*op, op.dest(e.ir))?);
        for_each_place(e, op.tiling(e.ir), &source, &result, &|plain, packed| match op.padding_value(e.ir) {
            Some(padding) if !is_within(plain, &source.sizes) => result.store(packed, e.get(padding)),
            _ => result.store(packed, &source.load(plain)?),
        })?;
        give(result)
    },
    UnPackOp => |e, op| {
        let (source, result) = (e.view(op.source(e.ir))?, e.destination(*op, op.dest(e.ir))?);
        for_each_place(e, op.tiling(e.ir), &result, &source, &|plain, packed| {
            if is_within(plain, &result.sizes) { result.store(plain, &source.load(packed)?) } else { Ok(()) }
        })?;
        give(result)
    },
    SoftmaxOp => softmax,
}

pub fn structured(e: &mut Evaluator, op: LinalgOp) -> Outcome<Data> {
    let (ir, maps, inputs) = (e.ir, op.indexing_maps(e.ir), op.inputs(e.ir).len());
    let mut operands = Data::new();
    for (position, &value) in op.operands(ir).iter().enumerate() {
        let ty = value.ty(ir);
        operands.push(match position < inputs {
            true if ty.is_tensor(ir) || ty.is_memref(ir) => Datum::Array(e.view(value)?),
            true => e.get(value).clone(),
            false if ty.is_vector(ir) => return Err(Fault::unsupported("an output that is a vector")),
            false => e.destination(*op, value)?.into(),
        });
    }
    let (ranges, outer) = (loop_ranges(op.loop_count(ir), &operands, &maps)?, std::mem::take(&mut e.iteration));
    let element = |(operand, map): (&Datum, &AffineMap), point: &[i64]| match operand {
        Datum::Array(view) => view.load(&apply(map, point)?),
        scalar => Ok(scalar.clone()),
    };
    for point in points(&ranges) {
        let arguments = operands.iter().zip(&maps).map(|operand| element(operand, &point)).collect::<Outcome<_>>()?;
        e.iteration.clone_from(&point);
        let yielded = e.region(op.regions(ir)[0], arguments)?;
        for ((output, map), value) in operands.iter().zip(&maps).skip(inputs).zip(&yielded) {
            output.clone().into_view()?.store(&apply(map, &point)?, value)?;
        }
    }
    e.iteration = outer;
    let outputs = operands.into_iter().skip(inputs).zip(op.outputs(ir));
    Ok(outputs.filter(|(_, value)| value.ty(ir).is_tensor(ir)).map(|(output, _)| output).collect())
}

/// The trip count of each loop, on which all dimensions that it alone subscripts must agree.
fn loop_ranges(loops: usize, operands: &[Datum], maps: &[AffineMap]) -> Outcome<Sizes> {
    let mut ranges = Sizes::from_elem(DYNAMIC, loops);
    for (operand, map) in operands.iter().zip(maps) {
        let Datum::Array(view) = operand else { continue };
        for (&size, position) in
            view.sizes.iter().zip(&map.results).filter_map(|(size, expr)| Some((size, expr.as_dim()?)))
        {
            require_equal(&[size], &[ranges[position]])?;
            ranges[position] = size;
        }
    }
    Ok(ranges)
}

fn is_within(point: &[i64], sizes: &[i64]) -> bool {
    point.iter().zip(sizes).all(|(index, size)| index < size)
}

type Visit<'a> = &'a dyn Fn(&[i64], &[i64]) -> Outcome<()>;

/// Visits each place of a packed tensor with the plain indices that it stands for, which may be past the end.
fn for_each_place(e: &Evaluator, tiling: Tiling, plain: &BufferView, packed: &BufferView, visit: Visit) -> Outcome<()> {
    let (rank, tiles) = (plain.sizes.len(), e.mixed(&tiling.tiles().entries(e.ir))?);
    require(tiles.iter().all(|&tile| tile > 0), faults::DIVISION_BY_ZERO, &[])?;
    let tile =
        |dimension| tiling.inner_dims_pos.iter().position(|&own| own == dimension).map_or(1, |inner| tiles[inner]);
    let outer: Sizes =
        if tiling.outer_dims_perm.is_empty() { (0..rank as i64).collect() } else { tiling.outer_dims_perm.into() };
    let counts =
        outer.iter().map(|&dimension| (plain.sizes[dimension as usize] as u64).div_ceil(tile(dimension) as u64) as i64);
    require_equal(&packed.sizes, &counts.chain(tiles.iter().copied()).collect::<Sizes>())?;
    e.spend(count(&packed.sizes) as u64)?;
    points(&packed.sizes).try_for_each(|point| {
        let mut indices = Sizes::from_elem(0, rank);
        outer.iter().zip(&point).for_each(|(&dimension, index)| indices[dimension as usize] = index * tile(dimension));
        tiling
            .inner_dims_pos
            .iter()
            .zip(&point[rank..])
            .for_each(|(&dimension, index)| indices[dimension as usize] += index);
        visit(&indices, &point)
    })
}

/// Rounds after each step, as the operations that it decomposes into do.
fn softmax(e: &mut Evaluator, op: SoftmaxOp) -> Outcome<Data> {
    let (ir, ty, along) = (e.ir, op.input(e.ir).ty(e.ir), op.dimension(e.ir) as usize);
    let are_arrays = !ty.is_vector(ir) && !op.output(ir).ty(ir).is_vector(ir);
    let kind = ty
        .element(ir)
        .float_kind(ir)
        .filter(|kind| are_arrays && kind.width() <= 64)
        .ok_or_else(|| Fault::unsupported_type(ir, ty))?;
    let (input, output) = (e.view(op.input(ir))?, e.destination(*op, op.output(ir))?);
    require_equal(&input.sizes, &output.sizes)?;
    e.spend(count(&input.sizes) as u64)?;
    let (round, mut starts) = (|value| kind.decode(kind.encode(value)), input.sizes.clone());
    starts[along] = starts[along].min(1);
    for start in points(&starts) {
        let row = |view: &BufferView| {
            let (sizes, strides) = (smallvec![view.sizes[along]], smallvec![view.strides[along]]);
            BufferView { offset: view.position(&start), sizes, strides, ..view.clone() }
        };
        match row(&input).numbers()?.map(|number| Ok(kind.decode(number?))).collect::<Result<Vec<_>, Origin>>() {
            Ok(values) => {
                let most = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
                let weights = values.iter().map(|value| round(round(value - most).exp()));
                let total = weights.clone().fold(0.0, |total, weight| round(total + weight));
                row(&output).fill(weights.map(|weight| Ok(kind.encode(weight / total))))?;
            }
            Err(origin) => row(&output).fill(std::iter::repeat(Err(origin)))?,
        }
    }
    give(output)
}
