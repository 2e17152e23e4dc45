//! Tensors and pointers as memrefs.

use std::rc::Rc;

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::cf::AssertOp;
use terrace_dialects::memref::{AllocOp, AllocaOp, ExtractStridedMetadataOp};
use terrace_dialects::shaped::{Mixed, MixedSlice, ShapeBuilder};
use terrace_ir::prelude::*;

use super::{Lowered, Lowering, ir_type};
use crate::bail;
use crate::tirx::tree::{Dtype, Expr, ExprKind, TensorType};
use crate::tirx::{prim, views};

/// A tensor of more bytes than this is not put on the stack.
const STACK_BYTES: i64 = 16 << 10;

/// A tensor. The lanes of its elements are the memref's last dimension, unless the memref holds vectors.
#[derive(Clone)]
pub struct Tensor {
    pub memref: Value,
    pub ty: Rc<TensorType>,
    /// What the memory was allocated as, which a view does not change.
    pub stored: Dtype,
    /// The pointer that it was declared on.
    base: Option<Pointer>,
    /// Whether no memref has its layout and its elements, so that the memref is the plain memory from its pointer on.
    pub is_flat: bool,
}

/// A place in some memory, and where that memory ends. Both count `stored` elements from the start of the memref's allocation.
#[derive(Clone)]
pub struct Pointer {
    memref: Value,
    start: Value,
    end: Value,
    stored: Dtype,
}

/// The memref that a tensor is passed as.
pub fn declared_type(ctx: &Context, ty: &TensorType) -> Result<Type> {
    let lanes = i64::from(ty.dtype.lanes);
    let fixed = |expr: &Expr, scale: i64| {
        expr.as_int().and_then(|value| i64::try_from(value).ok()?.checked_mul(scale)).unwrap_or(DYNAMIC)
    };
    let shape: Vec<_> = ty.shape.iter().map(|size| fixed(size, 1)).chain((lanes > 1).then_some(lanes)).collect();
    if ty.dtype == Dtype::VOID
        || ty.shape.iter().any(|size| {
            !size.dtype().is_integer() || size.dtype().lanes > 1 || size.as_int().is_some_and(|size| size < 0)
        })
    {
        bail!("a tensor holds numbers, and its sizes are integers that are not negative");
    }
    let strides = ty.layout.as_ref().map(|_| views::strides(ty)).transpose()?;
    let layout = strides.map(|strides| {
        let strides: Vec<_> =
            strides.iter().map(|stride| fixed(stride, lanes)).chain((lanes > 1).then_some(1)).collect();
        ctx.strided_attribute(&strides, fixed(&views::offset(ty), lanes))
    });
    Ok(ctx.memref_type_with(&shape, ir_type(ctx, ty.dtype.element()), layout, None))
}

/// The memref that a pointer is passed as: all that lies from it to the end of its memory.
pub fn pointer_type(ctx: &Context, dtype: Dtype) -> Type {
    ctx.memref_type_with(&[DYNAMIC], ir_type(ctx, dtype), Some(ctx.strided_attribute(&[1], DYNAMIC)), None)
}

impl Tensor {
    pub fn whole(memref: Value, ty: &Rc<TensorType>) -> Self {
        Self { memref, ty: ty.clone(), stored: ty.dtype.element(), base: None, is_flat: false }
    }

    /// Whether it can be passed as a memref of this type.
    pub fn fits(&self, ir: &Ir, ty: Type) -> bool {
        let own = self.memref.ty(ir);
        let agree = |own: &[i64], wanted: &[i64]| {
            own.len() == wanted.len()
                && own.iter().zip(wanted).all(|(&own, &wanted)| own == wanted || [own, wanted].contains(&DYNAMIC))
        };
        let layouts = own.strides_and_offset(ir).zip(ty.strides_and_offset(ir));
        !self.is_flat
            && own.element(ir) == ty.element(ir)
            && agree(own.shape(ir), ty.shape(ir))
            && layouts.is_some_and(|((strides, offset), (wanted, start))| {
                agree(&strides, &wanted) && agree(&[offset], &[start])
            })
    }
}

impl Pointer {
    pub fn to_all_of(b: &mut Builder, memref: Value, stored: Dtype) -> Self {
        let (sizes, strides, start) = layout(b, memref);
        let reach = reach(b, &sizes, &strides);
        Self { memref, start, end: b.addi(start, reach), stored }
    }
}

/// The sizes, the strides and the offset of a memref.
fn layout(b: &mut Builder, memref: Value) -> (Values, Values, Value) {
    let metadata = ExtractStridedMetadataOp::build(b, memref).finish();
    let (ty, given) = (memref.ty(b), metadata.strides(b).chain([metadata.offset(b)]).collect::<Values>());
    let (strides, offset) = ty.strides_and_offset(b).expect("every tensor is strided");
    let mut known: Values = strides
        .into_iter()
        .chain([offset])
        .zip(given)
        .map(|(own, given)| if own == DYNAMIC { given } else { b.index(own) })
        .collect();
    let offset = known.pop().expect("the offset is last");
    ((0..ty.rank(b)).map(|axis| b.dim(memref, axis)).collect(), known, offset)
}

/// How many elements lie from the first to just past the last.
fn reach(b: &mut Builder, sizes: &[Value], strides: &[Value]) -> Value {
    let (zero, one) = (b.index(0), b.index(1));
    let (mut reach, mut least) = (one, one);
    for (&size, &stride) in sizes.iter().zip(strides) {
        let last = b.subi(size, one);
        let span = b.muli(last, stride);
        (reach, least) = (b.addi(reach, span), b.minsi(least, size));
    }
    let is_empty = b.cmpi(IntegerPredicate::Slt, least, one);
    b.select(is_empty, zero, reach)
}

/// A view of the allocation behind a memref.
fn strided(b: &mut Builder, memref: Value, offset: Value, sizes: &[Value], strides: &[Value]) -> Value {
    let mixed = |values: &[Value]| -> Mixed {
        values.iter().map(|&value| value.constant(b).map_or(FoldResult::Value(value), FoldResult::Constant)).collect()
    };
    let fixed =
        |values: &[Value]| values.iter().map(|value| value.constant_integer(b).unwrap_or(DYNAMIC)).collect::<Vec<_>>();
    let (slice, element) = (
        MixedSlice { offsets: mixed(&[offset]), sizes: mixed(sizes), strides: mixed(strides) },
        memref.ty(b).element(b),
    );
    let (plain, own) =
        (b.memref_type(&fixed(sizes), element), (SmallVec::from_vec(fixed(strides)), fixed(&[offset])[0]));
    let is_plain = !own.0.contains(&DYNAMIC) && plain.strides_and_offset(b).as_ref() == Some(&own);
    let ty = if is_plain {
        plain
    } else {
        b.memref_type_with(plain.shape(b), element, Some(b.strided_attribute(&own.0, own.1)), None)
    };
    b.reinterpret(memref, &slice, ty)
}

impl Lowering<'_> {
    fn indices(&mut self, b: &mut Builder, exprs: &[Expr]) -> Result<Values> {
        exprs.iter().map(|expr| self.index(b, expr)).collect()
    }

    /// Allocates a tensor, and adds it to `buffers` if it must be freed.
    pub(super) fn allocate(
        &mut self,
        b: &mut Builder,
        ty: &TensorType,
        is_addressed: bool,
        buffers: &mut Vec<Value>,
    ) -> Result<Tensor> {
        if ty.layout.is_some() {
            let storage =
                self.allocate(b, &TensorType::new(vec![views::footprint(ty)?], ty.dtype, &ty.scope.0), true, buffers)?;
            let pointer = Pointer::to_all_of(b, storage.memref, storage.stored);
            return self.view(b, &pointer, ty);
        }
        let mut memref = declared_type(b, ty)?;
        let bytes = memref.element_count(b).and_then(|count| count.checked_mul(ty.dtype.bits().div_ceil(8).into()));
        if ty.dtype.lanes > 1 && !is_addressed {
            memref = b.memref_type(&memref.shape(b)[..ty.shape.len()], ir_type(b, ty.dtype));
        }
        let open: Vec<_> = ty
            .shape
            .iter()
            .zip(memref.shape(b))
            .filter(|(_, size)| **size == DYNAMIC)
            .map(|(size, _)| size.clone())
            .collect();
        let sizes = self.indices(b, &open)?;
        let memref = match bytes {
            Some(..=STACK_BYTES) => AllocaOp::build(b, &[], &[]).returning(&[memref]).value(),
            _ => *buffers.push_mut(AllocOp::build(b, &sizes, &[]).returning(&[memref]).value()),
        };
        Ok(Tensor::whole(memref, &Rc::new(ty.clone())))
    }

    pub(super) fn view(&mut self, b: &mut Builder, pointer: &Pointer, ty: &TensorType) -> Result<Tensor> {
        declared_type(b, &TensorType { layout: None, ..ty.clone() })?;
        let (stored, base) = (pointer.stored, Some(pointer.clone()));
        let Some(strides) = views::strides(ty).ok().filter(|_| ty.dtype.bits() == stored.bits()) else {
            return Ok(Tensor { memref: rest(b, pointer), ty: Rc::new(ty.clone()), stored, base, is_flat: true });
        };
        let lanes = prim::index(ty.dtype.lanes.into());
        let scaled = |own: Expr| prim::mul(own, lanes.clone());
        let strides = strides.into_iter().map(scaled).collect::<Result<Vec<_>>>()?;
        let last = usize::from(ty.dtype.lanes > 1);
        let sizes = self.indices(b, &[&ty.shape[..], &[lanes.clone()][..last]].concat())?;
        let strides = self.indices(b, &[&strides[..], &[prim::index(1)][..last]].concat())?;
        let offset = self.index(b, &scaled(views::offset(ty))?)?;
        let (start, reach) = (b.addi(pointer.start, offset), reach(b, &sizes, &strides));
        let (end, zero) = (b.addi(start, reach), b.index(0));
        let mut is_inside = b.cmpi(IntegerPredicate::Sle, end, pointer.end);
        for &part in strides.iter().chain([&start]) {
            let is_natural = b.cmpi(IntegerPredicate::Sge, part, zero);
            is_inside = b.andi(is_inside, is_natural);
        }
        if is_inside.constant(b).and_then(|constant| constant.as_bool(b)) != Some(true) {
            AssertOp::build(b, is_inside)
                .with("msg", "this view is out of the bounds of the memory that it is declared on")
                .finish();
        }
        Ok(Tensor {
            memref: strided(b, pointer.memref, start, &sizes, &strides),
            ty: Rc::new(ty.clone()),
            stored,
            base,
            is_flat: false,
        })
    }

    pub(super) fn tensor(&mut self, b: &mut Builder, expr: &Expr) -> Result<Tensor> {
        if let Lowered::Tensor(tensor) = self.expr(b, expr)? {
            Ok(tensor)
        } else {
            bail!("expected a tensor, found {}", expr.ty())
        }
    }

    pub(super) fn pointer(&mut self, b: &mut Builder, expr: &Expr) -> Result<Pointer> {
        if let Lowered::Pointer(pointer) = self.expr(b, expr)? {
            Ok(pointer)
        } else {
            bail!("expected a pointer, found {}", expr.ty())
        }
    }

    /// The address of an element, or the pointer that a tensor's layout counts from.
    pub(super) fn address(&mut self, b: &mut Builder, place: &Expr, is_of_element: bool) -> Result<Pointer> {
        let (tensor, indices) = if let ExprKind::Load { source, indices } = place.kind() {
            (&**source, &indices[..])
        } else {
            (place, &[][..])
        };
        let tensor = self.tensor(b, tensor)?;
        if tensor.is_flat && is_of_element || indices.iter().any(|index| index.dtype().lanes > 1) {
            bail!("the address of this element is not supported");
        }
        let (_, strides, mut start) = layout(b, tensor.memref);
        let base = tensor
            .base
            .unwrap_or_else(|| Pointer { start: b.index(0), ..Pointer::to_all_of(b, tensor.memref, tensor.stored) });
        for (index, stride) in self.indices(b, indices)?.into_iter().zip(strides) {
            let distance = b.muli(index, stride);
            start = b.addi(start, distance);
        }
        Ok(if is_of_element { Pointer { start, ..base } } else { base })
    }

    pub(super) fn advance(&mut self, b: &mut Builder, pointer: Pointer, bytes: &Expr) -> Result<Pointer> {
        let size = prim::index(pointer.stored.bits().div_ceil(8).into());
        let is_aligned = self.number(b, &prim::eq(prim::floormod(bytes.clone(), size.clone())?, prim::index(0))?)?;
        AssertOp::build(b, is_aligned)
            .with("msg", "this offset is not a whole number of the memory's elements")
            .finish();
        let count = self.index(b, &prim::floordiv(bytes.clone(), size)?)?;
        Ok(Pointer { start: b.addi(pointer.start, count), ..pointer })
    }

    pub(super) fn pass_pointer(&mut self, b: &mut Builder, pointer: &Pointer, wanted: Dtype) -> Result<Value> {
        if ir_type(b, pointer.stored) != ir_type(b, wanted) {
            bail!("a pointer into memory of `{}` cannot be passed to a function that reads `{wanted}`", pointer.stored);
        }
        let memory = rest(b, pointer);
        Ok(b.cast_to(memory, pointer_type(b, wanted)))
    }

    /// The memref and the indices of the number that a pointer points to.
    pub(super) fn atomic_target(&mut self, b: &mut Builder, pointer: &Expr, dtype: Dtype) -> Result<(Value, Values)> {
        let element = pointer.as_call_of(&crate::tirx::operators::ADDRESS_OF).map(|args| args[0].kind());
        let (memref, indices) = match element {
            Some(ExprKind::Load { source, indices }) if !self.tensor(b, source)?.is_flat => {
                (self.tensor(b, source)?.memref, self.indices(b, indices)?)
            }
            _ => (self.pointer(b, pointer).map(|pointer| rest(b, &pointer))?, smallvec![b.index(0)]),
        };
        if memref.ty(b).element(b) != ir_type(b, dtype) || memref.ty(b).rank(b) != indices.len() || dtype.is_complex() {
            bail!("an atomic operation takes one integer or float, of the type that the memory has");
        }
        Ok((memref, indices))
    }
}

/// The memory from a pointer on, which is none if it points outside.
fn rest(b: &mut Builder, pointer: &Pointer) -> Value {
    let (zero, one, length) = (b.index(0), b.index(1), b.subi(pointer.end, pointer.start));
    let is_inside = b.cmpi(IntegerPredicate::Ule, pointer.start, pointer.end);
    let length = b.select(is_inside, length, zero);
    strided(b, pointer.memref, pointer.start, &[length], &[one])
}
