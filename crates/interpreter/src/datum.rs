//! What a value holds while a program runs.

use std::rc::Rc;

use terrace_dialects::func::FuncOp;
use terrace_ir::SmallVec;

use crate::buffer::BufferView;

/// Numbers are their bits, zero-extended.
#[derive(Clone)]
pub enum Datum {
    Scalar(u128),
    /// The elements in row-major order.
    Vector(Rc<[u128]>),
    MemRef(Rc<BufferView>),
    Function(FuncOp),
}

pub type Data = SmallVec<[Datum; 2]>;

impl Datum {
    pub fn index(value: i64) -> Self {
        Self::Scalar((value as u64).into())
    }

    /// The elements of a vector, or a scalar as the only one.
    pub fn elements(&self) -> &[u128] {
        match self {
            Self::Scalar(bits) => std::slice::from_ref(bits),
            Self::Vector(elements) => elements,
            _ => &[],
        }
    }

    pub fn bits(&self) -> u128 {
        self.elements()[0]
    }

    /// The element at `position`, where a scalar stands for every element.
    pub fn element(&self, position: usize) -> u128 {
        if let Self::Vector(elements) = self { elements[position] } else { self.bits() }
    }

    /// A vector of these elements, or the only one as a scalar.
    pub fn of(is_vector: bool, elements: impl IntoIterator<Item = u128>) -> Self {
        let mut elements = elements.into_iter();
        if is_vector { Self::Vector(elements.collect()) } else { Self::Scalar(elements.next().unwrap_or(0)) }
    }
}

impl From<BufferView> for Datum {
    fn from(view: BufferView) -> Self {
        Self::MemRef(Rc::new(view))
    }
}
