//! Which drones need a new segment of motion, and when.
//!
//! The GPU holds two for each drone. While one is flown, the next is sent ahead. All segments of a plan end together,
//! so each block of drones does that at its own share of the way, which spreads the work over the frames.

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::shaders::FIRST_BANK_BIT;
use crate::motion::{INSTANT_S, MotionSegment, MotionSource, SegmentAt};

const DRONES_PER_BLOCK: usize = 256;
/// The most segments that are sent at once.
pub(super) const BATCH: usize = 512 * DRONES_PER_BLOCK;
/// Fewer segments than this are made before a second thread has woken.
const SEGMENTS_PER_TASK: usize = 64;
/// The last block sends ahead after this share of the time that is left.
const LATEST_SHARE: f64 = 0.8;

/// Rounding can leave a segment shorter than this between two others. It is not sent ahead in place of the next.
const SLIVER_S: f64 = INSTANT_S / 10.0;

/// What the GPU holds for one drone.
#[derive(Clone, Copy)]
struct Held {
    /// When its later segment runs out.
    until_s: f64,
    /// When to send the one after that.
    due_s: f64,
    later_bank: u8,
}

struct Block {
    drones: Vec<Held>,
    /// The earliest of its drones'.
    due_s: f64,
}

pub(super) struct Schedule {
    blocks: Vec<Block>,
    batch: Vec<MotionSegment>,
}

impl Schedule {
    const NOTHING: Held = Held { until_s: f64::NEG_INFINITY, due_s: f64::NEG_INFINITY, later_bank: 0 };

    /// With every drone due.
    pub fn new(count: usize) -> Self {
        let block = |first| Block {
            drones: vec![Self::NOTHING; DRONES_PER_BLOCK.min(count - first)],
            due_s: Self::NOTHING.due_s,
        };
        let blocks = (0..count).step_by(DRONES_PER_BLOCK).map(block).collect();
        Self { blocks, batch: vec![MotionSegment::zeroed(); count.min(BATCH)] }
    }

    /// Makes every drone due, as after a change of motion or a step back in time.
    pub fn restart(&mut self) {
        self.blocks.par_iter_mut().with_min_len(256).for_each(|block| {
            block.drones.fill(Self::NOTHING);
            block.due_s = Self::NOTHING.due_s;
        });
    }

    /// Hands `send` a segment for every drone that is due at `time_s`, in batches.
    pub fn renew<E>(
        &mut self,
        source: &dyn MotionSource,
        time_s: f64,
        mut send: impl FnMut(&[MotionSegment]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut due: Vec<_> = self.blocks.iter_mut().enumerate().filter(|(_, block)| block.due_s <= time_s).collect();
        for blocks in due.chunks_mut(BATCH / DRONES_PER_BLOCK) {
            let mut room = &mut self.batch[..];
            let parts = blocks.iter_mut().map(|(index, block)| {
                let count = block.drones.iter().filter(|held| held.due_s <= time_s).count();
                (*index, &mut **block, room.split_off_mut(..count).expect("a batch has room for its blocks"))
            });
            let parts: Vec<_> = parts.collect();
            let count = parts.iter().map(|(.., part)| part.len()).sum();
            let least_parts = (SEGMENTS_PER_TASK * parts.len()).div_ceil(count);
            parts.into_par_iter().with_min_len(least_parts).for_each_init(
                || source.segments(),
                |segment_at, (index, block, part)| block.renew(index, segment_at, time_s, part),
            );
            send(&self.batch[..count])?;
        }
        Ok(())
    }
}

impl Block {
    fn renew(&mut self, index: usize, segment_at: &mut SegmentAt, time_s: f64, part: &mut [MotionSegment]) {
        const GOLDEN_RATIO: f64 = 0.618_033_988_7;
        let share = LATEST_SHARE * ((index + 1) as f64 * GOLDEN_RATIO).fract();
        let due = (index * DRONES_PER_BLOCK..).zip(&mut self.drones).filter(|(_, held)| held.due_s <= time_s);
        for ((slot, held), out) in due.zip(part) {
            let (is_ahead, later_bank) = (held.until_s > time_s, held.later_bank ^ 1);
            let from_s = if is_ahead { held.until_s + SLIVER_S } else { time_s };
            // Where both have run out, both are replaced.
            let banks = if is_ahead { 1 << later_bank } else { 0b11 };
            let (segment, until_s) = segment_at(slot, from_s);
            *out = segment;
            out.address = slot as u32 + banks * FIRST_BANK_BIT;
            *held = Held { until_s, due_s: from_s + share * (until_s - from_s), later_bank };
        }
        self.due_s = self.drones.iter().map(|held| held.due_s).fold(f64::INFINITY, f64::min);
    }
}
