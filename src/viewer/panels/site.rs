//! Where the scene stands, what is on the ground there, and its light.

use egui::{Button, Slider, Ui};
use glam::DVec3;
use jiff::Timestamp;

use crate::geodesy::Coordinates;
use crate::scene::{Datum, Document, Lacking, Light, Scene, Site, TileChoice, View};
use crate::viewer::editor::Editor;
use crate::viewer::messages::Tone;
use crate::viewer::purpose::Purpose;
use crate::viewer::widgets::{choice, entry, entry_row, note, number, row, section, wide};

pub(super) fn ui(ui: &mut Ui, editor: &mut Editor) {
    editor.edit(ui, |ui, editor, document| {
        place(ui, editor, &mut document.site);
        map(ui, editor, document);
        look(ui, editor, document);
    });
}

fn place(ui: &mut Ui, editor: &mut Editor, site: &mut Site) {
    section(ui, "Place");
    let content = editor.scene.content();
    let (placement, is_known) = (content.placement(), content.place().has_known_site());
    let (origin, has_height) = (placement.site().origin(), content.place().has_known_height());
    let stands_on_terrain = content.document().terrain.is_some();
    let shown = site.origin.unwrap_or(Coordinates { lat_deg: origin.lat_deg, lon_deg: origin.lon_deg, height_m: None });
    if let Some(typed) = entry(ui, "Coordinates", shown, "Latitude, longitude, and perhaps a height") {
        let parsed = Some(typed).filter(|typed| !typed.trim().is_empty()).map(|typed| typed.parse()).transpose();
        site.origin = editor.messages.ok(parsed).unwrap_or(site.origin);
        editor.view.rig.await_subject(View::Whole);
    }
    let above_sea_m = origin.above_sea_m();
    let heights = format!("{:.1} m above sea level, {:.1} m above the ellipsoid.", above_sea_m, origin.height_m);
    match (is_known, has_height) {
        (true, true) => note(ui, heights),
        (true, false) => note(ui, "Its height is unknown. Type it after the longitude, or add terrain."),
        (false, _) => note(ui, format!("No site has been chosen. This one is {heights}")),
    }
    if !is_known && wide(ui, Button::new("Use this place")).clicked() {
        let height_m = (!stands_on_terrain).then(|| (above_sea_m * 10.0).round() / 10.0);
        (site.origin, site.datum) = (Some(Coordinates { height_m, ..shown }), Datum::Sea);
    }
    let placing = &mut editor.view.is_placing_site;
    let label = if *placing { "Now click the ground…" } else { "Place by a click on the map" };
    *placing ^= wide(ui, Button::new(label).selected(*placing)).clicked();
    row(ui, "Datum", |ui| {
        choice(ui, &mut site.datum, &[(Datum::Sea, "Above sea"), (Datum::Ellipsoid, "Above ellipsoid")])
    });
    bearing(ui, &editor.scene, site);
    audience(ui, editor, site);
}

fn audience(ui: &mut Ui, editor: &mut Editor, site: &mut Site) {
    let shown = site.audience.map_or(String::new(), |place| format!("{}, {}, {}", place.x, place.y, place.z));
    let Some(typed) = entry_row(ui, "Audience", shown, "x, y, z such as -250, 0, 1.7") else { return };
    let numbers: Result<Vec<f64>, _> = typed.split(',').map(|number| number.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[x, y, z]) => site.audience = Some(DVec3::new(x, y, z)),
        _ if typed.trim().is_empty() => site.audience = None,
        _ => editor.messages.add(Tone::Error, format!("{typed:?} is not x, y and z in metres, in the show's axes")),
    }
}

/// Turns the show about its site.
pub(super) fn bearing(ui: &mut Ui, scene: &Scene, site: &mut Site) {
    let before_deg = site.bearing_deg.unwrap_or(scene.content().placement().bearing_deg()).rem_euclid(360.0);
    let mut bearing_deg = before_deg;
    ui.add_enabled_ui(!scene.content().place().is_surveyed() && scene.player.live_fleet().is_none(), |ui| {
        row(ui, "Bearing", |ui| {
            ui.spacing_mut().slider_width = (ui.available_width() - 72.0).max(20.0);
            let slider =
                Slider::new(&mut bearing_deg, 0.0..=359.0).show_value(false).clamping(egui::SliderClamping::Edits);
            ui.add(slider.smart_aim(false).max_decimals(0))
                .accessible_name("Bearing")
                .on_hover_text("The compass direction that the audience faces");
            ui.name_inputs("Bearing in degrees", |ui| {
                ui.add(number(&mut bearing_deg, -360.0..=360.0, "°").speed(0.25))
            });
        });
    });
    if bearing_deg != before_deg {
        site.bearing_deg = Some(bearing_deg);
    }
    let is_guess = scene.content().lacking_for_surroundings() == Some(Lacking::Bearing);
    if is_guess && wide(ui, Button::new("Use this bearing")).clicked() {
        site.bearing_deg = Some(bearing_deg);
    }
}

fn map(ui: &mut Ui, editor: &mut Editor, document: &mut Document) {
    section(ui, "Map");
    tiles(ui, editor, "Imagery", &mut document.imagery, "Built-in globe", Purpose::Imagery);
    row(ui, "", |ui| {
        let osm = ui.button("Use OpenStreetMap");
        if osm.on_hover_text("Downloads tiles, which tells their server where the site is").clicked() {
            (document.imagery, document.credit) = (editor.messages.ok("osm".parse()), None);
        }
    });
    tiles(ui, editor, "Terrain", &mut document.terrain, "Level ground", Purpose::Terrain);
    editor.file_rows(ui, "Buildings", &mut document.buildings, Purpose::Buildings);
}

fn tiles(ui: &mut Ui, editor: &mut Editor, label: &str, tiles: &mut Option<TileChoice>, none: &str, purpose: Purpose) {
    let name = tiles.as_ref().map(TileChoice::to_string);
    if editor.file_row(ui, label, name.as_ref().map(AsRef::as_ref), none, purpose) {
        *tiles = None;
    }
}

fn look(ui: &mut Ui, editor: &mut Editor, document: &mut Document) {
    section(ui, "Look");
    let light = &mut document.light;
    let logged = editor.scene.content().show().and_then(|show| show.start);
    let moment = if let Light::At(moment) = *light { moment } else { logged.unwrap_or_else(Timestamp::now) };
    let lights = [(Light::Day, "Day"), (Light::Dusk, "Dusk"), (Light::Night, "Night"), (Light::At(moment), "Date")];
    row(ui, "Light", |ui| choice(ui, light, &lights));
    if let Light::At(moment) = *light {
        if let Some(typed) = entry_row(ui, "Starts at", moment.strftime("%F %R%:z"), "2027-06-21 21:30+02:00") {
            *light = editor.messages.ok(typed.parse()).unwrap_or(*light);
        }
        let minute = moment.as_second().rem_euclid(86_400) / 60;
        let mut chosen = minute;
        row(ui, "Hour", |ui| {
            ui.spacing_mut().slider_width = ui.available_width();
            ui.add(Slider::new(&mut chosen, 0..=1439).show_value(false).smart_aim(false));
        });
        if chosen != minute
            && let Ok(later) = Timestamp::from_second(moment.as_second() + 60 * (chosen - minute))
        {
            *light = Light::At(later);
        }
    }
    let trails = [(0.0, "Off"), (2.0, "2 s"), (5.0, "5 s"), (20.0, "20 s")];
    row(ui, "Trails", |ui| choice(ui, &mut document.trails_s, &trails));
    row(ui, "Labels", |ui| {
        choice(ui, &mut editor.view.labels.names_nearest, &[(false, "Picked"), (true, "And nearest")])
    });
}
