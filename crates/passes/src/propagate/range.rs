//! The values that an integer may have, read both as unsigned and as signed.

use num_bigint::BigInt;
use num_integer::Integer;

/// The whole numbers from `low` to `high`, both included.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Interval {
    pub low: BigInt,
    pub high: BigInt,
}

impl Interval {
    pub fn new(low: impl Into<BigInt>, high: impl Into<BigInt>) -> Self {
        Self { low: low.into(), high: high.into() }
    }

    /// All that `width` bits can stand for.
    pub fn full(width: u32, is_signed: bool) -> Self {
        let count = BigInt::from(1) << width;
        let low = if is_signed { -(&count >> 1_u32) } else { BigInt::ZERO };
        Self { high: &low + count - 1, low }
    }

    /// The results of a function that is monotonic in each argument when the other is fixed.
    pub fn corners(&self, other: &Self, function: fn(&BigInt, &BigInt) -> BigInt) -> Self {
        let mut corners =
            [(&self.low, &other.low), (&self.low, &other.high), (&self.high, &other.low), (&self.high, &other.high)]
                .map(|(lhs, rhs)| function(lhs, rhs));
        corners.sort();
        let [low, _, _, high] = corners;
        Self { low, high }
    }

    pub fn hull(&self, other: &Self) -> Self {
        Self::new((&self.low).min(&other.low).clone(), (&self.high).max(&other.high).clone())
    }

    /// The numbers in both. If there is none, the value is poison, and any answer will do.
    pub fn meet(&self, other: &Self) -> Self {
        let both = Self::new((&self.low).max(&other.low).clone(), (&self.high).min(&other.high).clone());
        if both.low <= both.high { both } else { other.clone() }
    }

    pub fn contains(&self, number: &BigInt) -> bool {
        (&self.low..=&self.high).contains(&number)
    }

    pub fn only(&self) -> Option<&BigInt> {
        (self.low == self.high).then_some(&self.low)
    }

    /// What is left of its numbers when each is wrapped into `window`.
    pub fn wrapped(&self, window: Self) -> Self {
        let count = &window.high - &window.low + 1;
        let shift = (&self.low - &window.low).div_floor(&count) * count;
        let moved = Self::new(&self.low - &shift, &self.high - &shift);
        if moved.high <= window.high { moved } else { window }
    }
}

/// Bounds on an integer, or on each element of a vector or tensor of them. Any other value has a width of 0.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Range {
    pub(super) width: u32,
    pub(super) unsigned: Interval,
    pub(super) signed: Interval,
}

impl Range {
    pub(super) fn full(width: u32) -> Self {
        Self { width, unsigned: Interval::full(width, false), signed: Interval::full(width, true) }
    }

    /// The low bits of any number in an interval.
    pub(super) fn of(width: u32, exact: &Interval) -> Self {
        let [unsigned, signed] = [false, true].map(|is_signed| exact.wrapped(Interval::full(width, is_signed)));
        Self { width, unsigned, signed }
    }

    pub(super) fn exactly(width: u32, number: impl Into<BigInt> + Clone) -> Self {
        Self::of(width, &Interval::new(number.clone(), number))
    }

    pub(super) fn read(&self, is_signed: bool) -> &Interval {
        if is_signed { &self.signed } else { &self.unsigned }
    }

    pub(super) fn meet(&self, other: &Self) -> Self {
        Self {
            width: self.width,
            unsigned: self.unsigned.meet(&other.unsigned),
            signed: self.signed.meet(&other.signed),
        }
    }

    pub(super) fn hull(&self, other: &Self) -> Self {
        Self {
            width: self.width,
            unsigned: self.unsigned.hull(&other.unsigned),
            signed: self.signed.hull(&other.signed),
        }
    }

    /// It cut or extended to another width.
    pub(super) fn resized(&self, width: u32, is_signed: bool) -> Self {
        let resized = Self::of(width, self.read(is_signed));
        if width <= self.width { resized.meet(&Self::of(width, self.read(!is_signed))) } else { resized }
    }

    /// The bits of the only value that it leaves.
    pub fn only(&self) -> Option<u128> {
        let signed = || Some(self.signed.only()?.mod_floor(&(BigInt::from(1) << self.width)));
        self.unsigned.only().cloned().or_else(signed).filter(|_| self.width > 0)?.try_into().ok()
    }

    /// Whether its sign bit is sure to be clear.
    pub fn is_natural(&self) -> bool {
        self.width > 0 && self.signed.low >= BigInt::ZERO
    }
}
