//! A sort that is compiled only once.
//!
//! The standard sort is monomorphised for each element type and comparison. Those copies took a
//! tenth of this crate's build time, which every user of the macros waits for.

use std::cmp::Ordering;

/// Sorts `items` by `compare`. Equal items keep their order.
pub fn sort_by<T>(items: &mut [T], compare: &dyn Fn(&T, &T) -> Ordering) {
    let swaps = swaps_to_sort(items.len(), &|a, b| compare(&items[a], &items[b]));
    for (position, other) in swaps.into_iter().enumerate() {
        items.swap(position, other);
    }
}

/// Returns, for each position in turn, the position to swap it with.
#[inline]
fn swaps_to_sort(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..len).collect();
    order.sort_unstable_by(|a, b| compare(*a, *b).then(a.cmp(b)));
    for position in 0..len {
        // An item that started at an earlier position has already been swapped: follow it.
        while order[position] < position {
            order[position] = order[order[position]];
        }
    }
    order
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_agrees_with_the_standard_sort() {
        for len in 0..200_usize {
            let mut ours = Vec::from_iter((0..len).map(|n| (n * n * 31 % 17, n)));
            let mut theirs = ours.clone();
            super::sort_by(&mut ours, &|a, b| a.0.cmp(&b.0));
            theirs.sort_by_key(|item| item.0);
            assert_eq!(ours, theirs);
        }
    }
}
