//! Numbers as they are written in cells.

use fearless_simd::{prelude::*, u8x16};

/// How many bytes [`Short::read`] looks at.
pub(super) const WINDOW: usize = 16;

/// The finite number that a cell holds. Without a `decimal_mark`, either is taken.
pub(super) fn parse(cell: &[u8], decimal_mark: Option<u8>) -> Option<f64> {
    let with_comma = || {
        let mut digits = [0; 64];
        let digits = digits.get_mut(..cell.len())?;
        digits.iter_mut().zip(cell).for_each(|(to, &from)| *to = if from == b',' { b'.' } else { from });
        fast_float2::parse(digits).ok()
    };
    let number: Option<f64> = match decimal_mark {
        Some(b'.') => fast_float2::parse(cell).ok(),
        Some(_) if cell.contains(&b'.') => None,
        Some(_) => with_comma(),
        None => fast_float2::parse(cell).ok().or_else(with_comma),
    };
    // Some locales save a true minus sign.
    let negative = || {
        let digits =
            cell.strip_prefix("−".as_bytes()).filter(|digits| digits.first().is_some_and(u8::is_ascii_digit))?;
        parse(digits, decimal_mark).map(|number| -number)
    };
    number.filter(|number| number.is_finite()).or_else(negative)
}

/// A number of at most [`WINDOW`] bytes that are only digits, with perhaps a minus and a decimal mark.
/// With a mark it has at most 15 digits, so its one division is of exact numbers and gives what [`parse`] gives.
#[derive(Clone, Copy)]
pub(super) struct Short {
    /// One a byte, the first in the lowest.
    digits: [u64; 2],
    divisor: f64,
}

impl Short {
    pub const NAN: Self = Self { digits: [0; 2], divisor: f64::NAN };

    /// Reads the last `len` bytes of `window`, all at once.
    #[inline(always)]
    pub fn read<S: Simd>(simd: S, window: &[u8; WINDOW], len: usize, mark: u8) -> Option<Self> {
        /// From byte `n` on, this masks the last `n` bytes of a window.
        static LAST: [[u8; WINDOW]; 2] = [[0; WINDOW], [0xFF; WINDOW]];
        static TENS: [f64; WINDOW] =
            [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
        let last = |n: usize| u8x16::from_slice(simd, &LAST.as_flattened()[n..][..WINDOW]);
        let is_negative = *window.get(WINDOW.wrapping_sub(len))? == b'-';
        let len = len - usize::from(is_negative);
        let mut digits = (u8x16::load_array_ref(simd, window) ^ b'0') & last(len);
        let others = digits.simd_gt(9).to_bitmask() as u16;
        let mut decimals = 0;
        if others != 0 {
            let at = others.trailing_zeros() as usize;
            if others >> at != 1 || window[at] != mark {
                return None;
            }
            decimals = WINDOW - 1 - at;
            digits = (digits & last(decimals)) | (digits.shift_elements_right::<1>(0) & !last(decimals));
        }
        let digits = bytemuck::cast::<_, [u64; 2]>(digits.to_array()).map(u64::from_le);
        let divisor = f64::from_bits(TENS[decimals].to_bits() | u64::from(is_negative) << 63);
        (len > usize::from(others != 0)).then_some(Self { digits, divisor })
    }

    /// Has no branch, so that a loop takes several numbers at once.
    #[inline(always)]
    pub fn value(self) -> f64 {
        // Neighbours are joined into pairs, fours and eights.
        let join = |digits: u64| {
            let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
            let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
            f64::from((fours as u32 * 10_000 + (fours >> 32) as u32) as i32)
        };
        (join(self.digits[0]) * 1e8 + join(self.digits[1])) / self.divisor
    }
}
