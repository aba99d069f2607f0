/// A light's colour over time: straight fades between keys, in linear RGB. Without keys it is white.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lights {
    keys: Vec<(f32, [u8; 3])>,
}

impl Lights {
    /// One colour for ever.
    pub fn steady(colour: [u8; 3]) -> Self {
        Self { keys: vec![(0.0, colour)] }
    }

    /// Fades from the last key to `colour` at `time_s`. A time that is not later makes a jump.
    pub fn fade_to(&mut self, time_s: f64, colour: [u8; 3]) {
        let time_s = self.keys.last().map_or(time_s as f32, |last| last.0.max(time_s as f32));
        match self.keys.as_mut_slice() {
            [.., before, last] if before.1 == colour && last.1 == colour => last.0 = time_s,
            _ => self.keys.push((time_s, colour)),
        }
    }

    /// Holds the last colour until `time_s`, then jumps to `colour`.
    pub fn jump_to(&mut self, time_s: f64, colour: [u8; 3]) {
        if let Some(&(_, held)) = self.keys.last() {
            self.fade_to(time_s, held);
        }
        self.fade_to(time_s, colour);
    }

    /// Times and colours in order; two keys at one time are a jump.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = (f64, [u8; 3])> + '_ {
        self.keys.iter().map(|&(time_s, colour)| (f64::from(time_s), colour))
    }

    /// The colour at `time_s`. The first and last colours hold outside the keys.
    pub fn colour_at(&self, time_s: f64) -> [u8; 3] {
        let time_s = time_s as f32;
        let (past, coming) = self.keys.split_at(self.keys.partition_point(|key| key.0 <= time_s));
        match (past.last(), coming.first()) {
            (Some(&(from_s, from)), Some(&(to_s, to))) => {
                let share = (time_s - from_s) / (to_s - from_s);
                std::array::from_fn(|c| (f32::from(from[c]) * (1.0 - share) + f32::from(to[c]) * share + 0.5) as u8)
            }
            (Some(only), None) | (None, Some(only)) => only.1,
            (None, None) => [255; 3],
        }
    }

    /// Gives back spare memory once the last key is in.
    pub fn shrink_to_fit(&mut self) {
        self.keys.shrink_to_fit();
    }
}
