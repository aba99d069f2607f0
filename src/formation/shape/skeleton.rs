//! The centre lines of ink.

use std::collections::HashSet;

use glam::Vec2;

use super::picture::{INK, Picture};

/// Ink thinned to lines one pixel wide.
pub(super) struct Skeleton<'a> {
    picture: &'a Picture,
    set: Vec<bool>,
}

impl<'a> Skeleton<'a> {
    /// Peels the ink by Guo and Hall's rule, which keeps right angles square.
    pub fn of(picture: &'a Picture) -> Self {
        let mut set: Vec<_> = picture.coverage.iter().map(|&coverage| coverage >= INK).collect();
        let mut queued: Vec<_> = picture.depth.iter().map(|&depth| depth > 0.0 && depth < 1.5).collect();
        let mut rim: Vec<_> = (0..set.len()).filter(|&pixel| queued[pixel]).collect();
        let (mut idle, mut side) = (0, 0);
        while idle < 2 {
            let can_go = |pixel: &mut usize| is_peelable(picture.neighbours(*pixel).map(|near| set[near]), side);
            let peeled: Vec<_> = rim.extract_if(.., can_go).collect();
            peeled.iter().for_each(|&pixel| set[pixel] = false);
            let exposed = peeled.iter().flat_map(|&pixel| picture.neighbours(pixel));
            rim.extend(exposed.filter(|&near| set[near] && !std::mem::replace(&mut queued[near], true)));
            idle = if peeled.is_empty() { idle + 1 } else { 0 };
            side = 4 - side;
        }
        Self { picture, set }
    }

    pub fn contains(&self, pixel: usize) -> bool {
        self.set[pixel]
    }

    /// The lines of one piece of ink, from each end or junction to the next.
    pub fn lines(&mut self, piece: &[usize]) -> Vec<Vec<Vec2>> {
        // Thinning leaves a spur towards each sharp corner.
        for chain in self.chains(piece).iter().filter(|chain| self.is_spur(chain)).cloned().collect::<Vec<_>>() {
            chain[..chain.len() - 1].iter().for_each(|&pixel| self.set[pixel] = false);
        }
        let chains = self.chains(piece);
        let ends = chains.iter().flat_map(|chain| [chain[0], chain[chain.len() - 1]]);
        let junctions: Vec<_> = ends.filter(|&end| self.links(end).count() > 2).collect();
        chains.iter().map(|chain| self.straightened(chain, &junctions)).collect()
    }

    fn is_spur(&self, chain: &[usize]) -> bool {
        let (tip, root) = (chain[0], chain[chain.len() - 1]);
        let length = self.picture.point(tip).distance(self.picture.point(root));
        let (tip_depth, root_depth) = (self.picture.depth[tip], self.picture.depth[root]);
        self.links(tip).count() == 1 && self.links(root).count() > 2 && length + tip_depth < 1.6 * root_depth
    }

    /// Lines bend as they near a junction, and a crossing often thins to two junctions: both are undone.
    fn straightened(&self, chain: &[usize], junctions: &[usize]) -> Vec<Vec2> {
        let picture = self.picture;
        let mut points: Vec<_> = chain.iter().map(|&pixel| picture.point(pixel)).collect();
        for end in [chain[chain.len() - 1], chain[0]] {
            if self.links(end).count() > 2 {
                let (here, radius) = (picture.point(end), picture.depth[end]);
                let all = junctions.iter().map(|&junction| picture.point(junction));
                let near: Vec<_> = all.filter(|junction| junction.distance(here) <= 1.2 * radius).collect();
                while points.len() > 1 && points[points.len() - 1].distance(here) < radius {
                    points.pop();
                }
                points.push(near.iter().sum::<Vec2>() / near.len() as f32);
            }
            points.reverse();
        }
        points
    }

    /// Runs of pixels between ends and junctions, starting at a free end if they have one; then loops.
    fn chains(&self, piece: &[usize]) -> Vec<Vec<usize>> {
        let mut pixels: Vec<_> = piece.iter().copied().filter(|&pixel| self.set[pixel]).collect();
        pixels.sort_by_cached_key(|&pixel| (self.links(pixel).count() == 2, self.links(pixel).count(), pixel));
        let mut walked = HashSet::new();
        let mut first_walk = |a: usize, b: usize| walked.insert((a.min(b), a.max(b)));
        let mut chains = Vec::new();
        for start in pixels {
            if self.links(start).count() == 0 {
                chains.push(vec![start]);
            }
            for mut pixel in self.links(start) {
                if first_walk(start, pixel) {
                    let mut chain = vec![start, pixel];
                    while self.links(pixel).count() == 2
                        && let Some(next) = self.links(pixel).find(|&next| first_walk(pixel, next))
                    {
                        chain.push(next);
                        pixel = next;
                    }
                    chains.push(chain);
                }
            }
        }
        chains
    }

    /// Neighbours on the line. A diagonal one counts only if there is no way round to it.
    fn links(&self, pixel: usize) -> impl Iterator<Item = usize> + use<> {
        let near = self.picture.neighbours(pixel);
        let set = near.map(|near| self.set[near]);
        (0..8).filter(move |&i| set[i] && (i % 2 == 0 || !(set[i - 1] || set[(i + 1) % 8]))).map(move |i| near[i])
    }
}

/// Whether a pixel with these neighbours can go, without cutting or shortening a line. `side` is 0 or 4.
fn is_peelable(neighbours: [bool; 8], side: usize) -> bool {
    let set = |i: usize| neighbours[(i + side) % 8];
    let count = |test: &dyn Fn(usize) -> bool| [0, 2, 4, 6].into_iter().filter(|&i| test(i)).count();
    let groups = count(&|i| !set(i) && (set(i + 1) || set(i + 2)));
    let company = count(&|i| set(i + 7) || set(i)).min(count(&|i| set(i) || set(i + 1)));
    groups == 1 && (2..=3).contains(&company) && !((set(4) || set(5) || !set(7)) && set(6))
}
