//! Tells what stayed in its place from what moved.

/// Each item is its earlier position and its weight. Marks the heaviest choice of items that are still
/// in their earlier order.
pub fn in_order(items: &[(usize, u64)]) -> Vec<bool> {
    if items.is_sorted_by_key(|item| item.0) {
        return vec![true; items.len()];
    }
    let mut positions: Vec<usize> = items.iter().map(|item| item.0).collect();
    positions.sort_unstable();
    // A Fenwick tree over the positions, of the heaviest chain so far and its last item.
    let mut heaviest: Vec<(u64, Option<usize>)> = vec![(0, None); items.len() + 1];
    let heaviest_below = |heaviest: &[(u64, Option<usize>)], rank: usize| {
        let covering = std::iter::successors(Some(rank), |&at| (at > 0).then(|| at & (at - 1)));
        covering.map(|at| heaviest[at]).max().unwrap_or_default()
    };
    let mut previous = Vec::with_capacity(items.len());
    for (index, &(position, weight)) in items.iter().enumerate() {
        let rank = positions.partition_point(|&other| other < position);
        let (total, last) = heaviest_below(&heaviest, rank);
        previous.push(last);
        let mut at = rank + 1;
        while at < heaviest.len() {
            heaviest[at] = heaviest[at].max((total + weight, Some(index)));
            at += 1 << at.trailing_zeros();
        }
    }
    let mut stayed = vec![false; items.len()];
    for index in std::iter::successors(heaviest_below(&heaviest, items.len()).1, |&index| previous[index]) {
        stayed[index] = true;
    }
    stayed
}
