//! How position logs are read.

use egui::Ui;

use crate::formats::log::{AngleUnit, LengthUnit, LogAxes, LogDatum, LogOptions, TimeUnit};
use crate::viewer::widgets::{auto_number, entry_row, menu, row};

const FROM_FILE: &str = "As the file says";

pub(super) fn options(ui: &mut Ui, options: &mut LogOptions) {
    let datums = [
        (LogDatum::Sea, "Above sea level"),
        (LogDatum::Ellipsoid, "Above the ellipsoid"),
        (LogDatum::Ground, "Above ground"),
    ];
    setting(ui, "Altitudes", &mut options.log_datum, &datums);
    let times = [
        (TimeUnit::Seconds, "Seconds"),
        (TimeUnit::Milliseconds, "Milliseconds"),
        (TimeUnit::Microseconds, "Microseconds"),
        (TimeUnit::Nanoseconds, "Nanoseconds"),
    ];
    setting(ui, "Time unit", &mut options.time_unit, &times);
    let lengths = [
        (LengthUnit::Metres, "Metres"),
        (LengthUnit::Centimetres, "Centimetres"),
        (LengthUnit::Millimetres, "Millimetres"),
        (LengthUnit::Feet, "Feet"),
    ];
    setting(ui, "Length unit", &mut options.length_unit, &lengths);
    let angles = [(AngleUnit::Degrees, "Degrees"), (AngleUnit::Radians, "Radians")];
    setting(ui, "Angle unit", &mut options.angle_unit, &angles);
    let axes =
        [(LogAxes::Enu, "East, north, up"), (LogAxes::Ned, "North, east, down"), (LogAxes::Nwu, "North, west, up")];
    setting(ui, "Local axes", &mut options.log_axes, &axes);
    row(ui, "Longest gap", |ui| auto_number(ui, &mut options.max_gap, 5.0, 0.01..=1e6, " s"));
    ui.checkbox(&mut options.shared_clock, "The vehicles share one clock");
    ui.collapsing("Columns", |ui| {
        for (label, text, hint) in [
            ("Time", &mut options.time_column, FROM_FILE),
            ("Date format", &mut options.time_format, "%d/%m/%Y %H:%M:%S"),
            ("Vehicle", &mut options.id_column, FROM_FILE),
            ("Latitude", &mut options.lat_column, FROM_FILE),
            ("Longitude", &mut options.lon_column, FROM_FILE),
            ("Altitude", &mut options.alt_column, FROM_FILE),
            ("X", &mut options.x_column, FROM_FILE),
            ("Y", &mut options.y_column, FROM_FILE),
            ("Z", &mut options.z_column, FROM_FILE),
        ] {
            if let Some(typed) = entry_row(ui, label, text.as_deref().unwrap_or_default(), hint) {
                *text = Some(typed).filter(|typed| !typed.trim().is_empty());
            }
        }
    });
}

fn setting<T: PartialEq + Copy>(ui: &mut Ui, label: &str, value: &mut Option<T>, choices: &[(T, &str)]) {
    let choices = choices.iter().map(|&(choice, name)| (Some(choice), name));
    row(ui, label, |ui| menu(ui, value, &[(None, FROM_FILE)].into_iter().chain(choices).collect::<Vec<_>>()));
}
