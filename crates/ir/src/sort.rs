//! Stable sorts that share their code. The standard library's are compiled anew for each caller, at some 4 kB each,
//! which the playground would have to download.

use std::cmp::Ordering;

use smallvec::SmallVec;

/// Sorts by a comparison, and keeps equal items in their order.
pub fn sort_by<T>(items: &mut [T], mut compare: impl FnMut(&T, &T) -> Ordering) {
    if !items.is_sorted_by(|a, b| compare(a, b).is_le()) {
        for (a, b) in swaps(items.len(), &mut |a, b| compare(&items[a], &items[b])).into_iter().enumerate() {
            items.swap(a, b);
        }
    }
}

/// Sorts by a key, and keeps items with equal keys in their order.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], mut key: impl FnMut(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

/// For each position in turn, the one to swap it with.
fn swaps(count: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> SmallVec<[usize; 8]> {
    let mut order: SmallVec<[usize; 8]> = (0..count).collect();
    order.sort_by(|&a, &b| compare(a, b));
    // Where the item that started at each position now is, and where the item at each position started.
    let mut places: SmallVec<[usize; 8]> = (0..count).collect();
    let mut origins = places.clone();
    for (position, wanted) in order.iter_mut().enumerate() {
        let (from, displaced) = (places[*wanted], origins[position]);
        (places[displaced], origins[from], *wanted) = (from, displaced, from);
    }
    order
}

#[test]
fn it_agrees_with_the_standard_stable_sort() {
    for count in 0..100_usize {
        let mut items: Vec<_> =
            (0..count).map(|position| ((position * position * 31 + count) % 17, position)).collect();
        let mut expected = items.clone();
        expected.sort_by_key(|&(key, _)| key);
        sort_by_key(&mut items, |&(key, _)| key);
        assert_eq!(items, expected);
    }
}
