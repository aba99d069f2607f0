//! Sending the changed slots of some columns as one block, which `shaders/upload.wgsl` unpacks.

use std::collections::VecDeque;
use std::ops::{Add, Range};

use rayon::prelude::*;
use web_time::Instant;
use wgpu::util::StagingBelt;
use wgpu::{BufferSize, WriteOnly};

use super::Uploads;
use crate::gpu::{Gpu, GpuError};
use crate::swarm::{Dirty, UploadPlanner};

const ITEMS_PER_TASK: usize = 16 * 1024;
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

/// A buffer for shaders to read, filled through mapped memory that is used again.
/// A queue write would allocate, and copy on one thread.
pub(super) struct Staging {
    belt: StagingBelt,
    pub buffer: wgpu::Buffer,
}

impl Staging {
    pub fn new(gpu: &Gpu, bytes: usize) -> Self {
        let belt = StagingBelt::new(gpu.device.clone(), bytes.next_multiple_of(8) as u64);
        Self { belt, buffer: gpu.buffer("staged", bytes, wgpu::BufferUsages::STORAGE) }
    }

    /// Replaces the first `bytes` of the buffer, which must be some, with what `fill` writes.
    pub fn write(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bytes: usize,
        fill: impl FnOnce(WriteOnly<[u8]>),
    ) -> Result<(), GpuError> {
        let size = BufferSize::new(bytes as u64).expect("everything that is staged has a header");
        let staging = self.belt.allocate(size, BufferSize::MIN);
        encoder.copy_buffer_to_buffer(staging.buffer(), staging.offset(), &self.buffer, 0, size.get());
        fill(staging.get_mapped_range_mut().map_err(|error| GpuError::Failed(error.to_string()))?.slice(..));
        self.belt.finish_and_recall_on_submit(encoder);
        Ok(())
    }
}

/// One column of a swarm, as bytes.
pub(super) trait Column {
    fn item(&self, slot: u32) -> &[u8];

    /// Writes the items of `ranges` one after another, and returns the room that is left.
    fn gather<'a>(&self, ranges: &[Range<u32>], items: usize, room: WriteOnly<'a, [u8]>) -> WriteOnly<'a, [u8]>;
}

impl<const BYTES: usize> Column for &[[u8; BYTES]] {
    fn item(&self, slot: u32) -> &[u8] {
        &self[slot as usize]
    }

    fn gather<'a>(&self, ranges: &[Range<u32>], items: usize, room: WriteOnly<'a, [u8]>) -> WriteOnly<'a, [u8]> {
        let (used, left) = room.split_at(items * BYTES);
        ranges.iter().fold(used.into_chunks::<BYTES>().0, |unwritten, range| {
            let (destination, rest) = unwritten.split_at(range.len());
            copy_items(destination, &self[range.start as usize..range.end as usize]);
            rest
        });
        left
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
        columns: &[&dyn Column],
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
            let values = columns.iter().flat_map(|column| slots.clone().map(|slot| column.item(slot)));
            let mut offset = 0;
            for part in std::iter::once(table).chain(values) {
                gpu.queue.write_buffer(&self.staging.buffer, offset, part);
                offset += part.len() as u64;
            }
            return Ok(Upload { bytes, calls: self.planner.items() });
        }

        let items = self.planner.items();
        self.staging.write(encoder, bytes, |room| {
            let (mut head, room) = room.split_at(table.len());
            head.copy_from_slice(table);
            columns.iter().fold(room, |room, column| column.gather(ranges, items, room));
        })?;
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
        patch.send(gpu, &mut encoder, Dirty::All, &[&&column[..]], Uploads::Planned { budget: 1 })?;
        submitted.push_back(gpu.queue.submit([encoder.finish()]));
        if submitted.len() > 2 {
            gpu.wait(submitted.pop_front())?;
        }
    }
    gpu.wait(None)?;
    Ok((ROUNDS * size_of_val(&column[..])) as f64 / start.elapsed().as_secs_f64())
}

#[inline]
pub(super) fn copy_items<T: Copy + Send + Sync + 'static>(mut destination: WriteOnly<[T]>, source: &[T]) {
    match source {
        // Scattered movers come one at a time, and a call to copy one costs more than the copy.
        [only] => destination.write_iter([*only]),
        few if few.len() < 2 * ITEMS_PER_TASK => destination.copy_from_slice(few),
        many => copy_on_all_cores(destination, many),
    }
}

fn copy_on_all_cores<T: Copy + Send + Sync + 'static>(destination: WriteOnly<[T]>, source: &[T]) {
    let (destination_tasks, mut destination_rest) = destination.into_chunks::<ITEMS_PER_TASK>();
    let (source_tasks, source_rest) = source.as_chunks::<ITEMS_PER_TASK>();
    let tasks: Vec<_> = destination_tasks.into_iter().zip(source_tasks).collect();
    tasks.into_par_iter().for_each(|(to, from)| WriteOnly::<[T]>::from(to).copy_from_slice(from));
    destination_rest.copy_from_slice(source_rest);
}
