//! `geoswarm sample`.

use std::io::{self, Write};

use anyhow::Result;
use clap::{ArgMatches, Args};
use glam::DVec3;
use rayon::prelude::*;
use serde::Serialize;

use super::scene_args::{SceneArgs, group, warn_of_unused};
use super::terminal::{self, warn};
use super::values;
use crate::scene::Content;

const DRONES_PER_TASK: usize = 2048;
const TASKS_PER_WRITE: usize = 32;
const CSV_HEADER: &str = "id,name,x,y,z,east,north,up,ecef_x,ecef_y,ecef_z,lat,lon,height,red,green,blue\n";

const EXAMPLES: &str = "\
Examples:
  geoswarm sample show.skyc --time 60 > positions.csv
  geoswarm sample --count 500 --text HI --origin -33.857,151.215,5 --json";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct SampleArgs {
    /// The moment [default: when the last formation stands; a file's middle cue]
    #[arg(long, value_name = "S", value_parser = values::seconds, allow_negative_numbers = true)]
    time: Option<f64>,
    /// Print JSON in place of CSV
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneArgs,
}

#[derive(Serialize)]
struct Row {
    id: usize,
    name: String,
    pos: [f64; 3],
    enu: [f64; 3],
    ecef: [f64; 3],
    lat: f64,
    lon: f64,
    height: f64,
    rgb: [u8; 3],
}

/// The moment that was asked for, or else the one most worth seeing.
pub(super) fn time_s(asked_s: Option<f64>, content: &Content) -> f64 {
    let end_s = content.duration_s();
    if let Some(end_s) = end_s.filter(|&end_s| asked_s.is_some_and(|asked_s| asked_s > end_s + 1e-3)) {
        warn(format_args!("--time is past the end, which is at {end_s:.1} s"));
    }
    let middle_s = end_s.unwrap_or(0.0) / 2.0;
    let mut cues_s = content.cues().iter().map(|cue| cue.time_s);
    let cue_s = match content.steps() {
        // At a cue that marks the start or the end, the drones are on the ground.
        [] => cues_s
            .filter(|&time_s| time_s > 0.0 && Some(time_s) < end_s)
            .min_by(|a, b| (a - middle_s).abs().total_cmp(&(b - middle_s).abs())),
        _ => cues_s.next_back(),
    };
    asked_s.or(cue_s).unwrap_or(middle_s)
}

pub(super) fn run(args: SampleArgs, matches: &ArgMatches) -> Result<()> {
    let content = args.scene.load(args.scene.document(matches)?, matches)?;
    if !content.document().files.is_empty() {
        warn_of_unused(matches, &[group::LIMITS], "on a file's positions");
    }
    let (placement, drone) = (content.placement(), content.drones_at(time_s(args.time, &content)));
    let site = placement.site();
    if !content.place().has_known_site() {
        warn("no site is known, so lat, lon, height and ecef are those of the default one; give --origin");
    }
    let row = |id| {
        let drone = Some(drone(id)).filter(|drone| drone.present)?;
        let place = site.geodetic_from_enu(drone.position)?;
        // To a micrometre, which leaves out the noise of turning between frames.
        let round = |value: f64, scale: f64| (value * scale).round() / scale + 0.0;
        let metres = |point: DVec3| point.to_array().map(|m| round(m, 1e6));
        Some(Row {
            id,
            name: content.name_of(id),
            pos: metres(placement.show_from_enu(drone.position)),
            enu: metres(drone.position),
            ecef: metres(site.ecef_from_enu(drone.position)),
            lat: round(place.lat_deg, 1e11),
            lon: round(place.lon_deg, 1e11),
            height: round(place.height_m, 1e6),
            rgb: drone.light,
        })
    };
    let count = content.drone_count();
    let text_of_task = |task: usize| {
        let rows = (task * DRONES_PER_TASK..count.min((task + 1) * DRONES_PER_TASK)).filter_map(row);
        if args.json { json_of(rows) } else { csv_of(rows) }
    };
    terminal::print(|out| {
        out.write_all(if args.json { "[" } else { CSV_HEADER }.as_bytes())?;
        let (tasks, mut needless_commas) = (count.div_ceil(DRONES_PER_TASK), usize::from(args.json));
        for first in (0..tasks).step_by(TASKS_PER_WRITE) {
            let texts = (first..tasks.min(first + TASKS_PER_WRITE)).into_par_iter().map(text_of_task);
            for text in texts.collect::<io::Result<Vec<_>>>()?.iter().filter(|text| !text.is_empty()) {
                out.write_all(&text[std::mem::take(&mut needless_commas)..])?;
            }
        }
        out.write_all(if args.json { b"\n]\n" } else { b"" })
    })
}

/// Each row on its own line, after a comma.
fn json_of(rows: impl Iterator<Item = Row>) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    for row in rows {
        text.extend(b",\n");
        serde_json::to_writer(&mut text, &row)?;
    }
    Ok(text)
}

fn csv_of(rows: impl Iterator<Item = Row>) -> io::Result<Vec<u8>> {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    for mut row in rows {
        // A spreadsheet would run such a name as a formula, also where it splits cells at tabs or semicolons.
        row.name = row.name.replace(|character: char| character.is_control() || character == ';', " ");
        if row.name.trim_start().starts_with(['=', '+', '-', '@']) {
            row.name.insert(0, '\'');
        }
        table.serialize(row)?;
    }
    table.into_inner().map_err(csv::IntoInnerError::into_error)
}
