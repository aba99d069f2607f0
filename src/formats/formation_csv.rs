//! Skybrush's static formation CSV: one row for each point.

use std::collections::HashSet;
use std::path::Path;

use glam::DVec3;

use super::FormatError;
use super::show_csv::ShowColumns;
use super::source::{self, Entry};
use super::table::Table;
use crate::MAX_DRONES;

/// One point of a static formation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FormationPoint {
    /// In a show's axes.
    pub position: DVec3,
    /// Linear RGB; white where the file has none.
    pub colour: [u8; 3],
}

/// Reads a static formation CSV: name, x, y, z and optionally red, green, blue. The points are in the file's order.
pub fn open_formation(path: &Path) -> Result<Vec<FormationPoint>, FormatError> {
    match &source::entries(&[path.to_owned()])?[..] {
        [entry] => read_formation(entry),
        _ => Err(FormatError::invalid("a formation is one CSV file").in_file(path)),
    }
}

/// As [`open_formation`], for an entry that is listed already or is in memory.
pub fn read_formation(entry: &Entry) -> Result<Vec<FormationPoint>, FormatError> {
    const SHORTEST_ROW: &str = "0,0,0\n";
    if entry.size() > (MAX_DRONES * SHORTEST_ROW.len()) as u64 {
        // Counting is many times quicker than reading.
        let mut rows = 0;
        entry.stream(|stream| {
            Table::new(stream)?.for_each_row(|_| {
                rows += 1;
                FormatError::check_limit(rows, MAX_DRONES, "points")
            })
        })?;
    }
    entry.stream(|stream| {
        let mut table = Table::new(stream)?;
        let columns = ShowColumns::of(table.dialect().header())?;
        if columns.time_ms.is_some() && !table.dialect().header().is_empty() {
            return Err(FormatError::invalid("this table has times, so it is a flight and not a formation"));
        }
        let (mut points, mut names) = (Vec::new(), HashSet::new());
        table.for_each_row(|row| {
            points.push(FormationPoint { position: columns.position(row)?, colour: columns.colour(row)? });
            match columns.name.filter(|&name| !row.cell(name).is_empty()) {
                Some(name) if !names.insert(Box::<[u8]>::from(row.cell(name))) => {
                    Err(FormatError::invalid(format_args!("the name {:?} is used twice", row.text(name))))
                }
                _ => Ok(()),
            }
        })?;
        if points.is_empty() { Err(FormatError::invalid("there are no rows of name, x, y and z")) } else { Ok(points) }
    })
}
