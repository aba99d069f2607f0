use crate::formats::log::{AngleUnit, LengthUnit, LogAxes, LogDatum, LogOptions, TimeUnit};

/// The options of [`LogOptions`].
#[derive(clap::Args)]
#[command(next_help_heading = "Position logs (where the file does not say)", about = None, long_about = None)]
pub(super) struct LogArgs {
    /// The column of times
    #[arg(long, value_name = "NAME")]
    time_column: Option<String>,
    /// The column that tells vehicles apart, or `none`
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
    /// The column of latitudes
    #[arg(long, value_name = "NAME")]
    lat_column: Option<String>,
    /// The column of longitudes
    #[arg(long, value_name = "NAME")]
    lon_column: Option<String>,
    /// The column of altitudes
    #[arg(long, value_name = "NAME")]
    alt_column: Option<String>,
    /// The column of the first local coordinate
    #[arg(long, value_name = "NAME")]
    x_column: Option<String>,
    /// The column of the second local coordinate
    #[arg(long, value_name = "NAME")]
    y_column: Option<String>,
    /// The column of the third local coordinate
    #[arg(long, value_name = "NAME")]
    z_column: Option<String>,
    /// The unit of times that are numbers
    #[arg(long, value_name = "s|ms|us|ns")]
    time_unit: Option<TimeUnit>,
    /// The pattern of dates, such as "%d/%m/%Y %H:%M:%S"
    #[arg(long, value_name = "PATTERN")]
    time_format: Option<String>,
    /// The unit of altitudes and local coordinates
    #[arg(long, value_name = "m|cm|mm|ft")]
    length_unit: Option<LengthUnit>,
    /// The unit of heading, pitch and roll
    #[arg(long, value_name = "deg|rad")]
    angle_unit: Option<AngleUnit>,
    /// What altitudes are above
    #[arg(long, value_name = "sea|ellipsoid|ground")]
    log_datum: Option<LogDatum>,
    /// Where local x, y and z point
    #[arg(long, value_name = "enu|ned|nwu")]
    log_axes: Option<LogAxes>,
    /// The longest silence that a vehicle is flown through
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    max_gap: Option<f64>,
    /// The times of all vehicles match as they are, although their dates do not show it
    #[arg(long)]
    shared_clock: bool,
}

impl LogArgs {
    /// These options, and for the rest those of `base`.
    pub fn over(&self, base: LogOptions) -> LogOptions {
        LogOptions {
            time_column: self.time_column.clone().or(base.time_column),
            id_column: self.id_column.clone().or(base.id_column),
            lat_column: self.lat_column.clone().or(base.lat_column),
            lon_column: self.lon_column.clone().or(base.lon_column),
            alt_column: self.alt_column.clone().or(base.alt_column),
            x_column: self.x_column.clone().or(base.x_column),
            y_column: self.y_column.clone().or(base.y_column),
            z_column: self.z_column.clone().or(base.z_column),
            time_unit: self.time_unit.or(base.time_unit),
            time_format: self.time_format.clone().or(base.time_format),
            length_unit: self.length_unit.or(base.length_unit),
            angle_unit: self.angle_unit.or(base.angle_unit),
            log_datum: self.log_datum.or(base.log_datum),
            log_axes: self.log_axes.or(base.log_axes),
            max_gap: self.max_gap.or(base.max_gap),
            shared_clock: self.shared_clock || base.shared_clock,
        }
    }
}
