//! Loads and stores: of a whole vector where its lanes lie next to each other, and otherwise of each lane.

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::vector::VectorBuilder;
use terrace_dialects::{memref, vector};
use terrace_ir::prelude::*;

use super::calls::reinterpret;
use super::expressions::lane;
use super::tensors::Tensor;
use super::{Lowered, Lowering, ir_type};
use crate::tirx::tree::{Dtype, Expr, ExprKind, Scalar, Var};
use crate::tirx::{prim, views};

/// The indices of some lanes in a tensor's memref, and how many lanes lie there.
struct Run {
    indices: Values,
    lanes: u32,
}

impl Lowering<'_> {
    pub(super) fn load(&mut self, b: &mut Builder, source: &Var, indices: &[Expr]) -> Result<Value> {
        let (tensor, mut parts) = (self.tensor(b, source)?, Values::new());
        let runs = self.runs(b, &tensor, indices)?;
        for Run { indices, lanes } in &runs {
            let (stored, own) = (tensor.stored.with_lanes(*lanes), tensor.ty.dtype.with_lanes(*lanes));
            let value = match () {
                () if own.bits() != stored.bits() => self.load_repacked(b, &tensor, indices[0])?,
                () => read(b, tensor.memref, indices, stored)
                    .and_then(|value| if own == stored { Ok(value) } else { reinterpret(b, value, stored, own) })?,
            };
            if runs.len() == 1 {
                return Ok(value);
            }
            parts.extend((0..*lanes).map(|own| lane(b, value, own)));
        }
        Ok(b.assemble(&parts, ir_type(b, tensor.ty.dtype.with_lanes(parts.len() as u32))))
    }

    pub(super) fn store(&mut self, b: &mut Builder, dest: &Var, indices: &[Expr], value: Value) -> Result {
        let tensor = self.tensor(b, dest)?;
        let runs = self.runs(b, &tensor, indices)?;
        for (number, Run { indices, lanes }) in (0..).zip(&runs) {
            let (stored, own) = (tensor.stored.with_lanes(*lanes), tensor.ty.dtype.with_lanes(*lanes));
            let part = match (runs.len(), lanes) {
                (1, _) => value,
                (_, 1) => lane(b, value, number),
                _ => {
                    let part: Values = (0..*lanes).map(|own| lane(b, value, number * lanes + own)).collect();
                    b.assemble(&part, ir_type(b, own))
                }
            };
            match () {
                () if own.bits() != stored.bits() => self.store_repacked(b, &tensor, indices[0], part)?,
                () if own == stored => write(b, tensor.memref, indices, part),
                () => reinterpret(b, part, own, stored).map(|part| write(b, tensor.memref, indices, part))?,
            }
        }
        Ok(())
    }

    fn runs(&mut self, b: &mut Builder, tensor: &Tensor, indices: &[Expr]) -> Result<Vec<Run>> {
        let (memref, dtype) = (tensor.memref.ty(b), tensor.ty.dtype);
        let count = indices.iter().map(|index| index.dtype().lanes).max().unwrap_or(1);
        // In memory a Boolean takes a byte, but in a vector only a bit.
        let packs = !tensor.is_flat && !dtype.is_bool() && !tensor.stored.is_bool() && dtype.bits() >= 8;
        if let Some((last, outer)) = indices.split_last()
            && let ExprKind::Ramp { base, stride, .. } = last.kind()
            && packs
            && dtype.lanes == 1
            && stride.as_int() == Some(1)
            && outer.iter().all(|index| index.dtype().lanes == 1)
            && memref.strides_and_offset(b).is_some_and(|(strides, _)| strides.last() == Some(&1))
        {
            let indices = outer.iter().chain([base]).map(|index| self.index(b, index)).collect::<Result<_>>()?;
            return Ok(vec![Run { indices, lanes: count }]);
        }
        let columns = indices.iter().map(|index| self.index_lanes(b, index)).collect::<Result<Vec<_>>>()?;
        let mut runs = Vec::new();
        for number in 0..count as usize {
            let element: Values = columns.iter().map(|column| column[number.min(column.len() - 1)]).collect();
            let with = |last: Value| element.iter().copied().chain([last]).collect();
            match () {
                () if tensor.is_flat => {
                    let first = self.position(b, tensor, &element)?;
                    for own in 0..dtype.lanes {
                        let own = self.integer(b, Type::INDEX, own.into());
                        runs.push(Run { indices: smallvec![b.addi(first, own)], lanes: 1 });
                    }
                }
                () if memref.rank(b) == element.len() => runs.push(Run { indices: element, lanes: dtype.lanes }),
                () if packs => runs.push(Run { indices: with(self.integer(b, Type::INDEX, 0)), lanes: dtype.lanes }),
                () => runs.extend(
                    (0..dtype.lanes)
                        .map(|own| Run { indices: with(self.integer(b, Type::INDEX, own.into())), lanes: 1 }),
                ),
            }
        }
        Ok(runs)
    }

    /// Each lane of a subscript, as an index.
    fn index_lanes(&mut self, b: &mut Builder, index: &Expr) -> Result<Values> {
        let dtype = index.dtype();
        match index.kind() {
            _ if dtype.lanes == 1 => Ok(smallvec![self.index(b, index)?]),
            ExprKind::Broadcast { value, .. } => self.index_lanes(b, value),
            ExprKind::Ramp { base, stride, .. } => {
                let (base, stride) = (self.index(b, base)?, self.index(b, stride)?);
                let at = |number: u32| {
                    let number = self.integer(b, Type::INDEX, number.into());
                    let distance = b.muli(stride, number);
                    b.addi(base, distance)
                };
                Ok((0..dtype.lanes).map(at).collect())
            }
            _ => {
                let lanes = self.number(b, index)?;
                let at = |number| {
                    let own = lane(b, lanes, number);
                    b.resize(own, Type::INDEX, dtype.is_signed())
                };
                Ok((0..dtype.lanes).map(at).collect())
            }
        }
    }

    /// How many lanes lie before an element of a flat tensor.
    fn position(&mut self, b: &mut Builder, tensor: &Tensor, element: &[Value]) -> Result<Value> {
        self.scoped(|this| {
            let mut name = |&index: &Value| {
                let var = Var::new("index", Dtype::INT64);
                this.define(&var, Lowered::Counter(index, index));
                var.expr()
            };
            let indices: Vec<_> = element.iter().map(&mut name).collect();
            this.index(
                b,
                &prim::mul(views::position(&tensor.ty, &indices)?, prim::index(tensor.ty.dtype.lanes.into()))?,
            )
        })
    }

    /// The words of memory that a lane of another width lies in, as their indices and their type as a vector, and its place among
    /// the lanes of those.
    fn words(&mut self, b: &mut Builder, tensor: &Tensor, position: Value) -> (Value, Dtype, Value, Dtype) {
        let (own, stored) = (tensor.ty.dtype.element(), tensor.stored);
        let [words, lanes] = [own.bits() / stored.bits(), stored.bits() / own.bits()].map(|ratio| ratio.max(1));
        let [word_count, lane_count] = [words, lanes].map(|count| self.integer(b, Type::INDEX, count.into()));
        let first = b.muli(position, word_count);
        (b.divui(first, lane_count), stored.with_lanes(words), b.remui(position, lane_count), own.with_lanes(lanes))
    }

    fn load_repacked(&mut self, b: &mut Builder, tensor: &Tensor, position: Value) -> Result<Value> {
        let (first, words, place, lanes) = self.words(b, tensor, position);
        let value = read(b, tensor.memref, &[first], words).and_then(|value| reinterpret(b, value, words, lanes))?;
        Ok(if lanes.lanes == 1 { value } else { b.extract_row(value, place) })
    }

    fn store_repacked(&mut self, b: &mut Builder, tensor: &Tensor, position: Value, mut value: Value) -> Result {
        let (first, words, place, lanes) = self.words(b, tensor, position);
        if lanes.lanes > 1 {
            let old = read(b, tensor.memref, &[first], words).and_then(|old| reinterpret(b, old, words, lanes))?;
            let open = b.dense_array_attribute(Type::I64, &[DYNAMIC]);
            value = vector::InsertOp::build(b, value, old, &[place]).with("static_position", open).value();
        }
        reinterpret(b, value, lanes, words).map(|value| write(b, tensor.memref, &[first], value))
    }
}

fn read(b: &mut Builder, memref: Value, indices: &[Value], dtype: Dtype) -> Result<Value> {
    let ty = ir_type(b, dtype);
    Ok(match ty == memref.ty(b).element(b) {
        true => memref::LoadOp::build(b, memref, indices).value(),
        false if dtype.scalar == Scalar::Bool => crate::bail!("Booleans cannot be viewed as wider numbers"),
        false => vector::LoadOp::build(b, memref, indices).returning(&[ty]).value(),
    })
}

fn write(b: &mut Builder, memref: Value, indices: &[Value], value: Value) {
    match value.ty(b) == memref.ty(b).element(b) {
        true => _ = memref::StoreOp::build(b, value, memref, indices).finish(),
        false => _ = vector::StoreOp::build(b, value, memref, indices).finish(),
    }
}
