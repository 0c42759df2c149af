//! Optimal length-limited prefix codes.

use crate::alphabet::LITLEN_SYMBOLS;

/// Fills `lengths` with an optimal code of at most `limit` bits. Unused symbols get length 0, and
/// a lone symbol gets length 1.
pub fn code_lengths(counts: &[u32], limit: usize, lengths: &mut [u8]) {
    let mut leaves = [0u64; LITLEN_SYMBOLS];
    let mut used = 0;
    for (symbol, &count) in counts.iter().enumerate() {
        leaves[used] = u64::from(count) << 16 | symbol as u64;
        used += usize::from(count > 0);
    }
    let leaves = &mut leaves[..used];
    leaves.sort_unstable();
    let weights: Vec<u32> = leaves.iter().map(|leaf| (leaf >> 16) as u32).collect();
    let mut depths = if used < 2 {
        vec![1; used]
    } else {
        huffman_depths(&weights)
    };
    if depths
        .first()
        .is_some_and(|&deepest| usize::from(deepest) > limit)
    {
        depths = package_merge(&weights, limit);
    }
    lengths.fill(0);
    for (&leaf, depth) in leaves.iter().zip(depths) {
        lengths[usize::from(leaf as u16)] = depth;
    }
}

/// Leaf depths for two or more ascending weights. Inner nodes are made in ascending order too, so
/// two queues do the work of a heap.
fn huffman_depths(weights: &[u32]) -> Vec<u8> {
    let count = weights.len();
    let mut inner = [u32::MAX; LITLEN_SYMBOLS];
    let mut parents = [0u16; 2 * LITLEN_SYMBOLS];
    let (mut leaf, mut node) = (0, 0);
    for made in 0..count - 1 {
        let mut sum = 0;
        for _ in 0..2 {
            let leaf_weight = weights.get(leaf).copied().unwrap_or(u32::MAX);
            let take_leaf = leaf_weight <= inner[node];
            sum += leaf_weight.min(inner[node]);
            parents[if take_leaf { leaf } else { count + node }] = (count + made) as u16;
            leaf += usize::from(take_leaf);
            node += usize::from(!take_leaf);
        }
        inner[made] = sum;
    }
    let mut depths = vec![0; 2 * count - 1];
    for node in (0..2 * count - 2).rev() {
        depths[node] = depths[usize::from(parents[node])] + 1;
    }
    depths.truncate(count);
    depths
}

/// Leaf depths of at most `limit` for ascending weights.
fn package_merge(weights: &[u32], limit: usize) -> Vec<u8> {
    // An item is its weight doubled, plus 1 for a package.
    let mut levels: Vec<Vec<u64>> = Vec::with_capacity(limit);
    for _ in 0..limit {
        let pairs = levels
            .last()
            .map_or(&[][..], |level| level.as_chunks::<2>().0);
        let mut packages = pairs
            .iter()
            .map(|[a, b]| ((a & !1) + (b & !1)) | 1)
            .peekable();
        let mut level = Vec::with_capacity(2 * weights.len());
        for leaf in weights.iter().map(|&weight| 2 * u64::from(weight)) {
            while let Some(package) = packages.next_if(|&package| package < leaf) {
                level.push(package);
            }
            level.push(leaf);
        }
        level.extend(packages);
        levels.push(level);
    }
    let mut depths = vec![0; weights.len()];
    let mut taken = 2 * weights.len() - 2;
    for level in levels.iter().rev() {
        let packages = level[..taken].iter().filter(|&&item| item & 1 == 1).count();
        depths[..taken - packages]
            .iter_mut()
            .for_each(|depth| *depth += 1);
        taken = 2 * packages;
    }
    depths
}

#[cfg(test)]
mod tests {
    fn lengths<const N: usize>(counts: [u32; N], limit: usize) -> [u8; N] {
        let mut lengths = [9; N];
        super::code_lengths(&counts, limit, &mut lengths);
        lengths
    }

    #[test]
    fn degenerate_codes() {
        assert_eq!(lengths([0, 0], 15), [0, 0]);
        assert_eq!(lengths([0, 7], 15), [0, 1]);
    }

    #[test]
    fn the_limit_flattens_the_code_as_little_as_it_can() {
        let counts = [32, 1, 0, 16, 1, 8, 2, 4];
        assert_eq!(lengths(counts, 15), [1, 6, 0, 2, 6, 3, 5, 4]);
        assert_eq!(lengths(counts, 4), [1, 4, 0, 3, 4, 3, 4, 4]);
        assert_eq!(lengths(counts, 3), [2, 3, 0, 3, 3, 3, 3, 3]);
    }
}
