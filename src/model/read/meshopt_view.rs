//! Buffer views compressed with meshoptimizer.

use bytemuck::{cast_slice, cast_slice_mut};
use serde::Deserialize;

use super::limits::Budget;
use super::{Result, broken, ensure};

pub const NAMES: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
const DAMAGED: &str = "its meshopt data is damaged";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Compressed {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: String,
    filter: Option<String>,
}

impl Compressed {
    pub fn decode(&self, bytes: &[u8], budget: &Budget) -> Result<Vec<u8>> {
        // Twice, for the copy from words to bytes.
        budget.spend(self.count.saturating_mul(self.byte_stride).saturating_mul(2))?;
        // The library aborts on a stride or count that is not matched here.
        let indices = match (self.mode.as_str(), self.byte_stride) {
            ("ATTRIBUTES", 4..=256) if self.byte_stride.is_multiple_of(4) => return self.attributes(bytes),
            ("TRIANGLES", 2 | 4) if self.count.is_multiple_of(3) => meshopt::decode_index_buffer(bytes, self.count),
            ("INDICES", 2 | 4) => meshopt::decode_index_sequence(bytes, self.count),
            _ => return Err(broken("its meshopt mode, stride and count do not go together")),
        };
        let indices: Vec<u32> = indices.map_err(|_| broken(DAMAGED))?;
        Ok(indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(self.byte_stride)).collect())
    }

    fn attributes(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        let mut words = vec![0u32; self.count * self.byte_stride / 4];
        // The safe wrapper needs the stride at compile time.
        // SAFETY: `words` holds `count` elements of `byte_stride` bytes, and the decoder checks its input's length.
        let status = unsafe {
            let out = words.as_mut_ptr().cast();
            meshopt::ffi::meshopt_decodeVertexBuffer(out, self.count, self.byte_stride, bytes.as_ptr(), bytes.len())
        };
        ensure(status == 0, DAMAGED)?;
        match (self.filter.as_deref().unwrap_or("NONE"), self.byte_stride) {
            ("NONE", _) => {}
            ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
            ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
            ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
            ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
            ("COLOR", 4) => meshopt::decode_filter_color::<i8>(cast_slice_mut(&mut words)),
            ("COLOR", 8) => meshopt::decode_filter_color::<i16>(cast_slice_mut(&mut words)),
            _ => return Err(broken("its meshopt filter and stride do not go together")),
        }
        Ok(cast_slice(&words).to_vec())
    }
}
