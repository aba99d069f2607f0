use super::picture::{INK, Picture};

/// Ink thinned to lines one pixel wide.
pub(super) struct Skeleton<'a> {
    pub picture: &'a Picture,
    set: Vec<bool>,
}

impl<'a> Skeleton<'a> {
    /// Peels the ink by Guo and Hall's rule.
    pub fn of(picture: &'a Picture) -> Self {
        let mut set: Vec<_> = picture.coverage.iter().map(|&coverage| coverage >= INK).collect();
        let mut queued: Vec<_> = picture.depth.iter().map(|&depth| depth > 0.0 && depth < 1.5).collect();
        let mut rim: Vec<_> = (0..set.len()).filter(|&pixel| queued[pixel]).collect();
        let peelable: [bool; 256] = std::array::from_fn(is_peelable);
        let (mut idle, mut side) = (0, 0);
        while idle < 2 {
            let pattern =
                |pixel| picture.neighbours(pixel).iter().fold(0, |bits, &near| bits >> 1 | u8::from(set[near]) << 7);
            let can_go = |pixel: &mut usize| peelable[usize::from(pattern(*pixel).rotate_right(side))];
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

    /// Neighbours on the line. A diagonal one counts only if there is no way round to it.
    pub fn links(&self, pixel: usize) -> impl Iterator<Item = usize> + use<> {
        let near = self.picture.neighbours(pixel);
        let set = near.map(|near| self.set[near]);
        (0..8).filter(move |&i| set[i] && (i % 2 == 0 || !(set[i - 1] || set[(i + 1) % 8]))).map(move |i| near[i])
    }
}

/// Whether a pixel with these neighbours, a bit each, can go without cutting or shortening a line.
fn is_peelable(neighbours: usize) -> bool {
    let set = |i: usize| neighbours >> (i % 8) & 1 == 1;
    let count = |test: &dyn Fn(usize) -> bool| [0, 2, 4, 6].into_iter().filter(|&i| test(i)).count();
    let groups = count(&|i| !set(i) && (set(i + 1) || set(i + 2)));
    let company = count(&|i| set(i + 7) || set(i)).min(count(&|i| set(i) || set(i + 1)));
    groups == 1 && (2..=3).contains(&company) && !((set(4) || set(5) || !set(7)) && set(6))
}
