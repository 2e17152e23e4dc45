//! The memref operations that stand for each operation of the `tensor` and `bufferization` dialects.

use terrace_dialects::affine::AffineBuilder;
use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::bufferization::{self, BufferizationBuilder};
use terrace_dialects::shaped::{Mixed, MixedSlice, ShapeBuilder, inline_constants};
use terrace_dialects::{arith, linalg, memref, scf, tensor, ub};
use terrace_ir::declare::Declaration;
use terrace_ir::prelude::*;

use super::lineage::inserted_slice;
use super::rewrite::Rewriter;
use super::roles::tensor_operands;
use super::types::{collapsed_in_place, memref_for, slice_type};

/// Operations that differ from their counterparts only in the types of their operands and results.
const COUNTERPARTS: &[(&Declaration, &Declaration)] = &[
    (arith::IndexCastOp::DECLARATION, arith::IndexCastOp::DECLARATION),
    (bufferization::DeallocTensorOp::DECLARATION, memref::DeallocOp::DECLARATION),
    (tensor::CastOp::DECLARATION, memref::CastOp::DECLARATION),
    (tensor::CollapseShapeOp::DECLARATION, memref::CollapseShapeOp::DECLARATION),
    (tensor::DimOp::DECLARATION, memref::DimOp::DECLARATION),
    (tensor::ExpandShapeOp::DECLARATION, memref::ExpandShapeOp::DECLARATION),
    (tensor::ExtractOp::DECLARATION, memref::LoadOp::DECLARATION),
    (tensor::ExtractSliceOp::DECLARATION, memref::SubViewOp::DECLARATION),
    (tensor::InsertOp::DECLARATION, memref::StoreOp::DECLARATION),
    (tensor::RankOp::DECLARATION, memref::RankOp::DECLARATION),
    (tensor::ReshapeOp::DECLARATION, memref::ReshapeOp::DECLARATION),
];

impl Rewriter<'_> {
    /// Builds what replaces `op`, unless it can work on buffers itself.
    pub fn expand(&mut self, b: &mut Builder, op: Operation) -> Result<Option<Values>> {
        if let Some((_, counterpart)) = COUNTERPARTS.iter().find(|(own, _)| std::ptr::eq(*own, op.declaration(b))) {
            return Ok(Some(self.translate(b, op, counterpart)));
        }
        let value = if let Some(constant) = op.cast::<arith::ConstantOp>(b) {
            self.constant(b, constant)?
        } else if inserted_slice(b, op).is_some() {
            self.insert_slice(b, op)?
        } else if let Some(op) = op.cast::<bufferization::MaterializeInDestinationOp>(b) {
            let dest = if op.dest(b).ty(b).is_tensor(b) { self.buffer(b, op.dest(b)) } else { op.dest(b) };
            let source = self.buffer(b, op.source(b));
            memref::CopyOp::build(b, source, dest).finish();
            dest
        } else if op.is::<bufferization::AllocTensorOp>(b) || op.is::<tensor::EmptyOp>(b) {
            return Ok(Some(if op.is_unused(b) { Values::new() } else { smallvec![self.alloc_tensor(b, op)] }));
        } else if op.is::<ub::PoisonOp>(b) {
            let sizes: Values = (0..op.result(b).ty(b).dynamic_size_count(b)).map(|_| b.index(0)).collect();
            self.allocate(b, op, &sizes)
        } else if let Some(op) = op.cast::<tensor::FromElementsOp>(b) {
            self.store_elements(b, op)
        } else if let Some(op) = op.cast::<tensor::ConcatOp>(b) {
            self.concat(b, op)
        } else if let Some(op) = op.cast::<tensor::PadOp>(b) {
            self.pad(b, op)?
        } else if op.is::<tensor::SplatOp>(b) || op.is::<tensor::GenerateOp>(b) {
            let sizes = Values::from(&op.operands(b)[usize::from(op.is::<tensor::SplatOp>(b))..]);
            self.generate(b, op, &sizes)?
        } else {
            return Ok(None);
        };
        Ok(Some(smallvec![value]))
    }

    fn translate(&self, b: &mut Builder, op: Operation, counterpart: &'static Declaration) -> Values {
        let mut state = OperationState::new(b.ir.ctx.operation(counterpart), b.location);
        op.inherent_attributes(b).for_each(|(name, value)| state.set(b, name, value));
        state.operands = op.operands(b).into();
        for operand in tensor_operands(b, op) {
            state.operands[operand.position(b)] = self.buffer(b, operand.value(b));
        }
        if op.is::<tensor::InsertOp>(b) {
            return smallvec![
                b.insert(&state).cast::<memref::StoreOp>(b).expect("an insertion becomes a store").memref(b)
            ];
        }
        state.result_types = op
            .results(b)
            .map(|result| if result.ty(b).is_tensor(b) { self.types.of(b, result) } else { result.ty(b) })
            .collect();
        let (source, ty) = (state.operands[0], state.operands[0].ty(b));
        if op.is::<tensor::CastOp>(b) && state.result_types[..] == [ty] {
            return smallvec![source];
        }
        let has_gaps = match op.cast::<tensor::CollapseShapeOp>(b) {
            Some(collapse) => collapsed_in_place(b, ty, &collapse.groups(b)).is_none(),
            None => op.is::<tensor::ReshapeOp>(b) && ty.layout(b).is_some(),
        };
        if has_gaps {
            let dense = memref_for(b, ty, ty.memory_space(b), true);
            state.operands[0] = b.copy_of(source, dense, self.types.options.alignment);
        }
        b.insert(&state).results(b).collect()
    }

    /// A new buffer for the result of `op`.
    fn allocate(&self, b: &mut Builder, op: Operation, sizes: &[Value]) -> Value {
        let ty = self.types.of(b, op.result(b));
        memref::AllocOp::build(b, sizes, &[])
            .with_some("alignment", self.types.options.alignment)
            .returning(&[ty])
            .value()
    }

    fn alloc_tensor(&self, b: &mut Builder, op: Operation) -> Value {
        let Some(original) = op.cast::<bufferization::AllocTensorOp>(b).and_then(|op| op.copy(b)) else {
            let sizes = Values::from(op.operand_group(b, 0));
            return self.allocate(b, op, &sizes);
        };
        let (original, ty) = (self.buffer(b, original), self.types.of(b, op.result(b)));
        match ty.is_unranked(b) {
            true => bufferization::CloneOp::build(b, original).returning(&[ty]).value(),
            false => b.copy_of(original, ty, self.types.options.alignment),
        }
    }

    fn constant(&mut self, b: &mut Builder, op: arith::ConstantOp) -> Result<Value> {
        let (elements, ty) = (op.value(b), self.types.of(b, op.result(b)));
        let elements = elements
            .as_dense(b)
            .and_then(|dense| dense.reshape(b, b.tensor_type(ty.shape(b), ty.element(b))))
            .unwrap_or(elements);
        let name = self.constants.global(b, *op, elements, ty, self.types.options.alignment);
        let name = name.ok_or_else(|| op.error(b, "needs a module around it, to hold its elements"))?;
        Ok(memref::GetGlobalOp::build(b).with("name", name).returning(&[ty]).value())
    }

    /// If the source was computed in place, this copies a view onto itself, which `cse` and `canonicalize` remove.
    fn insert_slice(&self, b: &mut Builder, op: Operation) -> Result<Value> {
        let thread_end = op.parent_op(b).filter(|parent| parent.is::<scf::InParallelOp>(b));
        let b = &mut b.at(InsertionPoint::before(thread_end.unwrap_or(op)));
        let (dest, slice) = inserted_slice(b, op).expect("the operation inserts a slice");
        let source = op.operands(b)[0];
        let (dest, source) = (self.buffer(b, dest), self.buffer(b, source));
        let copied = copy_into(b, source, dest, &slice).map(|()| dest);
        copied.ok_or_else(|| {
            op.error(b, format_args!("cannot take a view of `{}`, which has no strides", dest.ty(b).display(b)))
        })
    }

    fn store_elements(&self, b: &mut Builder, op: tensor::FromElementsOp) -> Value {
        let (buffer, elements) = (self.allocate(b, *op, &[]), op.elements(b).to_vec());
        let shape = buffer.ty(b).shape(b.ir.ctx);
        let longest = shape.iter().copied().max().filter(|_| !elements.is_empty());
        let numbers: Vec<_> = (0..longest.unwrap_or(0)).map(|number| b.index(number)).collect();
        for (mut position, element) in elements.into_iter().enumerate() {
            let mut indices = Values::from_elem(buffer, shape.len());
            for (index, &size) in indices.iter_mut().zip(shape).rev() {
                (*index, position) = (numbers[position % size as usize], position / size as usize);
            }
            memref::StoreOp::build(b, element, buffer, &indices).finish();
        }
        buffer
    }

    fn concat(&self, b: &mut Builder, op: tensor::ConcatOp) -> Value {
        let (along, ty) = (op.dim(b) as usize, op.result(b).ty(b));
        let inputs: Values = op.inputs(b).to_vec().into_iter().map(|input| self.buffer(b, input)).collect();
        let add = |b: &mut Builder, x, y| b.evaluate(AffineExpr::Symbol(0) + AffineExpr::Symbol(1), &[x, y]);
        let measured = if ty.shape(b)[along] == DYNAMIC { &inputs[..] } else { &[] };
        let lengths: Mixed = measured.iter().map(|&input| b.size(input, along)).collect();
        let total = lengths.into_iter().reduce(|sum, length| add(b, sum, length));
        let mut open = Values::new();
        for (dimension, _) in ty.shape(b.ir.ctx).iter().enumerate().filter(|&(_, &size)| size == DYNAMIC) {
            let size = total.filter(|_| dimension == along).unwrap_or_else(|| b.size(inputs[0], dimension));
            open.push(b.index_of(size));
        }
        let (buffer, zero) = (self.allocate(b, *op, &open), FoldResult::index(b, 0));
        let mut slice = MixedSlice::leading(b, &vec![zero; ty.rank(b)]);
        for input in inputs {
            slice.offsets[along] = add(b, slice.offsets[along], slice.sizes[along]);
            slice.sizes = b.sizes(input);
            copy_into(b, input, buffer, &slice);
        }
        buffer
    }

    fn pad(&mut self, b: &mut Builder, op: tensor::PadOp) -> Result<Value> {
        let (source, ty) = (self.buffer(b, op.source(b)), op.result(b).ty(b));
        let (mut low, high) = (op.mixed_low(b), op.mixed_high(b));
        inline_constants(b, &mut low, |amount| amount >= 0);
        let crops = op.static_low(b).iter().chain(op.static_high(b)).any(|&amount| amount < 0 && amount != DYNAMIC);
        ensure!(b, op, !crops, "cannot be bufferized with a negative amount of padding");
        let mut open = Values::new();
        for (dimension, _) in ty.shape(b.ir.ctx).iter().enumerate().filter(|&(_, &size)| size == DYNAMIC) {
            let (size, [own, before, after]) = (b.size(source, dimension), [0, 1, 2].map(AffineExpr::Symbol));
            let total = b.evaluate(own + before + after, &[size, low[dimension], high[dimension]]);
            open.push(b.index_of(total));
        }
        let filled = self.generate(b, *op, &open)?;
        let buffer = if filled.ty(b).is_tensor(b) { self.buffer(b, filled) } else { filled };
        let sizes = b.sizes(source);
        let slice = MixedSlice::contiguous(b, &low, &sizes);
        copy_into(b, source, buffer, &slice);
        Ok(buffer)
    }

    /// A new tensor, filled by a `linalg.map` with what the region of `op` yields, or else with its first operand.
    fn generate(&mut self, b: &mut Builder, op: Operation, sizes: &[Value]) -> Result<Value> {
        let (buffer, ty) = (self.allocate(b, op, sizes), op.result(b).ty(b));
        let (empty, element) = (b.tensor_of(buffer, ty), ty.element(b));
        let body = |b: &mut Builder, _: &[Value]| {
            let values = match op.regions(b).first().and_then(|region| region.entry(b)) {
                Some(block) => {
                    let indices: Values =
                        (0..ty.rank(b) as i64).map(|dim| linalg::IndexOp::build(b).with("dim", dim).value()).collect();
                    let point = b.point;
                    b.inline_body(block, point, &indices)
                }
                None => smallvec![op.operands(b)[0]],
            };
            linalg::YieldOp::build(b, &values).finish();
        };
        let map = linalg::MapOp::build(b, &[], empty).returning(&[ty]).region(&[element], body).finish();
        if !self.types.options.converts(b, *map) {
            return Ok(map.results(b).get(0));
        }
        self.convert(b, *map).map(|()| buffer)
    }
}

/// Copies `source` to a slice of `dest`, which must have strides.
fn copy_into(b: &mut Builder, source: Value, dest: Value, slice: &MixedSlice) -> Option<()> {
    let ty = slice_type(b, dest.ty(b), slice, source.ty(b))?;
    // Only an empty slice can start past the end.
    if slice.is_inside(b, dest.ty(b)) {
        let view = b.slice_as(dest, slice, ty);
        memref::CopyOp::build(b, source, view).finish();
    }
    Some(())
}
