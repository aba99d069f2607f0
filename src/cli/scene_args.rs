//! The FILE and SCENE options that the commands share.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args};
use glam::DVec3;

use super::limit_args::LimitArgs;
use super::log_args::LogArgs;
use super::look_args::{DrawingArgs, LookArgs};
use super::terminal::{warn, warn_of_all, warned, with_progress};
use super::values;
use crate::files::{Inputs, OutputKind};
use crate::formation::{Colour, Layout, Plane, Shape, Step};
use crate::geodesy::Coordinates;
use crate::scene::{Content, Datum, Document, Role};

#[derive(Args)]
pub(super) struct SceneArgs {
    /// A scene file, a show, logs, or anything else that can be dropped on the window
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten, next_help_heading = "Fleet")]
    fleet: FleetArgs,
    #[command(flatten, next_help_heading = "Formations (repeat --text, --image and --points for a sequence)")]
    steps: StepArgs,
    #[command(flatten, next_help_heading = "Site")]
    site: SiteArgs,
    #[command(flatten, next_help_heading = "Look")]
    pub look: LookArgs,
    #[command(flatten, next_help_heading = "Drawing (the default is whatever is fastest on this adapter)")]
    pub drawing: DrawingArgs,
    #[command(flatten, next_help_heading = "Limits to plan to, check against and export (in place of a show's own)")]
    limits: LimitArgs,
    #[command(flatten)]
    log: LogArgs,
}

#[derive(Args)]
struct FleetArgs {
    /// Number of drones [default: 200]
    #[arg(long, value_name = "N", value_parser = values::count, allow_negative_numbers = true)]
    count: Option<usize>,
    /// Where they start [default: grid]
    #[arg(long, value_name = "grid|circle|random")]
    formation: Option<Layout>,
    /// Distance between neighbours [default: 4.5, or 1.5 times --min-distance if that is more]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    spacing: Option<f64>,
    /// Chooses among random formations
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
}

#[derive(Args)]
struct StepArgs {
    /// Fly to this text
    #[arg(long, allow_hyphen_values = true)]
    text: Vec<String>,
    /// Fly to a PNG, JPEG, WebP or SVG logo
    #[arg(long, value_name = "FILE")]
    image: Vec<PathBuf>,
    /// Fly to the points of a formation CSV
    #[arg(long, value_name = "FILE")]
    points: Vec<PathBuf>,
    /// How text and logos are held [default: upright]
    #[arg(long, value_name = "upright|flat")]
    text_plane: Option<Plane>,
    /// A font in place of Inter Bold
    #[arg(long, value_name = "FILE")]
    font: Option<PathBuf>,
    /// One colour for every formation, such as gold or "#ff8800"
    #[arg(long, alias = "color")]
    colour: Option<Colour>,
    /// How long each formation stands [default: 10]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    hold: Option<f64>,
    /// A formation's longest side [default: what the fleet needs]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    shape_size: Option<f64>,
    /// The height of a formation's lowest drone [default: 30, or less for a tall one]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    shape_height: Option<f64>,
    /// How far formations are turned clockwise from facing the audience
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    facing: Option<f64>,
}

#[derive(Args)]
struct SiteArgs {
    /// The site, in degrees; without HEIGHT it stands on the terrain [default: the file's own]
    #[arg(long, value_name = "LAT,LON[,HEIGHT]", allow_hyphen_values = true)]
    origin: Option<Coordinates>,
    /// What HEIGHT is above [default: sea]
    #[arg(long, ignore_case = true, hide_possible_values = true, value_name = "sea|ellipsoid", value_parser = values::one_of(&[("sea", Datum::Sea), ("ellipsoid", Datum::Ellipsoid)]))]
    datum: Option<Datum>,
    /// Compass bearing of the show's +X axis, which points away from the audience
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    bearing: Option<f64>,
    /// Where the audience's eyes are, in the show's axes
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    audience: Option<DVec3>,
    /// Terrarium or Terrain-RGB tiles: an XYZ URL, a folder, .mbtiles or .pmtiles
    // Text, because clap would repeat a URL that it refuses, key and all.
    #[arg(long, value_name = "SOURCE")]
    terrain: Option<String>,
    /// GeoJSON footprints of buildings; repeat it for more
    #[arg(long, value_name = "FILE")]
    buildings: Vec<PathBuf>,
    /// GeoJSON or KML zones to stay inside; repeat it for more
    #[arg(long, value_name = "FILE")]
    fence: Vec<PathBuf>,
    /// GeoJSON or KML zones to stay out of; repeat it for more
    #[arg(long, value_name = "FILE")]
    keep_out: Vec<PathBuf>,
    /// Use the tile servers that a scene file names
    #[arg(long)]
    allow_network: bool,
}

/// The names that clap gives to the groups of options above.
pub(super) mod group {
    pub const FLEET: &str = "FleetArgs";
    pub const STEPS: &str = "StepArgs";
    pub const LOOK: &str = "LookArgs";
    pub const DRAWING: &str = "DrawingArgs";
    pub const LIMITS: &str = "LimitArgs";
    pub const LOG: &str = "LogArgs";
}

/// Warns of each option that was given in one of these groups.
pub(super) fn warn_of_unused(matches: &ArgMatches, groups: &[&str], why: &str) {
    let given = groups.iter().flat_map(|group| matches.get_many::<clap::Id>(group).into_iter().flatten());
    let mut given: Vec<_> =
        given.filter(|id| matches.value_source(id.as_str()) == Some(ValueSource::CommandLine)).collect();
    given.dedup();
    for id in given {
        warn(format_args!("--{} has no effect {why}", id.as_str().replace('_', "-")));
    }
}

impl SceneArgs {
    /// The files' document, with the options laid over it.
    pub fn document(&self, matches: &ArgMatches) -> Result<Document> {
        let mut document = Document { log: self.log.over(Default::default()), ..Document::default() };
        let (fonts, others): (Vec<_>, Vec<_>) = self.files.iter().cloned().partition(|file| Role::is_font(file));
        warn_of_all(&document.open(&others)?);
        document.log = self.log.over(document.log);
        self.fleet.apply(&mut document);
        self.steps.apply(&mut document, matches)?;
        document.open(&fonts)?;
        self.site.apply(&mut document)?;
        self.look.apply(&mut document)?;
        document.limits = self.limits.stated().over(document.limits);
        if self.site.allow_network {
            document.allow_network();
        }
        document.validate()?;

        if document.files.iter().all(|file| OutputKind::named(file) == Some(OutputKind::Skyc)) {
            warn_of_unused(matches, &[group::LOG], "without a log");
        }
        if !document.files.is_empty() {
            warn_of_unused(matches, &[group::FLEET, group::STEPS], "on a show or log");
        } else if document.steps.is_empty() {
            warn_of_unused(matches, &[group::STEPS], "without --text, --image or --points");
        }
        Ok(document)
    }

    /// The scene file that `document` belongs in, and what it holds. Another show beside it makes a new scene.
    pub fn scene_file(&self, document: &Document) -> Result<Option<(PathBuf, Document)>> {
        let Some(file) = self.files.iter().find(|file| Role::is_scene_file(file)) else { return Ok(None) };
        Ok(Some((std::path::absolute(file)?, Document::read(file)?)).filter(|(_, saved)| saved.files == document.files))
    }

    /// For the commands that draw nothing.
    pub fn load(&self, document: Document, matches: &ArgMatches) -> Result<Content> {
        // Imagery is of no use here, so these may be heights that the user wants checked.
        if let Some(tiles) = self.files.iter().find(|file| Role::of(file, &document.log).ok() == Some(Role::Imagery)) {
            let tiles = tiles.display();
            bail!("{tiles}: if these tiles are heights, give them with --terrain; imagery is not used here");
        }
        warn_of_unused(matches, &[group::LOOK, group::DRAWING], "where nothing is drawn");
        let content = warned(with_progress(|progress| Content::load(document, progress))?);
        self.review(&content);
        Ok(content)
    }

    /// Warns of what turns out not to apply.
    pub fn review(&self, content: &Content) {
        if self.site.bearing.is_some() && content.place().is_surveyed() {
            warn("--bearing has no effect on positions that were measured on Earth");
        }
        for server in content.document().blocked_servers() {
            warn(format_args!("the scene file's tiles from {server} stay off without --allow-network"));
        }
    }

    /// Refuses an output that would replace a file that [must stay](Inputs::check_output).
    pub fn protect_inputs(&self, document: &Document, output: &Path) -> Result<()> {
        let inputs: Inputs = self.files.iter().cloned().chain(document.inputs()).collect();
        inputs.check_output(output).map_err(|error| anyhow!("{}: {error}", output.display()))
    }
}

impl FleetArgs {
    fn apply(&self, Document { fleet, .. }: &mut Document) {
        fleet.count = self.count.unwrap_or(fleet.count);
        fleet.layout = self.formation.unwrap_or(fleet.layout);
        fleet.spacing_m = self.spacing.or(fleet.spacing_m);
        fleet.seed = self.seed.unwrap_or(fleet.seed);
    }
}

impl StepArgs {
    fn apply(&self, document: &mut Document, matches: &ArgMatches) -> Result<()> {
        let places = |id| matches.indices_of(id).into_iter().flatten();
        let mut shapes: Vec<_> = places("text").zip(self.text.iter().cloned().map(Shape::Text)).collect();
        shapes.extend(places("image").zip(self.image.iter().cloned().map(Shape::Image)));
        shapes.extend(places("points").zip(self.points.iter().cloned().map(Shape::Points)));
        shapes.sort_by_key(|(place, _)| *place);
        if !shapes.is_empty() {
            ensure!(document.files.is_empty(), "--text, --image and --points cannot be added to a show or log");
            document.steps.extend(shapes.into_iter().map(|(_, shape)| Step::new(shape)));
        }
        for step in &mut document.steps {
            step.plane = self.text_plane.unwrap_or(step.plane);
            step.colour = self.colour.or(step.colour);
            step.hold_s = self.hold.unwrap_or(step.hold_s);
            step.size_m = self.shape_size.or(step.size_m);
            step.height_m = self.shape_height.or(step.height_m);
            step.facing_deg = self.facing.unwrap_or(step.facing_deg);
            step.validate()?;
        }
        Ok(self.font.iter().try_for_each(|font| document.set_font(font))?)
    }
}

impl SiteArgs {
    fn apply(&self, document: &mut Document) -> Result<()> {
        let site = &mut document.site;
        if self.origin.is_some() {
            (site.origin, site.datum) = (self.origin, Datum::Sea);
        }
        if self.datum.is_some() && site.origin.is_none_or(|origin| origin.height_m.is_none()) {
            warn("--datum has no effect without a HEIGHT in --origin; for a log's heights there is --log-datum");
        }
        site.datum = self.datum.unwrap_or(site.datum);
        site.bearing_deg = self.bearing.or(site.bearing_deg);
        site.audience = self.audience.or(site.audience);
        if let Some(source) = &self.terrain {
            document.terrain = Some(source.parse().map_err(|error| anyhow!("--terrain: {error}"))?);
        }
        document.buildings.extend_from_slice(&self.buildings);
        document.fences.extend_from_slice(&self.fence);
        document.keep_out.extend_from_slice(&self.keep_out);
        Ok(())
    }
}
