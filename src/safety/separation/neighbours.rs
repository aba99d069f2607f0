//! Finds the pairs of a window that may come close, through a tree of boxes that move with their drones.

use std::ops::ControlFlow;

use glam::{Vec3A, Vec4};

use super::window::{Sketch, Window};
use crate::safety::pads::Phase;
use crate::safety::tree::{Node, Tree, arrange};

const PER_LEAF: usize = 8;

/// What a search reports to, and learns its reach from.
pub(super) trait Examiner {
    /// How close a pair must come to be of interest: one that must keep apart, or any.
    fn reach_m(&self, keeps_apart: bool) -> f32;
    /// Counts the work of comparing two leaves, and may end the search.
    fn charge(&mut self) -> ControlFlow<()>;
    fn examine(&mut self, window: &Window, a: u32, b: u32);
}

#[derive(Default)]
pub(super) struct Neighbours {
    /// The drones that are present, neighbours together. It is kept while it stays good.
    order: Vec<u32>,
    /// The summed size of the leaves when the order was made.
    fresh_size: f32,
    leaves: Vec<[Lanes; PER_LEAF / 4]>,
}

/// A box at the window's start and at its end. In between, its drones stay in the blend of the two.
#[derive(Clone, Copy)]
struct MovingBox {
    low: [Vec3A; 2],
    high: [Vec3A; 2],
    phase: Phase,
}

/// Four sketches side by side.
#[derive(Clone, Copy, Default)]
struct Lanes {
    start: [Vec4; 3],
    travel: [Vec4; 3],
    bulge: [Vec4; 3],
    slack_m: Vec4,
    /// Each [`Phase`] as its number.
    phase: Vec4,
}

struct Search<'a, E> {
    neighbours: &'a Neighbours,
    window: &'a Window,
    tree: Tree<MovingBox>,
    examiner: &'a mut E,
}

impl Neighbours {
    /// Hands `examiner` every pair that comes within its reach, and some that do not.
    pub fn search(&mut self, window: &Window, examiner: &mut impl Examiner) -> ControlFlow<()> {
        let tree = Tree::new(self.sort_into_leaves(&window.sketches), MovingBox::union);
        let Some(root) = tree.root() else { return ControlFlow::Continue(()) };
        Search { neighbours: self, window, tree, examiner }.within(root)
    }

    fn sort_into_leaves(&mut self, sketches: &[Sketch]) -> Vec<MovingBox> {
        let boxes = |order: &[u32]| -> (Vec<_>, f32) {
            let around =
                |ids: &[u32]| ids.iter().map(|&id| MovingBox::of(&sketches[id as usize])).reduce(MovingBox::union);
            let boxes: Vec<_> = order.chunks(PER_LEAF).filter_map(around).collect();
            let size = boxes.iter().map(MovingBox::size).sum();
            (boxes, size)
        };
        let present = || (0..).zip(sketches).filter(|(_, sketch)| sketch.is_present);
        let same_drones =
            self.order.len() == present().count() && self.order.iter().all(|&id| sketches[id as usize].is_present);
        let kept = same_drones.then(|| boxes(&self.order)).filter(|(_, size)| *size <= 1.25 * self.fresh_size);
        let (boxes, size) = kept.unwrap_or_else(|| {
            let middle = |(id, sketch): (u32, &Sketch)| ((sketch.start + 0.5 * sketch.travel).to_array(), id);
            let mut middles: Vec<_> = present().map(middle).collect();
            arrange(&mut middles, PER_LEAF, &|item| item.0);
            self.order = middles.into_iter().map(|(_, id)| id).collect();
            self.fresh_size = f32::INFINITY;
            boxes(&self.order)
        });
        self.fresh_size = self.fresh_size.min(size);
        self.leaves.clear();
        self.leaves.extend(self.order.chunks(PER_LEAF).map(|ids| {
            let sketch = |lane: usize| &sketches[ids[lane.min(ids.len() - 1)] as usize];
            std::array::from_fn(|half| Lanes::of(std::array::from_fn(|lane| sketch(4 * half + lane))))
        }));
        boxes
    }
}

impl<E: Examiner> Search<'_, E> {
    fn within(&mut self, node: Node) -> ControlFlow<()> {
        if node.level == 0 {
            return self.between(node, node);
        }
        let mut children = self.tree.children(node);
        children.clone().try_for_each(|child| self.within(child))?;
        children.next().zip(children.next()).map_or(ControlFlow::Continue(()), |(a, b)| self.between(a, b))
    }

    /// Searches the pairs with one drone in each of two nodes of one level.
    fn between(&mut self, a: Node, b: Node) -> ControlFlow<()> {
        if !self.tree.bounds(a).may_reach(self.tree.bounds(b), self.examiner) {
            ControlFlow::Continue(())
        } else if a.level == 0 {
            self.between_leaves(a, b);
            self.examiner.charge()
        } else {
            self.tree.children(a).try_for_each(|a| self.tree.children(b).try_for_each(|b| self.between(a, b)))
        }
    }

    fn between_leaves(&mut self, a: Node, b: Node) {
        let Neighbours { order, leaves, .. } = self.neighbours;
        for (place, &id) in order.iter().enumerate().skip(a.index * PER_LEAF).take(PER_LEAF) {
            let sketch = &self.window.sketches[id as usize];
            if a != b && !MovingBox::of(sketch).may_reach(self.tree.bounds(b), self.examiner) {
                continue;
            }
            let reach_m = [false, true].map(|keeps_apart| self.examiner.reach_m(keeps_apart));
            let [first, second] = leaves[b.index].each_ref().map(|lanes| lanes.near(sketch, reach_m));
            let mut near = first | second << 4;
            while near != 0 {
                let other = b.index * PER_LEAF + near.trailing_zeros() as usize;
                near &= near - 1;
                if place < other && other < order.len() {
                    self.examiner.examine(self.window, id, order[other]);
                }
            }
        }
    }
}

impl MovingBox {
    #[inline]
    fn of(sketch: &Sketch) -> Self {
        let low = sketch.start + sketch.bulge.min(Vec3A::ZERO) - sketch.slack_m;
        let high = sketch.start + sketch.bulge.max(Vec3A::ZERO) + sketch.slack_m;
        Self { low: [low, low + sketch.travel], high: [high, high + sketch.travel], phase: sketch.phase }
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Self {
            low: [self.low[0].min(other.low[0]), self.low[1].min(other.low[1])],
            high: [self.high[0].max(other.high[0]), self.high[1].max(other.high[1])],
            phase: self.phase.max(other.phase),
        }
    }

    fn size(&self) -> f32 {
        (self.high[0] - self.low[0] + self.high[1] - self.low[1]).element_sum()
    }

    #[inline]
    fn may_reach(&self, other: &Self, examiner: &impl Examiner) -> bool {
        let lasting_gap = |a: &Self, b: &Self| (b.low[0] - a.high[0]).min(b.low[1] - a.high[1]);
        let gap = lasting_gap(self, other).max(lasting_gap(other, self)).max(Vec3A::ZERO);
        gap.length_squared() < examiner.reach_m(self.phase.keeps_apart_from(other.phase)).powi(2)
    }
}

impl Lanes {
    #[inline]
    fn of(sketches: [&Sketch; 4]) -> Self {
        let lanes = |value: &dyn Fn(&Sketch) -> f32| Vec4::from_array(sketches.map(value));
        let axes = |vectors: [Vec3A; 4]| [0, 1, 2].map(|axis| Vec4::from_array(vectors.map(|vector| vector[axis])));
        Self {
            start: axes(sketches.map(|sketch| sketch.start)),
            travel: axes(sketches.map(|sketch| sketch.travel)),
            bulge: axes(sketches.map(|sketch| sketch.bulge)),
            slack_m: lanes(&|sketch| sketch.slack_m),
            phase: lanes(&|sketch| f32::from(sketch.phase as u8)),
        }
    }

    /// A bit for each lane that may come within reach of `sketch`: the second reach if the two must keep apart.
    #[inline]
    fn near(&self, sketch: &Sketch, reach_m: [f32; 2]) -> u32 {
        let minus = |lanes: &[Vec4; 3], own: Vec3A| [lanes[0] - own.x, lanes[1] - own.y, lanes[2] - own.z];
        let dot = |a: &[Vec4; 3], b: &[Vec4; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let (apart, drift) = (minus(&self.start, sketch.start), minus(&self.travel, sketch.travel));
        let share = (-dot(&apart, &drift) / (dot(&drift, &drift) + 1e-20)).max(Vec4::ZERO).min(Vec4::ONE);
        let closest = [apart[0] + drift[0] * share, apart[1] + drift[1] * share, apart[2] + drift[2] * share];
        // Neighbours that speed up together have the same bulge, which then costs no margin.
        let bulge = minus(&self.bulge, sketch.bulge);
        let margin_m = bulge[0].abs() + bulge[1].abs() + bulge[2].abs() + self.slack_m + sketch.slack_m;
        let keeps_apart = (self.phase + f32::from(sketch.phase as u8)).cmpge(Vec4::splat(Phase::APART_FROM_SUM.into()));
        let within_m = Vec4::select(keeps_apart, Vec4::splat(reach_m[1]), Vec4::splat(reach_m[0])) + margin_m;
        dot(&closest, &closest).cmplt(within_m * within_m).bitmask()
    }
}
