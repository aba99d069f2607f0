//! `geoswarm info`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use serde_json::{Value, json};

use super::log_args::LogArgs;
use super::terminal::{self, warned, with_progress};
use crate::formats;
use crate::model::Model;
use crate::safety::one_line;
use crate::scene::{Content, Document, Role};

#[derive(Args)]
#[command(after_help = "Examples:\n  geoswarm info drone.glb\n  geoswarm info show.skyc --json")]
pub(super) struct InfoArgs {
    /// A model, a show, logs, a scene file, a formation, zones or buildings
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    log: LogArgs,
}

/// Named values, in the order in which they are printed.
type Facts = Vec<(&'static str, Value)>;

pub(super) fn run(InfoArgs { files, json, log }: InfoArgs) -> Result<()> {
    let (path, mut document) = (&files[0], Document { log: log.over(Default::default()), ..Document::default() });
    let facts = match Role::of(path, &document.log)? {
        Role::Drones => of_drones(Document { files, ..document })?,
        _ if files.len() > 1 => bail!("only logs and a show's CSV files can be described together; give one file"),
        Role::Scene => {
            document.open(&files)?;
            of_drones(Document { log: log.over(document.log.clone()), ..document })?
        }
        Role::Model => of_model(path)?,
        Role::Points => vec![("kind", json!("formation")), ("points", json!(formats::open_formation(path)?.len()))],
        Role::Zones | Role::Plan => {
            let names: Vec<_> = warned(formats::open_zones(path)?).into_iter().map(|zone| zone.name).collect();
            vec![("kind", json!("zones")), ("zones", json!(names))]
        }
        Role::Logo | Role::Font | Role::Imagery | Role::Terrain => {
            bail!("{}: this is a picture, a font or tiles, and not a model, show or log", path.display())
        }
    };
    if json {
        return terminal::print_json(&facts.into_iter().collect::<Value>());
    }
    terminal::print(|out| {
        let mut lines = facts.iter().map(|(name, value)| (name, in_words(value))).filter(|line| !line.1.is_empty());
        lines.try_for_each(|(name, words)| writeln!(out, "{name:<12} {}", one_line(&words)))
    })
}

fn of_model(path: &Path) -> Result<Facts> {
    let model = warned(Model::load(path)?);
    Ok(vec![
        ("kind", json!("model")),
        ("triangles", json!(model.triangles())),
        ("vertices", json!(model.vertices())),
        ("bbox", json!(model.bbox())),
        ("materials", json!(model.materials().len())),
        ("images", json!(model.images().len())),
        ("animations", json!(model.clips().len())),
    ])
}

fn of_drones(document: Document) -> Result<Facts> {
    let kind = if document.files.is_empty() { "scene" } else { "show" };
    let content = warned(with_progress(|progress| Content::load(document, progress))?);
    let mut facts = vec![
        ("kind", json!(if content.place().is_surveyed() { "log" } else { kind })),
        ("drone_count", json!(content.drone_count())),
        ("duration_s", json!(content.duration_s())),
    ];
    if content.duration_s().is_some() {
        let show = content.show().cloned().unwrap_or_default();
        let location = show.location.map(|at| {
            json!({"lat": at.lat_deg, "lon": at.lon_deg, "height": at.height.to_string(), "bearing": at.bearing_deg})
        });
        facts.extend([
            ("title", json!(show.title)),
            ("start", json!(show.start)),
            ("location", json!(location)),
            ("indoor", json!(show.indoor)),
            ("audio", json!(show.audio.is_some())),
            ("cameras", show.cameras.iter().map(|camera| json!(camera.name)).collect()),
            ("cues", content.cues().iter().map(|cue| json!({"name": cue.name, "t": cue.time_s})).collect()),
        ]);
    }
    Ok(facts)
}

fn in_words(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(is_so) => if *is_so { "yes" } else { "no" }.into(),
        Value::Number(number) => number.as_f64().map_or(0.0, |number| (number * 1e7).round() / 1e7).to_string(),
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            let separator = if items.iter().all(Value::is_number) { " " } else { "; " };
            items.iter().map(in_words).collect::<Vec<_>>().join(separator)
        }
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| format!("{name} {}", in_words(value))).collect::<Vec<_>>().join(", ")
        }
    }
}
