//! An append-only table that gives equal values the same index.
//!
//! Reading takes no lock and entries never move, so threads share one table and references into
//! it live as long as the table. The order of indices depends on thread timing: nothing that is
//! printed may be sorted by them.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

const SHARDS: usize = 8;

pub(crate) struct Interner<T> {
    values: boxcar::Vec<T>,
    /// Each entry is an index into `values` and its hash, so that growing hashes nothing again.
    shards: [Mutex<HashTable<(u32, u64)>>; SHARDS],
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: boxcar::Vec::new(), shards: Default::default() }
    }
}

impl<T> Interner<T> {
    #[inline]
    pub fn get(&self, index: usize) -> &T {
        &self.values[index]
    }

    /// The index of the value equal to `key`, which `make` turns into one if there is none yet.
    pub fn intern<K, Q>(&self, key: K, make: impl FnOnce(K) -> T) -> usize
    where
        K: Borrow<Q>,
        T: Borrow<Q>,
        Q: Hash + Eq + ?Sized,
    {
        let hash = FxBuildHasher.hash_one(key.borrow());
        let mut shard = self.shards[(hash >> 20) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        let is_key = |&(index, other): &(u32, u64)| other == hash && self.get(index as usize).borrow() == key.borrow();
        if let Some(&(index, _)) = shard.find(hash, is_key) {
            return index as usize;
        }
        let index = self.values.push(make(key));
        shard.insert_unique(hash, (index as u32, hash), |&(_, hash)| hash);
        index
    }
}
