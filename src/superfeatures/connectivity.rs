//! Which features of one image are neighbours: the paper's adjacency matrices D and M.

use super::pairs::Pair;

/// For each feature, those that share a superfeature with it or with one of its partners, in order.
pub fn connect(features: usize, pairs: impl IntoIterator<Item = Pair>) -> Vec<Vec<usize>> {
    let mut direct = vec![Vec::new(); features];
    for [a, b] in pairs {
        direct[a].push(b);
        direct[b].push(a);
    }
    let neighbours_of = |(own, partners): (usize, &Vec<usize>)| {
        let mut connected = vec![false; features];
        let propagated = partners.iter().flat_map(|&partner| &direct[partner]);
        partners.iter().chain(propagated).for_each(|&other| connected[other] = true);
        (0..features).filter(|&other| connected[other] && other != own).collect()
    };
    direct.iter().enumerate().map(neighbours_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn connections_pass_through_one_feature_only() {
        let expected = [vec![1, 2], vec![0, 2, 3], vec![0, 1, 3], vec![1, 2], vec![]];
        assert_eq!(connect(5, [[0, 1], [2, 1], [2, 3]]), expected);
    }
}
