//! What is asked of one buffer: when its contents must stay as they are, and when it is written.
//!
//! Both are kept in order of time. Comparing two buffers, or merging them, then takes time in
//! proportion to the smaller, which keeps the whole analysis near-linear.

use std::collections::BTreeSet;
use std::mem::swap;

use terrace_ir::{Use, Value};

use super::timeline::Time;

/// A stretch of time in which an operand needs its buffer left alone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lease {
    /// The logarithm of its length. A lease of some scale that holds at a given time cannot have begun long before.
    scale: u32,
    after: Time,
    until: Time,
    /// The operand. It is only missing from the bounds of a search.
    holder: Option<Use>,
    /// From when on a write would be met by a later iteration, if the holder is in a loop.
    pub repeats_from: Time,
    /// Whether the holder is writing, and not reading.
    pub is_for_writing: bool,
}

impl Lease {
    /// A lease for reading.
    pub fn new(holder: Use, after: Time, until: Time) -> Self {
        let scale = until.saturating_sub(after).max(1).ilog2();
        Self { scale, after, until, holder: Some(holder), ..Self::bound(0, 0) }
    }

    /// The operand that needs it.
    pub fn holder(&self) -> Use {
        self.holder.expect("a stored lease has a holder")
    }

    fn bound(scale: u32, after: Time) -> Self {
        Self { scale, after, until: 0, holder: None, repeats_from: Time::MAX, is_for_writing: false }
    }
}

/// The demands of all the tensors that may share a buffer.
#[derive(Default)]
pub struct Tenancy {
    pub leases: BTreeSet<Lease>,
    /// The writes that are made in place, likewise with an operand unless they bound a search.
    pub writes: BTreeSet<(Time, Option<Use>)>,
    /// One of the tensors, if its buffer must never be written.
    pub read_only: Option<Value>,
    /// When the first of the tensors is made.
    pub since: Time,
}

impl Tenancy {
    /// A lease here and a write of `other` within it, for which `matters` holds.
    pub fn broken_by(&self, other: &Self, matters: &dyn Fn(&Lease, Use) -> bool) -> Option<(Lease, Use)> {
        let test = |lease: &Lease, write: Option<Use>| {
            write.filter(|&write| matters(lease, write)).map(|write| (*lease, write))
        };
        if self.leases.len() <= 16 * other.writes.len() {
            let mut leases = self.leases.iter().filter(|lease| lease.after < lease.until);
            return leases.find_map(|lease| {
                let mut within = other.writes.range((lease.after + 1, None)..(lease.until + 1, None));
                within.find_map(|&(_, write)| test(lease, write))
            });
        }
        other.writes.iter().find_map(|&(time, write)| self.held_at(time).find_map(|lease| test(lease, write)))
    }

    /// Takes over the demands of `other`.
    pub fn absorb(&mut self, mut other: Self) {
        if self.leases.len() + self.writes.len() < other.leases.len() + other.writes.len() {
            swap(self, &mut other);
        }
        self.leases.extend(other.leases);
        self.writes.extend(other.writes);
        self.read_only = self.read_only.or(other.read_only);
        self.since = self.since.min(other.since);
    }

    fn held_at(&self, time: Time) -> impl Iterator<Item = &Lease> {
        let scales = 0..=self.leases.last().map_or(0, |longest| longest.scale);
        let near = move |scale| Lease::bound(scale, time.saturating_sub(2 << scale))..Lease::bound(scale, time);
        scales.flat_map(move |scale| self.leases.range(near(scale))).filter(move |lease| time <= lease.until)
    }
}
