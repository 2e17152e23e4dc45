//! A vector as *pieces*: as many machine vectors as its elements fill, in row-major order, and then
//! the elements that are left.

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::machine::is_machine_vector;
use terrace_dialects::vector::ShuffleOp;
use terrace_dialects::vector::VectorBuilder;
use terrace_ir::prelude::*;

use super::build::broadcast;

/// Where an element is. Naming one costs nothing, so only the moves that are needed get built.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Element {
    Scalar(Value),
    /// A lane of a machine vector.
    Lane(Value, i64),
}

/// How many elements of this type a machine vector has, or 1 if it has none.
pub fn lanes(ctx: &Context, element: Type) -> usize {
    [4, 2].into_iter().find(|&lanes| is_machine_vector(ctx, ctx.vector_type(&[lanes], element))).unwrap_or(1) as usize
}

/// The types of the pieces of a vector or a scalar.
pub fn piece_types(ctx: &Context, ty: Type) -> Types {
    if !ty.is_vector(ctx) || is_machine_vector(ctx, ty) {
        return smallvec![ty];
    }
    let (element, count) = (ty.element(ctx), ty.shape(ctx).iter().product::<i64>() as usize);
    let lanes = lanes(ctx, element);
    let full = if lanes > 1 { count / lanes } else { 0 };
    let mut types: Types = smallvec![ctx.vector_type(&[lanes as i64], element); full];
    types.resize(full + count - full * lanes, element);
    types
}

/// How many elements a piece of this type holds.
pub fn length(ctx: &Context, piece: Type) -> usize {
    piece.shape(ctx).first().map_or(1, |&lanes| lanes as usize)
}

pub fn elements_of(ir: &Ir, pieces: &[Value]) -> Vec<Element> {
    let mut elements = Vec::new();
    for &piece in pieces {
        match piece.ty(ir).is_vector(ir) {
            true => elements.extend((0..length(ir, piece.ty(ir))).map(|lane| Element::Lane(piece, lane as i64))),
            false => elements.push(Element::Scalar(piece)),
        }
    }
    elements
}

/// Puts elements together, and remembers from where, so that taking them apart again is free.
#[derive(Default)]
pub struct Assembler {
    origins: HashMap<Value, SmallVec<[Element; 4]>>,
    /// What has been assembled for the operation in hand.
    pub recent: HashMap<SmallVec<[Element; 4]>, Value>,
}

impl Assembler {
    /// The pieces of a `ty` that has these elements.
    pub fn pieces(&mut self, b: &mut Builder, ty: Type, mut elements: &[Element]) -> Values {
        let mut piece = |b: &mut Builder, ty: Type| {
            let (own, rest) = elements.split_at(length(b, ty));
            elements = rest;
            self.piece(b, ty, own)
        };
        piece_types(b, ty).into_iter().map(|ty| piece(b, ty)).collect()
    }

    /// A scalar or a machine vector.
    pub fn piece(&mut self, b: &mut Builder, ty: Type, elements: &[Element]) -> Value {
        if !ty.is_vector(b) {
            return self.scalar(b, elements[0]);
        }
        let (base, in_place) = best_base(b, ty, elements);
        if let Some(whole) = base.filter(|_| in_place == elements.len()).or_else(|| self.recent.get(elements).copied())
        {
            return whole;
        }
        let origins: SmallVec<_> = elements.iter().map(|&element| self.origin(element)).collect();
        let piece = match base.filter(|_| in_place + 1 == elements.len()) {
            Some(base) => self.amend(b, base, elements, &|element, lane| element == Element::Lane(base, lane)),
            None => self.combine(b, ty, &origins),
        };
        if !elements.iter().chain(&origins).any(|element| matches!(element, &Element::Lane(own, _) if own == piece)) {
            self.origins.insert(piece, origins);
        }
        self.recent.insert(elements.into(), piece);
        piece
    }

    pub fn scalar(&self, b: &mut Builder, element: Element) -> Value {
        match self.origin(element) {
            Element::Scalar(value) => value,
            Element::Lane(vector, lane) => {
                let value = b.extract_at(vector, &[lane]);
                b.folded(value)
            }
        }
    }

    fn origin(&self, element: Element) -> Element {
        let Element::Lane(vector, lane) = element else { return element };
        self.origins.get(&vector).map_or(element, |origins| origins[lane as usize])
    }

    fn combine(&self, b: &mut Builder, ty: Type, elements: &[Element]) -> Value {
        let (base, in_place) = best_base(b, ty, elements);
        if let Some(base) = base.filter(|_| in_place == elements.len()) {
            return base;
        }
        if let Some(bits) = elements.iter().map(|&element| constant_bits(b, element)).collect::<Option<Vec<_>>>() {
            return b.constant(b.dense_attribute(ty, bits));
        }
        shuffle(b, elements).unwrap_or_else(|| {
            let first = self.scalar(b, elements[0]);
            let first = broadcast(b, first, ty.shape(b.ctx));
            self.amend(b, first, elements, &|element, _| element == elements[0])
        })
    }

    /// Inserts the elements that `vector` does not have yet.
    fn amend(&self, b: &mut Builder, vector: Value, elements: &[Element], has: &dyn Fn(Element, i64) -> bool) -> Value {
        elements.iter().zip(0..).filter(|&(&element, lane)| !has(element, lane)).fold(
            vector,
            |vector, (&element, lane)| {
                let element = self.scalar(b, element);
                b.insert_at(element, vector, &[lane])
            },
        )
    }
}

/// The vector of type `ty` that has most of these elements in place, and how many.
fn best_base(ir: &Ir, ty: Type, elements: &[Element]) -> (Option<Value>, usize) {
    let in_place = |(&element, own)| match element {
        Element::Lane(vector, lane) if lane == own && vector.ty(ir) == ty => Some(vector),
        _ => None,
    };
    let bases = || elements.iter().zip(0..).filter_map(in_place);
    let counted = bases().map(|base| (Some(base), bases().filter(|&other| other == base).count()));
    counted.max_by_key(|&(_, count)| count).unwrap_or_default()
}

fn constant_bits(ir: &Ir, element: Element) -> Option<u128> {
    match element {
        Element::Scalar(value) => value.constant(ir)?.splat_bits(ir),
        Element::Lane(vector, lane) => Some(vector.constant(ir)?.as_dense(ir)?.bits(lane as usize)),
    }
}

/// One shuffle, if the elements are lanes of at most two vectors of one type. Masks may change their width.
fn shuffle(b: &mut Builder, elements: &[Element]) -> Option<Value> {
    let (mut sources, mut mask) = (Values::new(), SmallVec::<[i64; 4]>::new());
    for &element in elements {
        let Element::Lane(vector, lane) = element else { return None };
        sources.extend((!sources.contains(&vector)).then_some(vector));
        mask.push(lane + if vector == sources[0] { 0 } else { length(b, sources[0].ty(b)) as i64 });
    }
    let is_possible = sources.len() <= 2 && sources.iter().all(|source| source.ty(b) == sources[0].ty(b));
    is_possible.then(|| ShuffleOp::build(b, sources[0], sources[sources.len() - 1]).with("mask", &mask[..]).value())
}
