//! Bounds seen from above, as their low and high corners.

use glam::DVec2;

pub(crate) fn around(points: impl IntoIterator<Item = DVec2>) -> Option<[DVec2; 2]> {
    points.into_iter().map(|point| [point; 2]).reduce(union)
}

pub(super) fn union(a: [DVec2; 2], b: [DVec2; 2]) -> [DVec2; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}
