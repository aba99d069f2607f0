use glam::Vec3A;

/// Bounds around ever larger groups of leaves. Node `i` of a level holds nodes `2i` and `2i + 1` of the one below.
#[derive(Clone, Debug)]
pub(super) struct Tree<B> {
    levels: Vec<Vec<B>>,
}

/// A place in a [`Tree`]. At level 0, `index` is a leaf's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Node {
    pub level: usize,
    pub index: usize,
}

impl<B: Copy> Tree<B> {
    pub fn new(leaves: Vec<B>, union: impl Fn(B, B) -> B) -> Self {
        let parents = |level: &Vec<B>| {
            (level.len() > 1).then(|| level.chunks(2).map(|pair| union(pair[0], pair[pair.len() - 1])).collect())
        };
        Self { levels: std::iter::successors(Some(leaves), parents).collect() }
    }

    pub fn root(&self) -> Option<Node> {
        (!self.levels[0].is_empty()).then_some(Node { level: self.levels.len() - 1, index: 0 })
    }

    pub fn bounds(&self, node: Node) -> &B {
        &self.levels[node.level][node.index]
    }

    /// The one or two nodes under a node that is no leaf.
    pub fn children(&self, node: Node) -> impl Iterator<Item = Node> + Clone + use<B> {
        let level = node.level - 1;
        (2 * node.index..self.levels[level].len().min(2 * node.index + 2)).map(move |index| Node { level, index })
    }

    /// The same, each with its `key`, the least first.
    #[inline]
    pub fn children_by<K: Fn(&B) -> f64>(&self, node: Node, key: K) -> impl Iterator<Item = (f64, Node)> + use<B, K> {
        let mut children = self.children(node).map(|child| (key(self.bounds(child)), child));
        let mut both = [children.next(), children.next()];
        if matches!(both, [Some(first), Some(second)] if second.0 < first.0) {
            both.reverse();
        }
        both.into_iter().flatten()
    }
}

/// Orders items so that a [`Tree`] whose leaves are runs of `per_leaf` of them keeps neighbours together.
pub(super) fn arrange<T>(items: &mut [T], per_leaf: usize, centre: &impl Fn(&T) -> [f32; 3]) {
    if items.len() > per_leaf {
        let (low, high) = (items.iter().step_by(items.len() / 64 + 1).map(centre).map(Vec3A::from))
            .fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(low, high), point| (low.min(point), high.max(point)));
        let axis = (high - low).max_position();
        let half = items.len().div_ceil(per_leaf).next_power_of_two() / 2 * per_leaf;
        items.select_nth_unstable_by(half, |a, b| centre(a)[axis].total_cmp(&centre(b)[axis]));
        let (first, second) = items.split_at_mut(half);
        arrange(first, per_leaf, centre);
        arrange(second, per_leaf, centre);
    }
}
