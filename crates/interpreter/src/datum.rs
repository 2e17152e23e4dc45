//! What a value holds while a program runs.

use std::rc::Rc;

use terrace_dialects::func::FuncOp;
use terrace_dialects::scalar::Scalar;
use terrace_ir::prelude::*;

use crate::memory::BufferView;
use crate::stop::{Fault, Outcome, limit};

/// The most numbers in a vector.
const MAX_LANES: i64 = 1 << 20;

/// The bits of a number, zero-extended, or why it has none. A complex number has its real part lowest.
pub type Number = Result<u128, Origin>;

/// The operation that a number without a value stems from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Poison(Operation),
    Uninitialized(Operation),
}

#[derive(Clone)]
pub enum Datum {
    /// A number; or a function, a memref or a tensor that is poison even in its shape.
    Scalar(Number),
    /// The numbers in row-major order.
    Vector(Rc<[Number]>),
    /// A memref; or a tensor, which is all of a row-major buffer that nothing else can change.
    Array(Rc<BufferView>),
    Function(FuncOp),
    /// A tuple; or a token, which holds nothing.
    Tuple(Rc<[Datum]>),
}

pub type Data = SmallVec<[Datum; 2]>;

/// How a value of a scalar or vector type is made of numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Format {
    /// The bits in each number.
    pub width: u32,
    pub lanes: usize,
    pub is_vector: bool,
}

impl Datum {
    pub fn index(value: i64) -> Self {
        Self::Scalar(Ok((value as u64).into()))
    }

    /// The numbers of a vector, or a scalar as the only one.
    pub fn numbers(&self) -> &[Number] {
        match self {
            Self::Scalar(number) => std::slice::from_ref(number),
            Self::Vector(numbers) => numbers,
            _ => &[],
        }
    }

    /// The number at `position`, where a scalar stands for every one.
    pub fn lane(&self, position: usize) -> Number {
        if let Self::Vector(numbers) = self { numbers[position] } else { self.numbers()[0] }
    }
}

impl From<BufferView> for Datum {
    fn from(view: BufferView) -> Self {
        Self::Array(Rc::new(view))
    }
}

impl Format {
    /// The format of `ty`, or of its elements if it is a tensor or a memref.
    pub fn of(ir: &Ir, ty: Type) -> Outcome<Self> {
        let value = if ty.is_vector(ir) { ty } else { ty.element(ir) };
        let is_vector = value.is_vector(ir);
        let width = Scalar::width(ir, if is_vector { value.element(ir) } else { value });
        let lanes = if is_vector { value.element_count(ir).unwrap_or(i64::MAX) } else { 1 };
        limit(lanes <= MAX_LANES, "a vector may have at most {} elements", &[MAX_LANES])?;
        Ok(Self { width: width.ok_or_else(|| Fault::unsupported_type(ir, ty))?, lanes: lanes as usize, is_vector })
    }

    /// The bytes that each number takes in a buffer.
    pub fn number_size(self) -> usize {
        self.width.div_ceil(8).next_power_of_two() as usize
    }

    pub fn size(self) -> i64 {
        (self.number_size() * self.lanes) as i64
    }

    /// The value that is made of the first of `numbers`.
    pub fn datum(self, numbers: impl IntoIterator<Item = Number>) -> Datum {
        let mut numbers = numbers.into_iter();
        match self.is_vector {
            true => Datum::Vector(numbers.take(self.lanes).collect()),
            false => Datum::Scalar(numbers.next().expect("a scalar has a number")),
        }
    }
}

/// The number whose bytes these are, from the lowest.
pub fn little_endian(bytes: &[u8]) -> u128 {
    bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte))
}
