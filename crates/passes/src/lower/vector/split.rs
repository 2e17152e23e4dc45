//! `split-vectors`: cuts each vector into the 128-bit ones that machines have. What they have no
//! instruction for is done one element at a time.
//!
//! ```mlir
//! %0 = arith.addf %a, %b : vector<9xf32>   =>   %0 = arith.addf %a0, %b0 : vector<4xf32>
//!                                               %1 = arith.addf %a1, %b1 : vector<4xf32>
//!                                               %2 = arith.addf %a2, %b2 : f32
//! ```

use terrace_dialects::machine::{self, MemoryBuilder, has_vector_instruction, is_machine_vector, size_of};
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::pass::prelude::*;

use super::build::ensure_modest;
use super::pieces::{Assembler, Element, elements_of, lanes, length, piece_types};
use super::rearrange::rearrange;
use crate::conversion::{Conversion, Converted, Parts, convert, forwards, nothing, one};

/// The pass.
pub static SPLIT_VECTORS: Pass = Pass {
    name: "split-vectors",
    summary: "Cuts vectors into those of 128 bits, or into elements where machines have no instruction.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run: |pass, module| convert(pass, module, &mut Assembler::default()),
};

impl Conversion for Assembler {
    fn parts(&self, ctx: &Context, ty: Type) -> Option<Types> {
        let is_modest = || ty.element_count(ctx).is_some_and(|count| count <= super::MAX_ELEMENTS);
        (ty.is_vector(ctx) && !is_machine_vector(ctx, ty) && is_modest()).then(|| piece_types(ctx, ty))
    }

    fn rewrite(&mut self, b: &mut Builder, parts: &Parts, op: Operation) -> Converted {
        let types = op.operands(b).iter().copied().chain(op.results(b)).map(|value| value.ty(b));
        let vectors: Types = types.filter(|ty| ty.is_vector(b)).collect();
        if vectors.is_empty() || vectors.iter().all(|&ty| is_machine_vector(b, ty)) && is_instruction(b, op, &vectors) {
            return Ok(None);
        }
        ensure_modest(b, op)?;
        if forwards(b, op) {
            return Ok(None);
        }
        self.recent.clear();
        let operands: Vec<_> = op.operands(b).iter().map(|&operand| elements_of(b, &parts.of(operand))).collect();
        if let Some(op) = op.cast::<machine::StoreOp>(b) {
            for (ty, first, offset) in memory_pieces(b, vectors[0], op.offset(b)) {
                let piece = self.piece(b, ty, &operands[0][first..][..length(b, ty)]);
                b.store_at(piece, parts.one(op.address(b)), offset);
            }
            return nothing();
        }
        if let Some(op) = op.cast::<machine::LoadOp>(b) {
            let (address, pieces) = (parts.one(op.address(b)), memory_pieces(b, vectors[0], op.offset(b)));
            let pieces: Values = pieces.into_iter().map(|(ty, _, offset)| b.load_at(address, offset, ty)).collect();
            return one(self.pieces(b, vectors[0], &elements_of(b, &pieces)));
        }
        let is_cast =
            op.is::<UnrealizedConversionCastOp>(b) && matches!(vectors[..], [from, to] if from.shape(b) == to.shape(b));
        let elements = match op.has(b, Traits::ELEMENTWISE) || is_cast {
            true => self.elementwise(b, op, &vectors, &operands),
            false => rearrange(b, self, op, &operands).ok_or_else(|| machine::refusal(b, op))?,
        };
        let (types, count) = (op.result_types(b), elements.len() / op.results(b).len());
        Ok(Some(types.into_iter().zip(elements.chunks(count)).map(|(ty, own)| self.pieces(b, ty, own)).collect()))
    }
}

impl Assembler {
    /// The elements of all the results, one after another.
    fn elementwise(
        &mut self,
        b: &mut Builder,
        op: Operation,
        vectors: &[Type],
        operands: &[Vec<Element>],
    ) -> Vec<Element> {
        // A mask has as many lanes as the numbers that it goes with.
        let number = vectors.iter().map(|ty| ty.element(b)).find(|&element| element != Type::I1).unwrap_or(Type::I1);
        let lanes = if has_vector_instruction(b, op) { lanes(b, number) } else { 1 };
        let (mut state, count) = (op.state(b), vectors[0].shape(b).iter().product::<i64>() as usize);
        let (mut results, mut first) = (vec![Vec::new(); state.result_types.len()], 0);
        let (operand_types, result_types) = (op.operand_types(b), op.result_types(b));
        while first < count {
            let step = if count - first >= lanes { lanes } else { 1 };
            let piece = |ctx: &Context, ty: Type| match step > 1 && ty.is_vector(ctx) {
                true => ctx.vector_type(&[step as i64], ty.element(ctx)),
                false => ty.element(ctx),
            };
            let operand = |(ty, elements): (Type, &Vec<Element>)| {
                let own = if ty.is_vector(b) { &elements[first..][..step] } else { &elements[..] };
                self.piece(b, piece(b, ty), own)
            };
            state.operands = operand_types.iter().copied().zip(operands).map(operand).collect();
            state.result_types = result_types.iter().map(|&ty| piece(b, ty)).collect();
            for (elements, result) in results.iter_mut().zip(b.insert(&state).results(b)) {
                elements.extend(elements_of(b, &[result]));
            }
            first += step;
        }
        results.concat()
    }
}

/// Whether both emitters take this operation on machine vectors as it is, and nothing is gained by looking inside it.
fn is_instruction(ir: &Ir, op: Operation, vectors: &[Type]) -> bool {
    let is_access = op.is::<machine::LoadOp>(ir) || op.is::<machine::StoreOp>(ir);
    has_vector_instruction(ir, op) || is_access && vectors[0].element(ir) != Type::I1
}

/// The type, first element and offset in bytes of each access that moves a vector. A mask takes a byte for each element.
fn memory_pieces(ctx: &Context, ty: Type, offset: i64) -> Vec<(Type, usize, u64)> {
    let (element, mut first) = (ty.element(ctx), 0);
    let count = ty.shape(ctx).iter().product::<i64>() as usize;
    let types = if element == Type::I1 { smallvec![element; count] } else { piece_types(ctx, ty) };
    let place = |ty: Type| {
        let own = (ty, first, (offset + first as i64 * size_of(ctx, element).unwrap_or(1)) as u64);
        first += length(ctx, ty);
        own
    };
    types.into_iter().map(place).collect()
}
