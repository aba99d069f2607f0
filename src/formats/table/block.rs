//! Cutting text into rows and cells, a few hundred rows at a time.
//!
//! Short loops that do one thing for many rows run several times as fast as one long loop that does it all.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use csv::ByteRecord;
use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::number::{self, Short, WINDOW};
use crate::formats::FormatError;

/// Few enough to stay in the processor's nearest cache.
const ROWS: usize = 256;

/// The rows of some text. They are cut in place, 64 bytes at a look, until a quote calls for the csv crate.
pub(crate) struct Block<'a> {
    source: &'a [u8],
    separator: u8,
    decimal_mark: Option<u8>,
    /// How much of the source was cut in place.
    cut: usize,
    /// Reads the rest.
    quoted: Option<csv::Reader<&'a [u8]>>,
    unquoted: Vec<u8>,
    /// For each row, where each cell starts and where one more would. One byte lies between two cells.
    starts: Vec<usize>,
    /// For each row, its part of `starts`, and where it ends in the source.
    rows: Vec<(Range<usize>, usize)>,
    /// For each column that was asked for, its numbers.
    numbers: Vec<OnceCell<Box<[f64; ROWS]>>>,
}

impl<'a> Block<'a> {
    pub(super) fn new(source: &'a [u8], separator: u8, decimal_mark: Option<u8>) -> Self {
        let (unquoted, starts, rows, numbers) = Default::default();
        Self { source, separator, decimal_mark, cut: 0, quoted: None, unquoted, starts, rows, numbers }
    }

    /// Moves on to the next rows, if there are any.
    pub(super) fn advance(&mut self) -> bool {
        self.starts.clear();
        self.rows.clear();
        if self.quoted.is_none() {
            dispatch!(Level::new(), simd => self.cut_in_place(simd));
        }
        if self.rows.is_empty() && self.cut < self.source.len() {
            self.cut_quoted();
        }
        self.numbers.clear();
        self.numbers.resize(self.rows.iter().map(|(cells, _)| cells.len()).max().unwrap_or(0), OnceCell::new());
        !self.rows.is_empty()
    }

    /// How many rows it has. Some may be empty, comments or repeats of the header.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub fn row(&self, index: usize) -> Row<'_> {
        Row { block: self, index, text: self.text(), starts: &self.starts[self.rows[index].0.clone()] }
    }

    /// Where a row ends in the source.
    pub(super) fn end_of(&self, index: usize) -> usize {
        self.rows[index].1
    }

    /// A column's finite numbers, row by row; NaN where there is none.
    #[inline]
    pub fn numbers(&self, column: usize) -> &[f64; ROWS] {
        self.numbers.get(column).map_or(&[f64::NAN; ROWS], |numbers| numbers.get_or_init(|| self.parse_column(column)))
    }

    #[inline]
    fn text(&self) -> &[u8] {
        if self.quoted.is_some() { &self.unquoted } else { self.source }
    }

    fn parse_column(&self, column: usize) -> Box<[f64; ROWS]> {
        let (text, mark) = (self.text(), self.decimal_mark.unwrap_or(b'.'));
        let (mut shorts, mut numbers) = ([Short::NAN; ROWS], Box::new([0.0; ROWS]));
        dispatch!(Level::new(), simd => {
            for (short, (cells, _)) in shorts.iter_mut().zip(&self.rows) {
                if cells.len() > column + 1
                    && let Some(&[start, next]) = self.starts[cells.start + column..].first_chunk()
                    && let Some(window) = text[..next - 1].last_chunk()
                    && let Some(read) = Short::read(simd, window, next - 1 - start, mark)
                {
                    *short = read;
                }
            }
            for (number, short) in numbers.iter_mut().zip(&shorts) {
                *number = short.value();
            }
        });
        for (index, number) in numbers[..self.len()].iter_mut().enumerate().filter(|(_, number)| number.is_nan()) {
            *number = number::parse(self.row(index).cell(column), self.decimal_mark).unwrap_or(f64::NAN);
        }
        numbers
    }

    /// Stops before a row that has a quote.
    #[inline(always)]
    fn cut_in_place<S: Simd>(&mut self, simd: S) {
        let (source, starts) = (self.source, &mut self.starts);
        let (mut at, mut first) = (self.cut, 0);
        while self.rows.len() < ROWS && at <= source.len() {
            let bytes = match source[at..].first_chunk() {
                Some(bytes) => u8x64::load_array_ref(simd, bytes),
                None => u8x64::load_array(simd, with_line_ends(&source[at..])),
            };
            let line_ends = (bytes.simd_eq(b'\n') | bytes.simd_eq(b'\r')).to_bitmask();
            let in_row = line_ends ^ line_ends.wrapping_sub(1);
            if bytes.simd_eq(b'"').to_bitmask() & in_row != 0 {
                return starts.truncate(first);
            }
            if starts.len() == first {
                if line_ends & 1 != 0 {
                    at += 1;
                    continue;
                }
                starts.push(at);
            }
            let mut cell_ends = (bytes.simd_eq(self.separator).to_bitmask() | line_ends) & in_row;
            starts.extend((0..cell_ends.count_ones()).map(|_| {
                let start = at + cell_ends.trailing_zeros() as usize + 1;
                cell_ends &= cell_ends - 1;
                start
            }));
            at += in_row.count_ones() as usize;
            if line_ends != 0 {
                self.cut = at.min(source.len());
                self.rows.push((first..starts.len(), self.cut));
                first = starts.len();
            }
        }
    }

    fn cut_quoted(&mut self) {
        let reader = self.quoted.get_or_insert_with(|| {
            let mut builder = csv::ReaderBuilder::new();
            builder.has_headers(false).flexible(true).delimiter(self.separator).from_reader(&self.source[self.cut..])
        });
        self.unquoted.resize(WINDOW, 0);
        let mut cells = ByteRecord::new();
        // A flexible reader of bytes in memory cannot fail.
        while self.rows.len() < ROWS && reader.read_byte_record(&mut cells).unwrap_or(false) {
            let first = self.starts.len();
            self.starts.push(self.unquoted.len());
            for cell in &cells {
                self.unquoted.extend_from_slice(cell);
                self.unquoted.push(self.separator);
                self.starts.push(self.unquoted.len());
            }
            self.rows.push((first..self.starts.len(), self.cut + reader.position().byte() as usize));
        }
    }
}

#[cold]
fn with_line_ends(rest: &[u8]) -> [u8; 64] {
    std::array::from_fn(|at| rest.get(at).copied().unwrap_or(b'\n'))
}

/// One row of data.
pub struct Row<'a> {
    block: &'a Block<'a>,
    index: usize,
    text: &'a [u8],
    /// Where each cell starts in `text`, and where one more would.
    starts: &'a [usize],
}

impl Row<'_> {
    /// A cell without the space around it; empty past the row's end.
    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        match self.starts.get(column..) {
            Some(&[start, next, ..]) => self.text[start..next - 1].trim_ascii(),
            _ => &[],
        }
    }

    /// A cell as text.
    pub fn text(&self, column: usize) -> Cow<'_, str> {
        String::from_utf8_lossy(self.cell(column))
    }

    /// A cell's finite number; `None` if it holds anything else or nothing.
    #[inline]
    pub fn try_number(&self, column: usize) -> Option<f64> {
        Some(self.block.numbers(column)[self.index]).filter(|number| !number.is_nan())
    }

    /// A cell's finite number, or an error that calls the column `name`.
    pub fn number(&self, column: usize, name: &str) -> Result<f64, FormatError> {
        self.try_number(column).ok_or_else(|| {
            let cell: String = self.text(column).chars().take(40).collect();
            FormatError::invalid(if cell.is_empty() {
                format!("{name} is missing")
            } else if number::parse(self.cell(column), None).is_some() {
                format!("{name} is {cell:?}, but the other numbers have another decimal mark; write 1000 ungrouped")
            } else {
                format!("{name} is {cell:?}, not a number")
            })
        })
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.starts.len() - 1).map(|column| self.cell(column))
    }

    /// Whether it is empty, or a comment. A name such as "#1" in front of numbers is data.
    pub(super) fn is_blank(&self) -> bool {
        let is_comment = self.cell(0).starts_with(b"#");
        self.cells().all(|cell| cell.is_empty() || (is_comment && number::parse(cell, None).is_none()))
    }
}
