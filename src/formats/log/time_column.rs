//! A table's column of times, as numbers, dates or times of day.

use std::borrow::Cow;

use super::columns::Column;
use super::dates::{self, LastMinute};
use crate::formats::FormatError;
use crate::formats::table::{Chunk, Dialect, Row};
use crate::job::Setting;

/// Larger than Unix nanoseconds will be for centuries.
const MAX_TIME: f64 = 1e19;

/// How a time is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    Number,
    Date,
    TimeOfDay,
}

#[derive(Clone)]
pub(super) struct TimeColumn<'a> {
    pub column: Column,
    /// The day, where `column` may be only the time of day.
    pub date: Option<Column>,
    pub format: Option<&'a str>,
    /// That of the first time in the file; the others must match it.
    pub spelling: Option<Spelling>,
    /// The first time, if it can be read.
    pub first: Option<f64>,
    /// Whether the first time names its time zone, or the column's name does.
    pub has_zone: bool,
}

impl<'a> TimeColumn<'a> {
    pub fn new(column: &Column, date: &Option<Column>, format: Option<&'a str>) -> Self {
        let date = date.clone().filter(|date| date.index != column.index);
        Self { column: column.clone(), date, format, spelling: None, first: None, has_zone: false }
    }

    /// Settles the spelling, if `chunk` has any time.
    pub fn learn(&mut self, dialect: &Dialect, chunk: &Chunk) {
        // The error only stops the search.
        let _ = dialect.for_each_row(chunk, |row| {
            if is_missing(row, &self.column) {
                return Ok(());
            }
            let mut spellings = [Spelling::Number, Spelling::Date, Spelling::TimeOfDay].into_iter();
            let read = spellings.find_map(|spelling| Some((spelling, self.time(row, spelling)?)));
            (self.spelling, self.first) = (Some(read.map_or(Spelling::Date, |read| read.0)), read.map(|read| read.1));
            self.has_zone = self.column.says("utc gmt zulu") || dates::names_zone(&row.text(self.column.index));
            Err(FormatError::invalid(""))
        });
    }

    /// A row's time, without reading the same day, hour and minute again.
    pub fn read(&self, row: &Row, minute: &mut LastMinute) -> Option<f64> {
        let spelling = self.spelling?;
        if spelling == Spelling::Number || self.format.is_some() || self.date.is_some() {
            return self.time(row, spelling);
        }
        let cell = row.cell(self.column.index);
        minute.time_s(cell).or_else(|| self.time(row, spelling).inspect(|&time_s| minute.learn(cell, time_s)))
    }

    fn time(&self, row: &Row, spelling: Spelling) -> Option<f64> {
        let column = self.column.index;
        match (spelling, self.format) {
            (Spelling::Number, None) => row.try_number(column).and_then(usable_time),
            (Spelling::TimeOfDay, None) if self.date.is_none() => dates::time_of_day(&row.text(column)),
            (Spelling::Date, None) => dates::unambiguous(&self.date_and_time(row)),
            (Spelling::Date, Some(pattern)) => dates::by_pattern(&self.date_and_time(row), pattern),
            _ => None,
        }
    }

    fn date_and_time<'r>(&self, row: &'r Row) -> Cow<'r, str> {
        let time = row.text(self.column.index);
        match &self.date {
            Some(date) if time.split_once(':').is_some_and(|(hour, _)| hour.len() <= 2) => {
                format!("{} {time}", row.text(date.index)).into()
            }
            _ => time,
        }
    }

    /// Why a row's time cannot be read.
    pub fn error(&self, row: &Row) -> FormatError {
        let (Column { index, name, .. }, text) = (&self.column, self.date_and_time(row));
        let text: String = text.chars().take(40).collect();
        if text.is_empty() || self.spelling == Some(Spelling::Number) {
            let too_large = |_| FormatError::invalid(format_args!("{name} is {text}, too large for a time"));
            return row.number(*index, name).map_or_else(|error| error, too_large);
        }
        let why = match self.format {
            Some(pattern) => format!("does not fit the pattern {pattern:?}"),
            None => "is not a clear date and time; give its pattern, such as \"%d/%m/%Y %H:%M:%S\"".into(),
        };
        FormatError::needs(&[Setting::TimeFormat], format_args!("{name} is {text:?}, which {why}"))
    }
}

#[inline]
pub(super) fn usable_time(time: f64) -> Option<f64> {
    (time.abs() < MAX_TIME).then_some(time)
}

/// Whether a cell says that there is no value, as loggers and spreadsheets do.
pub(super) fn is_missing(row: &Row, column: &Column) -> bool {
    let cell = row.cell(column.index);
    const MISSING: [&str; 9] = ["", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-"];
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}
