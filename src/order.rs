//! Stable sorts that share one copy of the algorithm.
//!
//! The standard library's sorts are compiled anew for each closure, at about 8 KB of wasm each. These sort indices,
//! which is the same code for every caller, and then move the items into place.

use std::cmp::Ordering;

/// Sorts by a number, least first. Negate it for the greatest first.
pub fn sort_by_number<T, N: Into<f64>>(items: &mut [T], number: impl Fn(&T) -> N) {
    let order = rising(items.iter().map(|item| number(item).into()).collect());
    arrange(items, order);
}

/// Sorts by any comparison, which is slower.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let order = compared(items.len(), &|a, b| compare(&items[a], &items[b]));
    arrange(items, order);
}

/// The indices of the numbers, in the order of [`f64::total_cmp`].
#[inline(never)]
fn rising(numbers: Vec<f64>) -> Vec<usize> {
    let rank = |number: f64| {
        if number.is_sign_negative() { !number.to_bits() } else { number.to_bits() | 1 << 63 }
    };
    let mut ranked: Vec<(u64, usize)> = numbers.into_iter().map(rank).zip(0..).collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, index)| index).collect()
}

#[inline(never)]
fn compared(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

/// Brings the item at `order[i]` to `i`, one cycle of the permutation at a time.
fn arrange<T>(items: &mut [T], mut order: Vec<usize>) {
    for start in 0..order.len() {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut order[place], place);
            if source == start || source == place {
                break;
            }
            items.swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_agree_with_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        let numbers = [f32::NEG_INFINITY, -2.5, -0.0, 0.0, 1e-40, 1.0, 7.0, f32::INFINITY, f32::NAN];
        for length in 0..80 {
            let items: Vec<(f32, usize)> = (0..length).map(|i| (numbers[random.usize(..9)], i)).collect();
            let [mut expected, mut by_number, mut by_comparison] = [(); 3].map(|()| items.clone());
            expected.sort_by(|a, b| a.0.total_cmp(&b.0));
            sort_by_number(&mut by_number, |item| item.0);
            sort_by(&mut by_comparison, |a, b| a.0.total_cmp(&b.0));
            for sorted in [by_number, by_comparison] {
                assert!(sorted.iter().map(|item| item.1).eq(expected.iter().map(|item| item.1)));
            }
        }
    }
}
