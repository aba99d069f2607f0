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

use std::borrow::Cow;
use std::io::Read;

use csv::ByteRecord;
use encoding_rs_io::DecodeReaderBytes;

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
    header: Vec<String>,
}

/// One row of data.
pub struct Row<'a> {
    cells: &'a ByteRecord,
    decimal_mark: Option<u8>,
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
        let (mut reader, mut cells) = (reader(&chunk.text, self.separator), ByteRecord::new());
        while reader.read_byte_record(&mut cells).map_err(FormatError::invalid)? {
            let row = Row { cells: &cells, decimal_mark: self.decimal_mark };
            let repeats_header = self.header.first().is_some_and(|first| first.as_bytes() == row.cell(0))
                && self.header.iter().map(String::as_bytes).eq(row.cells());
            if !row.is_blank() && !repeats_header {
                take(&row).map_err(|error| {
                    let so_far = chunk.text[..reader.position().byte() as usize].trim_ascii_end();
                    error.at_line(chunk.first_line + line_ends(so_far))
                })?;
            }
        }
        Ok(())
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

        // The header is the fullest row of words above the data; a row of units may follow it.
        let above = &rows[..rows.iter().position(|row| row.numbers >= MIN_COLUMNS).unwrap_or(rows.len())];
        let words = || above.iter().filter(|row| row.numbers == 0 && row.filled >= MIN_COLUMNS);
        let header = words().rev().max_by_key(|row| row.filled);
        let data_start = match header {
            Some(header) => words().rfind(|row| row.filled == header.filled).map_or(0, |row| row.end),
            None => above.iter().take_while(|row| row.numbers < 2).last().map_or(0, |row| row.end),
        };
        let name = |cell| String::from_utf8_lossy(cell).trim_start_matches(['#', '%']).trim().to_owned();
        let header = header.map_or(Vec::new(), |row| row.cells.iter().map(name).collect());
        // A CRLF is one line end, so its halves stay together.
        let data_start = data_start + usize::from(sample.get(data_start) == Some(&b'\n'));
        (Self { separator, decimal_mark, header }, data_start)
    }
}

impl Row<'_> {
    /// A cell without the space around it; empty past the row's end.
    pub fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).unwrap_or_default().trim_ascii()
    }

    /// A cell as text.
    pub fn text(&self, column: usize) -> Cow<'_, str> {
        String::from_utf8_lossy(self.cell(column))
    }

    /// A cell's finite number; `None` if it holds anything else or nothing.
    pub fn try_number(&self, column: usize) -> Option<f64> {
        parse_number(self.cell(column), self.decimal_mark)
    }

    /// A cell's finite number, or an error that calls the column `name`.
    pub fn number(&self, column: usize, name: &str) -> Result<f64, FormatError> {
        self.try_number(column).ok_or_else(|| {
            let cell: String = self.text(column).chars().take(40).collect();
            FormatError::invalid(if cell.is_empty() {
                format!("{name} is missing")
            } else if parse_number(self.cell(column), None).is_some() {
                format!("{name} is {cell:?}, but the other numbers have another decimal mark; write 1000 ungrouped")
            } else {
                format!("{name} is {cell:?}, not a number")
            })
        })
    }

    fn cells(&self) -> impl Iterator<Item = &[u8]> {
        self.cells.iter().map(<[u8]>::trim_ascii)
    }

    /// Empty, or a comment. A name such as "#1" in front of numbers is data.
    fn is_blank(&self) -> bool {
        let is_comment = self.cell(0).starts_with(b"#");
        self.cells().all(|cell| cell.is_empty() || (is_comment && parse_number(cell, None).is_none()))
    }
}

/// What one of the first rows holds, if it is split at some separator.
struct Surveyed {
    cells: ByteRecord,
    end: usize,
    filled: usize,
    numbers: usize,
    points: usize,
    commas: usize,
}

fn survey(sample: &[u8], separator: u8) -> Vec<Surveyed> {
    let (mut reader, mut cells, mut rows) = (reader(sample, separator), ByteRecord::new(), Vec::new());
    while rows.len() < SAMPLE_ROWS && reader.read_byte_record(&mut cells).unwrap_or(false) {
        let end = reader.position().byte() as usize;
        let mut row = Surveyed { cells: cells.clone(), end, filled: 0, numbers: 0, points: 0, commas: 0 };
        for cell in cells.iter().map(<[u8]>::trim_ascii).filter(|cell| !cell.is_empty()) {
            row.filled += 1;
            if parse_number(cell, None).is_some() {
                row.numbers += 1;
                row.points += usize::from(cell.contains(&b'.'));
                row.commas += usize::from(cell.contains(&b','));
            }
        }
        rows.extend((row.filled > 0).then_some(row));
    }
    rows
}

fn reader(text: &[u8], separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text)
}

fn parse_number(cell: &[u8], decimal_mark: Option<u8>) -> Option<f64> {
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
        parse_number(digits, decimal_mark).map(|number| -number)
    };
    number.filter(|number| number.is_finite()).or_else(negative)
}

fn line_end_byte(text: &[u8]) -> u8 {
    if memchr::memchr(b'\n', text).is_some() { b'\n' } else { b'\r' }
}

fn line_ends(text: &[u8]) -> u64 {
    memchr::memchr_iter(line_end_byte(text), text).count() as u64
}

/// Just past the last line end that is not inside quotes; with a stray quote, past the very last.
fn end_of_last_row(text: &[u8]) -> Option<usize> {
    let quotes = |part| memchr::memchr_iter(b'"', part).count();
    let ends = || memchr::memrchr_iter(line_end_byte(text), text).map(|end| end + 1);
    let (mut before, mut counted_to) = (quotes(text), text.len());
    let outside_quotes = ends().take(SAMPLE_ROWS).find(|&end| {
        before -= quotes(&text[end..counted_to]);
        counted_to = end;
        before % 2 == 0
    });
    outside_quotes.or_else(|| ends().next())
}
