//! The basis of the network simplex: a spanning tree over sources and targets, with its flows and potentials.
//!
//! Nodes `0..sources` are sources and the rest are targets. Every arc runs from a source to a target, so a node's
//! side tells which way the arc to its parent points. The nodes are also threaded on a ring in depth-first order,
//! on which each subtree is one run.
//!
//! The tree is *strongly feasible*: an arc without flow always points towards the root. Pivots keep it so, which
//! rules out cycling (Cunningham's rule). All arithmetic is on integers, so that guarantee holds exactly.

/// Whole units of mass sent from a source to a target, each counted from 0 on its own side.
#[derive(Clone, Copy, Debug)]
pub struct Shipment {
    pub from: usize,
    pub to: usize,
    pub units: i64,
}

const NONE: u32 = u32::MAX;

pub struct Tree {
    sources: usize,
    parent: Vec<u32>,
    /// The flow on the arc between a node and its parent.
    flow: Vec<i64>,
    /// The number of nodes in a node's subtree, and the last of them on the ring.
    size: Vec<u32>,
    last: Vec<u32>,
    next: Vec<u32>,
    previous: Vec<u32>,
    /// An arc's reduced cost is its cost, less its source's potential, plus its target's. Only differences matter,
    /// so potentials may wrap around.
    pub potential: Vec<i64>,
    /// Room for the two halves of a pivot's cycle.
    paths: [Vec<u32>; 2],
}

impl Tree {
    /// Grows a tree from a plan without cycles, in which every node has some mass.
    pub fn new(
        sources: usize,
        targets: usize,
        plan: &[Shipment],
        cost: impl Fn(usize, usize) -> i64,
    ) -> Self {
        let nodes = sources + targets;
        let mut tree = Self {
            sources,
            parent: vec![NONE; nodes],
            flow: vec![0; nodes],
            size: vec![1; nodes],
            last: (0..nodes as u32).collect(),
            next: vec![0; nodes],
            previous: vec![0; nodes],
            potential: vec![0; nodes],
            paths: [vec![0; nodes], vec![0; nodes]],
        };
        let order = tree.hang(plan);
        for (&node, &following) in order.iter().zip(order.iter().cycle().skip(1)) {
            tree.link(node, following);
        }
        for node in order[1..].iter().map(|&node| node as usize) {
            let parent = tree.parent[node] as usize;
            let rise =
                if node < sources { cost(node, parent - sources) } else { -cost(parent, node - sources) };
            tree.potential[node] = tree.potential[parent] + rise;
        }
        for node in order[1..].iter().rev().map(|&node| node as usize) {
            let parent = tree.parent[node] as usize;
            if tree.size[parent] == 1 {
                tree.last[parent] = tree.last[node];
            }
            tree.size[parent] += tree.size[node];
        }
        tree
    }

    /// Sets parents and flows, and returns the depth-first order. The root is a target. Each part of the plan that
    /// does not reach it hangs from it by one of its sources, on an arc without flow.
    fn hang(&mut self, plan: &[Shipment]) -> Vec<u32> {
        let nodes = self.parent.len();
        // Each node's arcs form a linked list: end 2k is shipment k seen from its source, 2k + 1 from its target.
        let node_at = |end: usize| [plan[end / 2].from, self.sources + plan[end / 2].to][end % 2];
        let mut first = vec![NONE; nodes];
        let following: Vec<u32> =
            (0..2 * plan.len()).map(|end| std::mem::replace(&mut first[node_at(end)], end as u32)).collect();
        let root = self.sources + (nodes - self.sources) / 2;
        let (mut order, mut stack) = (Vec::with_capacity(nodes), Vec::new());
        for start in std::iter::once(root).chain(0..self.sources) {
            if self.parent[start] == NONE {
                self.parent[start] = if start == root { NONE } else { root as u32 };
                stack.push(start);
            }
            while let Some(node) = stack.pop() {
                order.push(node as u32);
                let mut end = first[node];
                while end != NONE {
                    let neighbour = node_at(end as usize ^ 1);
                    if neighbour as u32 != self.parent[node] {
                        (self.parent[neighbour], self.flow[neighbour]) =
                            (node as u32, plan[end as usize / 2].units);
                        stack.push(neighbour);
                    }
                    end = following[end as usize];
                }
            }
        }
        order
    }

    /// The arcs that carry mass.
    pub fn plan(&self) -> Vec<Shipment> {
        let carrying = (0..self.flow.len()).filter(|&node| self.flow[node] > 0);
        let shipment = |node: usize| {
            let parent = self.parent[node] as usize;
            Shipment { from: node.min(parent), to: node.max(parent) - self.sources, units: self.flow[node] }
        };
        carrying.map(shipment).collect()
    }

    /// Brings in the arc between two nodes, whose reduced cost is negative, and drops the arc that it empties.
    pub fn pivot(&mut self, source: u32, target: u32, reduced_cost: i64) {
        let mut paths = std::mem::take(&mut self.paths);
        let [from_source, from_target] = self.cycle(source, target, &mut paths);
        // Along either path, arcs alternately lose and gain what the new arc carries.
        let (mut units, mut leaving, mut on_source_side) = (i64::MAX, 0, true);
        for (step, &node) in from_source.iter().enumerate().step_by(2) {
            if self.flow[node as usize] < units {
                (units, leaving) = (self.flow[node as usize], step);
            }
        }
        for (step, &node) in from_target.iter().enumerate().step_by(2) {
            if self.flow[node as usize] <= units {
                (units, leaving, on_source_side) = (self.flow[node as usize], step, false);
            }
        }
        let (losing, gaining, new_parent, shift) = match on_source_side {
            true => (from_source, from_target, target, reduced_cost),
            false => (from_target, from_source, source, -reduced_cost),
        };
        let (stem, above) = losing.split_at(leaving + 1);
        let moved = self.size[stem[leaving] as usize] as i32;
        self.push(gaining, -units, moved);
        self.push(above, units, -moved);
        self.push(stem, -units, 0);
        self.cut(stem[leaving]);
        self.turn_over(stem, units);
        self.graft(stem[0], new_parent);
        self.shift_potentials(stem[0], shift);
        self.paths = paths;
    }

    /// The paths from two nodes up to, but without, their lowest common ancestor.
    fn cycle<'a>(&self, mut left: u32, mut right: u32, paths: &'a mut [Vec<u32>; 2]) -> [&'a [u32]; 2] {
        let [lefts, rights] = paths;
        let (mut left_steps, mut right_steps) = (0, 0);
        // The node with the smaller subtree cannot be the ancestor. Which that is is a coin toss, so nothing branches on it.
        while left != right {
            (lefts[left_steps], rights[right_steps]) = (left, right);
            let (left_size, right_size) = (self.size[left as usize], self.size[right as usize]);
            let (left_climbs, right_climbs) = (left_size <= right_size, right_size <= left_size);
            left = std::hint::select_unpredictable(left_climbs, self.parent[left as usize], left);
            right = std::hint::select_unpredictable(right_climbs, self.parent[right as usize], right);
            left_steps += usize::from(left_climbs);
            right_steps += usize::from(right_climbs);
        }
        [&lefts[..left_steps], &rights[..right_steps]]
    }

    /// Adds `units` to a path's flows with alternating sign, and `growth` to its subtrees' sizes.
    fn push(&mut self, path: &[u32], mut units: i64, growth: i32) {
        for node in path.iter().map(|&node| node as usize) {
            self.flow[node] += units;
            self.size[node] = self.size[node].wrapping_add_signed(growth);
            units = -units;
        }
    }

    /// Takes a subtree off the ring.
    fn cut(&mut self, top: u32) {
        let (before, last) = (self.previous[top as usize], self.last[top as usize]);
        self.link(before, self.next[last as usize]);
        self.replace_last(self.parent[top as usize], last, before);
    }

    /// Makes the first node of `stem`, a path up to the top of a cut subtree, its new top.
    fn turn_over(&mut self, stem: &[u32], units: i64) {
        let (bottom, total) = (stem[0] as usize, self.size[stem[stem.len() - 1] as usize]);
        let (mut tail, mut child_last) = (self.last[bottom], self.last[bottom]);
        let (mut before, mut after) = (self.previous[bottom], self.next[tail as usize]);
        let mut flow = std::mem::replace(&mut self.flow[bottom], units);
        let mut size = std::mem::replace(&mut self.size[bottom], total);
        for pair in stem.windows(2) {
            // The node's run, less its old child's, is the part `before` that child and the part `after` it.
            let node = pair[1] as usize;
            let before_node = self.previous[node];
            self.link(tail, pair[1]);
            tail = std::mem::replace(&mut before, before_node);
            if self.last[node] != child_last {
                child_last = self.last[node];
                self.link(tail, after);
                (tail, after) = (child_last, self.next[child_last as usize]);
            }
            self.parent[node] = pair[0];
            flow = std::mem::replace(&mut self.flow[node], flow);
            size = std::mem::replace(&mut self.size[node], total - size);
        }
        stem.iter().for_each(|&node| self.last[node as usize] = tail);
    }

    /// Puts a cut subtree back on the ring, as the first child of `parent`.
    fn graft(&mut self, top: u32, parent: u32) {
        let last = self.last[top as usize];
        self.parent[top as usize] = parent;
        self.link(last, self.next[parent as usize]);
        self.link(parent, top);
        self.replace_last(parent, parent, last);
    }

    /// Raises a subtree's potentials, or lowers all others if they are fewer. Following the ring is the slowest
    /// part of a pivot, so the run is walked from both ends at once.
    fn shift_potentials(&mut self, top: u32, shift: i64) {
        let (inside, last) = (self.size[top as usize], self.last[top as usize]);
        let outside = self.size.len() as u32 - inside;
        let (mut front, mut back, count, shift) = match inside <= outside {
            true => (top, last, inside, shift),
            false => (self.next[last as usize], self.previous[top as usize], outside, -shift),
        };
        let nodes = self.potential.len();
        let (potential, next, previous) =
            (&mut self.potential[..], &self.next[..nodes], &self.previous[..nodes]);
        let mut raise = |node: u32| potential[node as usize] = potential[node as usize].wrapping_add(shift);
        for _ in 0..count / 2 {
            raise(front);
            raise(back);
            (front, back) = (next[front as usize], previous[back as usize]);
        }
        if count % 2 == 1 {
            raise(front);
        }
    }

    fn link(&mut self, first: u32, second: u32) {
        (self.next[first as usize], self.previous[second as usize]) = (second, first);
    }

    /// Updates `node` and those of its ancestors whose runs ended at `old`.
    fn replace_last(&mut self, mut node: u32, old: u32, new: u32) {
        while node != NONE && self.last[node as usize] == old {
            self.last[node as usize] = new;
            node = self.parent[node as usize];
        }
    }
}
