//! Sending the changed slots of some columns as one block, which `shaders/upload.wgsl` unpacks.

use std::collections::VecDeque;
use std::ops::{Add, Range};

use web_time::Instant;

use super::Uploads;
use super::staging::Staging;
use crate::gpu::{Gpu, GpuError};
use crate::swarm::{Dirty, UploadPlanner};

/// However large the budget, the table of ranges stays within a fixed size.
const MAX_RANGES: usize = 1 << 20;

/// What a frame sent to the GPU for the drones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Upload {
    /// The size of the values and their table of ranges.
    pub bytes: usize,
    /// The number of separate ranges.
    pub calls: usize,
}

impl Add for Upload {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { bytes: self.bytes + other.bytes, calls: self.calls + other.calls }
    }
}

/// One value for each slot of a swarm, as bytes.
#[derive(Clone, Copy)]
pub(super) struct Column<'a> {
    bytes: &'a [u8],
    item_bytes: usize,
}

impl<'a> Column<'a> {
    pub fn of<T: bytemuck::Pod>(items: &'a [T]) -> Self {
        Self { bytes: bytemuck::cast_slice(items), item_bytes: size_of::<T>() }
    }

    fn items(self, slots: Range<u32>) -> &'a [u8] {
        &self.bytes[slots.start as usize * self.item_bytes..slots.end as usize * self.item_bytes]
    }
}

pub(super) struct Patch {
    planner: UploadPlanner,
    pub staging: Staging,
}

impl Patch {
    pub fn new(gpu: &Gpu, slots: usize, item_bytes: usize) -> Self {
        let bytes = 8 + 8 * slots.div_ceil(2).min(MAX_RANGES) + slots * item_bytes;
        Self { planner: UploadPlanner::new(slots as u32, item_bytes), staging: Staging::new(gpu, bytes) }
    }

    /// The number of slots that the last [`Patch::send`] sent.
    pub fn items(&self) -> u32 {
        self.planner.items() as u32
    }

    pub fn send(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        dirty: Dirty,
        columns: &[Column],
        uploads: Uploads,
    ) -> Result<Upload, GpuError> {
        let budget = if let Uploads::Planned { budget } = uploads { budget.clamp(1, MAX_RANGES) } else { MAX_RANGES };
        match dirty {
            Dirty::All => self.planner.plan_everything(),
            Dirty::Slots(slots) => self.planner.plan(slots, budget).expect("a swarm lists only its own slots"),
        }
        let ranges = self.planner.ranges();
        if ranges.is_empty() {
            return Ok(Upload::default());
        }
        let mut table = Vec::with_capacity(1 + ranges.len());
        table.push([ranges.len() as u32, self.items()]);
        let mut first_item = 0;
        for range in ranges {
            table.push([first_item, range.start]);
            first_item += range.len() as u32;
        }
        let table: &[u8] = bytemuck::cast_slice(&table);
        let bytes = table.len() + self.planner.bytes();

        if uploads == Uploads::PerDrone {
            let slots = ranges.iter().cloned().flatten();
            let values = columns.iter().flat_map(|column| slots.clone().map(|slot| column.items(slot..slot + 1)));
            let mut offset = 0;
            for part in std::iter::once(table).chain(values) {
                gpu.queue.write_buffer(&self.staging.buffer, offset, part);
                offset += part.len() as u64;
            }
            return Ok(Upload { bytes, calls: self.planner.items() });
        }

        let values = columns.iter().flat_map(|column| ranges.iter().map(|slots| column.items(slots.clone())));
        self.staging.fill(encoder, bytes, std::iter::once(table).chain(values))?;
        Ok(Upload { bytes, calls: ranges.len() })
    }
}

/// Measures how many bytes a second reach the GPU the way that poses do: the floor for a moving swarm.
pub(crate) fn upload_bandwidth(gpu: &Gpu) -> Result<f64, GpuError> {
    const WORDS: usize = 6_000_000;
    const ROUNDS: usize = 20;
    let (mut patch, column) = (Patch::new(gpu, WORDS, 4), vec![[1_u8; 4]; WORDS]);
    let (mut start, mut submitted) = (Instant::now(), VecDeque::new());
    for round in 0..2 * ROUNDS {
        if round == ROUNDS {
            gpu.wait(None)?;
            start = Instant::now();
        }
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        patch.send(gpu, &mut encoder, Dirty::All, &[Column::of(&column)], Uploads::Planned { budget: 1 })?;
        submitted.push_back(gpu.queue.submit([encoder.finish()]));
        if submitted.len() > 2 {
            gpu.wait(submitted.pop_front())?;
        }
    }
    gpu.wait(None)?;
    Ok((ROUNDS * size_of_val(&column[..])) as f64 / start.elapsed().as_secs_f64())
}
