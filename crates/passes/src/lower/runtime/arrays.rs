//! `printMemrefF32` and its family.

use std::collections::BTreeSet;

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::scf::{IndexSwitchOp, ScfBuilder, YieldOp};
use terrace_dialects::vector::VectorBuilder;
use terrace_dialects::{bufferization, complex, memref, tensor};
use terrace_ir::prelude::*;

use super::{number, text};
use crate::lower::memref::MAX_RESHAPED_RANK;

/// For each element type, the ranks that an unranked value may have. Each needs a loop nest of its own.
#[derive(Default)]
pub struct Ranks(HashMap<Type, BTreeSet<usize>>);

impl Ranks {
    pub fn of(ir: &Ir, module: Operation) -> Self {
        let mut ranks = Self::default();
        for op in module.preorder(ir) {
            let Some(ty) = op.results(ir).next().map(|result| result.ty(ir)).filter(|ty| ty.is_unranked(ir)) else {
                continue;
            };
            let own = ranks.0.entry(ty.element(ir)).or_default();
            if op.is::<memref::ReshapeOp>(ir) || op.is::<tensor::ReshapeOp>(ir) {
                own.extend(0..=MAX_RESHAPED_RANK);
            }
            own.extend(op.operands(ir).iter().filter_map(|operand| Some(operand.ty(ir).ranked_shape(ir)?.len())));
        }
        ranks
    }
}

pub fn is_printable(ctx: &Context, ty: Type) -> bool {
    let element = ty.element(ctx).element(ctx);
    (ty.is_tensor(ctx) || ty.is_unranked(ctx) || ty.strides_and_offset(ctx).is_some())
        && element.complex_part(ctx).map_or(element.width(ctx).is_some(), |part| part.is_float(ctx))
}

pub fn print(b: &mut Builder, array: Value, has_data: bool, ranks: &Ranks) {
    let ty = array.ty(b);
    if !ty.is_unranked(b) {
        return print_ranked(b, array, has_data);
    }
    text(b, "Unranked ");
    let own =
        if ty.is_tensor(b) { tensor::RankOp::build(b, array).value() } else { memref::RankOp::build(b, array).value() };
    for &rank in ranks.0.get(&ty.element(b)).into_iter().flatten() {
        let (number, shape) = (b.index(rank as i64), vec![DYNAMIC; rank]);
        let is_this = b.cmpi(IntegerPredicate::Eq, own, number);
        b.if_then(is_this, |b| {
            let ranked = match ty.is_tensor(b) {
                true => b.convert::<tensor::CastOp>(array, b.tensor_type(&shape, ty.element(b))),
                false => b.convert::<memref::CastOp>(array, any_layout(b, &shape, ty)),
            };
            print_ranked(b, ranked, has_data);
        });
    }
}

fn any_layout(ctx: &Context, shape: &[i64], like: Type) -> Type {
    let layout = ctx.strided_attribute(&vec![DYNAMIC; shape.len()], DYNAMIC);
    ctx.memref_type_with(shape, like.element(ctx), Some(layout), like.memory_space(ctx))
}

/// The address is left out, since it would differ from engine to engine, and a tensor is shown as row-major.
fn print_ranked(b: &mut Builder, mut array: Value, has_data: bool) {
    let ty = array.ty(b);
    if ty.is_tensor(b) {
        let buffer = b.memref_type(ty.shape(b), ty.element(b));
        array =
            bufferization::ToBufferOp::build(b, array).with("read_only", Attribute::UNIT).returning(&[buffer]).value();
    }
    let metadata = memref::ExtractStridedMetadataOp::build(b, array).finish();
    let sizes = metadata.sizes(b).to_values();
    let list = |b: &mut Builder, label: &str, values: Values| {
        text(b, label);
        for (position, value) in values.into_iter().enumerate() {
            (position > 0).then(|| text(b, ", "));
            let value = b.resize(value, Type::I64, true);
            number(b, value);
        }
    };
    let (offset, strides) = (metadata.offset(b), metadata.strides(b).to_values());
    list(b, &format!("Memref base@ = 0x0 rank = {} offset = ", sizes.len()), smallvec![offset]);
    list(b, " sizes = [", sizes.clone());
    list(b, "] strides = [", strides);
    if has_data {
        text(b, if sizes.is_empty() { "] data = \n[" } else { "] data = \n" });
        print_rows(b, array, &sizes, &[]);
    }
    text(b, if has_data && !sizes.is_empty() { "\n" } else { "]\n" });
}

fn print_rows(b: &mut Builder, array: Value, sizes: &[Value], indices: &[Value]) {
    let Some(&size) = sizes.get(indices.len()) else {
        let element = memref::LoadOp::build(b, array, indices).value();
        return print_element(b, element);
    };
    let (zero, one, is_last) = (b.index(0), b.index(1), indices.len() + 1 == sizes.len());
    text(b, "[");
    b.for_loop(zero, size, one, &[], |b, index, _| {
        let follows = b.cmpi(IntegerPredicate::Ne, index, zero);
        b.if_then(follows, |b| text(b, &separator(!is_last, indices.len() + 1)));
        print_rows(b, array, sizes, &[indices, &[index]].concat());
        Values::new()
    });
    text(b, "]");
}

fn separator(breaks_line: bool, indent: usize) -> String {
    format!(", {}{:indent$}", if breaks_line { "\n" } else { "" }, "")
}

fn print_element(b: &mut Builder, element: Value) {
    let ty = element.ty(b);
    if let Some((&length, rest)) = ty.shape(b.ctx).split_first() {
        text(b, "(");
        for index in 0..length {
            let indent = if index + 1 < length { 2 * rest.len() } else { rest.len() };
            (index > 0).then(|| text(b, &separator(rest.len() > 1, indent)));
            let part = b.extract_at(element, &[index]);
            print_element(b, part);
        }
        text(b, ")");
    } else if ty.complex_part(b).is_some() {
        let parts = [complex::ReOp::build(b, element).value(), complex::ImOp::build(b, element).value()];
        for (before, part) in ["(", ","].into_iter().zip(parts) {
            text(b, before);
            number(b, part);
        }
        text(b, ")");
    } else if ty == Type::I8 {
        print_character(b, element);
    } else {
        number(b, element);
    }
}

/// C++ prints a byte as a character. One that is not ASCII is not text by itself.
fn print_character(b: &mut Builder, byte: Value) {
    let (code, codes) = (b.resize(byte, Type::INDEX, false), Vec::from_iter(0..128));
    let characters = [char::REPLACEMENT_CHARACTER].into_iter().chain((0..128).map(char::from));
    let switch = characters.fold(IndexSwitchOp::build(b, code).with("cases", &codes[..]), |switch, character| {
        switch.region(&[], |b, _| {
            text(b, &character.to_string());
            YieldOp::build(b, &[]).finish();
        })
    });
    switch.finish();
}
