//! Tables of numbers as people save them: any usual separator, decimal commas, titles and empty rows.
//!
//! ```
//! use geoswarm::formats::table::Table;
//!
//! let mut table = Table::new("My flight\n\nx;y;z\n1,5;2;3\n;;\n4;5;6\n".as_bytes())?;
//! assert_eq!(table.dialect().header(), ["x", "y", "z"]);
//! let mut xs = Vec::new();
//! table.for_each_row(|row| Ok(xs.push(row.number(0, "x")?)))?;
//! assert_eq!(xs, [1.5, 4.0]);
//! # Ok::<(), geoswarm::formats::FormatError>(())
//! ```

mod block;
mod number;

use std::io::Read;

use encoding_rs_io::DecodeReaderBytes;

pub(crate) use block::Block;
pub use block::Row;

use super::FormatError;
use super::source::decoded;

/// The most bytes of one row.
pub const MAX_ROW_BYTES: usize = 1 << 20;

/// The dialect is found in this many bytes, and in at most this many of their rows.
const SAMPLE_BYTES: usize = 32 << 10;
const SAMPLE_ROWS: usize = 64;
/// Every table that is read here has at least three coordinates in a row.
const MIN_COLUMNS: usize = 3;

/// A table that is being read. As an iterator it gives the data in [`Chunk`]s of about a megabyte,
/// which [`Dialect::for_each_row`] can parse on other threads.
pub struct Table<R> {
    text: DecodeReaderBytes<R, Vec<u8>>,
    dialect: Dialect,
    unread: Chunk,
}

/// Whole rows of a table's data.
#[derive(Clone, Debug)]
pub struct Chunk {
    /// The rows, as UTF-8.
    pub text: Vec<u8>,
    /// The file's line on which they start, counted from 1. It also puts chunks in order.
    pub first_line: u64,
}

/// How a table is written.
#[derive(Clone, Debug)]
pub struct Dialect {
    separator: u8,
    /// `None` where the first rows have whole numbers only.
    decimal_mark: Option<u8>,
    names: Vec<String>,
    /// The names, with their units.
    header: Vec<String>,
}

impl<R: Read> Table<R> {
    /// Finds the dialect and the header, and stops before the first row of data.
    pub fn new(stream: R) -> Result<Self, FormatError> {
        let mut text = decoded(stream);
        let mut sample = Vec::with_capacity(SAMPLE_BYTES);
        text.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut sample)?;
        if sample.iter().take(256).any(|&byte| byte == 0) {
            return Err(FormatError::invalid("not a text table; save it as CSV in UTF-8"));
        }
        let (dialect, data_start) = Dialect::of(&sample);
        let first_line = 1 + line_ends(&sample[..data_start]);
        sample.drain(..data_start);
        Ok(Self { text, dialect, unread: Chunk { text: sample, first_line } })
    }

    /// How the table is written.
    pub fn dialect(&self) -> &Dialect {
        &self.dialect
    }

    /// Hands each remaining row to `take`, as [`Dialect::for_each_row`] does.
    pub fn for_each_row(&mut self, mut take: impl FnMut(&Row) -> Result<(), FormatError>) -> Result<(), FormatError> {
        while let Some(chunk) = self.next_chunk()? {
            self.dialect.for_each_row(&chunk, &mut take)?;
        }
        Ok(())
    }

    fn next_chunk(&mut self) -> Result<Option<Chunk>, FormatError> {
        let Chunk { text, first_line } = &mut self.unread;
        let at_end = self.text.by_ref().take(MAX_ROW_BYTES as u64).read_to_end(text)? < MAX_ROW_BYTES;
        let Some(end) = (if at_end { Some(text.len()) } else { end_of_last_row(text) }) else {
            text.clear();
            return Err(FormatError::too_large("bytes in a row", MAX_ROW_BYTES as u64).at_line(*first_line));
        };
        let mut rest = Vec::with_capacity(if at_end { 0 } else { text.len() - end + MAX_ROW_BYTES });
        rest.extend(text.drain(end..));
        let rest = Chunk { text: rest, first_line: *first_line + line_ends(text) };
        Ok(Some(std::mem::replace(&mut self.unread, rest)).filter(|chunk| !chunk.text.is_empty()))
    }
}

impl<R: Read> Iterator for Table<R> {
    type Item = Result<Chunk, FormatError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_chunk().transpose()
    }
}

impl Dialect {
    /// The byte between cells.
    pub fn separator(&self) -> u8 {
        self.separator
    }

    /// The columns' names as written, trimmed; empty for a table without a header.
    /// What a row of units says of a column follows its name on a second line.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// Hands each row to `take`, whose error is given the line. Empty rows, comments and repeats of the
    /// header are skipped.
    pub fn for_each_row(
        &self,
        chunk: &Chunk,
        mut take: impl FnMut(&Row) -> Result<(), FormatError>,
    ) -> Result<(), FormatError> {
        self.for_each_block(chunk, |block| {
            let mut rows = (0..block.len()).map(|index| (index, block.row(index))).filter(|(_, row)| self.is_data(row));
            rows.try_for_each(|(index, row)| take(&row).map_err(|error| (index, error)))
        })
    }

    /// Hands all rows to `take` in blocks. Its error comes with the row's index, and is given the line.
    pub(crate) fn for_each_block(
        &self,
        chunk: &Chunk,
        mut take: impl FnMut(&Block) -> Result<(), (usize, FormatError)>,
    ) -> Result<(), FormatError> {
        let mut block = Block::new(&chunk.text, self.separator, self.decimal_mark);
        while block.advance() {
            take(&block).map_err(|(index, error)| {
                error.at_line(chunk.first_line + line_ends(chunk.text[..block.end_of(index)].trim_ascii_end()))
            })?;
        }
        Ok(())
    }

    /// Whether a row is not empty, a comment or a repeat of the header. One with a number always is.
    pub(crate) fn is_data(&self, row: &Row) -> bool {
        !row.is_blank() && !row.cells().eq(self.names.iter().map(String::as_bytes))
    }

    /// The dialect of a table that starts with `sample`, and the byte at which its data starts.
    fn of(sample: &[u8]) -> (Self, usize) {
        // The right separator is the one that lays bare the most numbers.
        let (separator, rows) = (*b",|\t;")
            .into_iter()
            .filter(|&separator| memchr::memchr(separator, sample).is_some())
            .map(|separator| (separator, survey(sample, separator)))
            .max_by_key(|(_, rows)| rows.iter().map(|row| row.numbers).sum::<usize>())
            .unwrap_or((b',', Vec::new()));
        let (points, commas) = rows.iter().fold((0, 0), |sums, row| (sums.0 + row.points, sums.1 + row.commas));
        let decimal_mark = (points + commas > 0).then_some(if commas > points { b',' } else { b'.' });

        // The header is the fullest row of words above the data; rows of units may follow it.
        let above = &rows[..rows.iter().position(|row| row.numbers >= MIN_COLUMNS).unwrap_or(rows.len())];
        let words = above.iter().enumerate().filter(|(_, row)| row.numbers == 0 && row.filled >= MIN_COLUMNS);
        let (mut names, mut header) = (Vec::new(), Vec::new());
        let mut data_start = above.iter().take_while(|row| row.numbers < 2).last().map_or(0, |row| row.end);
        if let Some((at, first)) = words.rev().max_by_key(|(_, row)| row.filled) {
            (names, header, data_start) = (first.names().collect(), first.names().collect(), first.end);
            for row in above[at + 1..].iter().take_while(|row| row.numbers == 0 && !row.has_clock()) {
                data_start = row.end;
                if !row.cells[0].starts_with('#') || row.cells.len() == names.len() {
                    header.iter_mut().zip(row.names()).for_each(|(name, unit)| add_unit(name, &unit));
                }
            }
        }
        // A CRLF is one line end, so its halves stay together.
        let data_start = data_start + usize::from(sample.get(data_start) == Some(&b'\n'));
        (Self { separator, decimal_mark, names, header }, data_start)
    }
}

/// Puts `unit` under `name`, unless it adds no word to it.
fn add_unit(name: &mut String, unit: &str) {
    let is_new = |word: &str| !name.split(|c: char| !c.is_alphanumeric()).any(|own| own == word);
    if unit.split(|c: char| !c.is_alphanumeric()).any(|word| !word.is_empty() && is_new(word)) {
        name.extend(["\n", unit]);
    }
}

/// What one of the first rows holds, if it is split at some separator.
#[derive(Default)]
struct Surveyed {
    cells: Vec<String>,
    end: usize,
    filled: usize,
    numbers: usize,
    points: usize,
    commas: usize,
}

impl Surveyed {
    fn of(row: &Row, end: usize) -> Self {
        let mut surveyed = Self { end, ..Self::default() };
        for cell in row.cells() {
            surveyed.cells.push(String::from_utf8_lossy(cell).into());
            surveyed.filled += usize::from(!cell.is_empty());
            if number::parse(cell, None).is_some() {
                surveyed.numbers += 1;
                surveyed.points += usize::from(cell.contains(&b'.'));
                surveyed.commas += usize::from(cell.contains(&b','));
            }
        }
        surveyed
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.cells.iter().map(|cell| cell.trim_start_matches(['#', '%']).trim().replace('\n', " "))
    }

    /// A row from before the first fix may have no numbers, but it has a time.
    fn has_clock(&self) -> bool {
        let mut threes = self.cells.iter().flat_map(|cell| cell.as_bytes().windows(3));
        threes.any(|three| matches!(three, [b'0'..=b'9', b':', b'0'..=b'9']))
    }
}

fn survey(sample: &[u8], separator: u8) -> Vec<Surveyed> {
    let (mut block, mut surveyed) = (Block::new(sample, separator, None), Vec::new());
    while surveyed.len() < SAMPLE_ROWS && block.advance() {
        let rows =
            (0..block.len()).map(|at| Surveyed::of(&block.row(at), block.end_of(at))).filter(|row| row.filled > 0);
        surveyed.extend(rows.take(SAMPLE_ROWS - surveyed.len()));
    }
    surveyed
}

fn line_end_byte(text: &[u8]) -> u8 {
    if memchr::memchr(b'\n', text).is_some() { b'\n' } else { b'\r' }
}

fn line_ends(text: &[u8]) -> u64 {
    memchr::memchr_iter(line_end_byte(text), text).count() as u64
}

/// Just past the last line end that is not inside quotes; with a stray quote, past the very last.
fn end_of_last_row(text: &[u8]) -> Option<usize> {
    let quotes = |part: &[u8]| memchr::memchr(b'"', part).map_or(0, |_| memchr::memchr_iter(b'"', part).count());
    let ends = || memchr::memrchr_iter(line_end_byte(text), text).map(|end| end + 1);
    let (mut before, mut counted_to) = (quotes(text), text.len());
    let outside_quotes = ends().take(SAMPLE_ROWS).find(|&end| {
        before -= quotes(&text[end..counted_to]);
        counted_to = end;
        before % 2 == 0
    });
    outside_quotes.or_else(|| ends().next())
}
