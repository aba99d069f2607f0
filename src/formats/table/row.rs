//! One row of a table.

use std::borrow::Cow;

use super::block::Block;
use super::number;
use crate::formats::FormatError;

/// One row of data.
pub struct Row<'a> {
    pub(super) block: &'a Block<'a>,
    pub(super) index: usize,
    pub(super) text: &'a [u8],
    /// Where each cell starts in `text`, and where one more would.
    pub(super) starts: &'a [usize],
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
