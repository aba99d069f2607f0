//! Which columns of a table hold what, by their usual names.

use super::units::{
    ANGLE_UNITS, CENTIMETRES, DEGREES, FEET, LENGTH_UNITS, METRES, MICROSECONDS, MILLIMETRES, MILLISECONDS,
    NANOSECONDS, RADIANS, SECONDS, TIME_UNITS, Unit,
};
use super::{AngleUnit, LengthUnit, LogAxes, LogDatum, LogOptions, TimeUnit};
use crate::formats::FormatError;
use crate::formats::words::{is_among, words_of};
use crate::job::Setting;

/// What a column may be for.
struct Role {
    /// The setting that names it.
    setting: &'static [Setting],
    /// Whole names without unit and punctuation, best first.
    names: &'static str,
    /// Failing those, words of which a name has one.
    words: &'static str,
}

const TIME: Role = Role {
    setting: &[Setting::TimeColumn],
    names: "unixtime timeunix timestamp time t datetime datetimeutc timeutc utc unix epoch \
            seconds sec secs millis ms elapsed date",
    words: "time timestamp stamp datetime",
};
const ID: Role = Role {
    setting: &[Setting::IdColumn],
    names: "vehicleid droneid uavid agentid robotid aircraftid sysid systemid vehicle drone uav agent robot \
            aircraft icao24 icao callsign trackid id name vehiclename dronename",
    words: "id",
};
const LAT: Role = Role { setting: &[Setting::LatColumn], names: "lat latitude", words: "lat latitude" };
const LON: Role = Role { setting: &[Setting::LonColumn], names: "lon lng long longitude", words: "lon lng longitude" };
const ALT: Role = Role {
    setting: &[Setting::AltColumn],
    names: "globalpositionintalt altmsl altamsl altitudemsl altitudeamsl altellipsoid alt altitude geoaltitude amsl msl hae height",
    words: "alt altitude height agl elevation ele",
};
const X: Role = Role { setting: &[Setting::XColumn], names: "x posx positionx xpos px", words: "x" };
const Y: Role = Role { setting: &[Setting::YColumn], names: "y posy positiony ypos py", words: "y" };
const Z: Role =
    Role { setting: &[Setting::ZColumn], names: "z posz positionz zpos pz up down alt altitude height", words: "z" };
const EAST: Role = Role { setting: &[Setting::XColumn], names: "east e", words: "east" };
const NORTH: Role = Role { setting: &[Setting::YColumn], names: "north n", words: "north" };
const UP: Role = Role { setting: &[Setting::ZColumn], names: "up down u d z alt altitude height", words: "up down" };
/// Words of columns that are about a position without being one.
const BESIDE: &str = "home target origin ref setpoint error err std accuracy speed velocity vel acc accel \
                      acceleration gyro mag orientation angular zone message msg frame";

/// Bounds the search for a second clock, which tries each column on the first rows.
const MAX_OTHER_TIMES: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub index: usize,
    pub name: String,
    /// Those of its name, in lower case.
    words: Vec<String>,
    /// Its name without unit and punctuation.
    bare: String,
    /// What a row of units says of it.
    under: String,
}

impl Column {
    fn new(index: usize, heading: &str) -> Self {
        let (name, under) = heading.split_once('\n').unwrap_or((heading, ""));
        let words = words_of(name);
        let mut units = TIME_UNITS.iter().chain(&LENGTH_UNITS).chain(&ANGLE_UNITS);
        let bare = match words.split_last() {
            Some((last, rest)) if !rest.is_empty() && units.any(|unit| is_among(last, unit.words)) => rest.concat(),
            _ => words.concat(),
        };
        Self { index, name: name.to_owned(), words, bare, under: under.to_owned() }
    }

    /// Whether the name leaves no doubt that the column tells vehicles apart.
    pub fn names_vehicles(&self) -> bool {
        self.bare != "id" && is_among(&self.bare, ID.names)
    }

    /// Whether it is the id of a part of a vehicle, such as its satellite receiver.
    pub fn names_sensors(&self) -> bool {
        self.has("device sensor gps gnss imu baro camera battery instance component comp")
    }

    pub fn counts_from_boot(&self) -> bool {
        self.has("boot uptime") || self.words == ["time", "us"]
    }

    /// Whether its name fits a clock that starts with the vehicle or its log.
    pub fn may_be_elapsed(&self) -> bool {
        (self.has("boot") && self.has("time ms us usec"))
            || is_among(&self.bare, "time t elapsed elapsedtime timeelapsed uptime flighttime flytime millis")
    }

    /// Whether its name fits the date and time of each row.
    pub fn may_be_dates(&self) -> bool {
        self.has("utc unix epoch datetime timestamp date time")
            && !self.has("start end created modified sample relative")
    }

    pub fn time_unit(&self) -> Option<Unit> {
        self.unit(&TIME_UNITS, &[]).ok()?
    }

    /// Whether it is a field of MAVLink's GLOBAL_POSITION_INT, in ten-millionths of a degree or in millimetres.
    fn is_mavlink_int(&self) -> bool {
        self.name.starts_with("GLOBAL_POSITION_INT")
    }

    pub fn has(&self, words: &str) -> bool {
        self.words.iter().any(|own| is_among(own, words))
    }

    /// As [`Column::has`], in its name or under it.
    pub fn says(&self, words: &str) -> bool {
        self.has(words) || words_of(&self.under).iter().any(|own| is_among(own, words))
    }

    /// The one of `units` that is stated, in its name or under it.
    fn unit(&self, units: &[Unit], settings: &'static [Setting]) -> Result<Option<Unit>, FormatError> {
        let in_name = units.iter().find(|unit| self.has(unit.words)).copied();
        let words = words_of(&self.under);
        let unit_of = |word: &String| units.iter().find(|unit| is_among(word, unit.words)).copied();
        let under = words.iter().find_map(unit_of);
        let is_scaled = words.iter().any(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        if under.is_some_and(|under| is_scaled || in_name.is_some_and(|in_name| in_name != under)) {
            return Err(self.unclear_unit(settings));
        }
        Ok(under.or(in_name))
    }

    fn unclear_unit(&self, settings: &'static [Setting]) -> FormatError {
        let Self { name, under, .. } = self;
        let remedy = if settings.is_empty() { "save it in degrees" } else { "give it" };
        FormatError::needs(
            settings,
            format_args!("{name:?} has {under:?} under it, so its unit is not clear; {remedy}"),
        )
    }
}

struct Header(Vec<Column>);

impl Header {
    fn new(names: &[String]) -> Self {
        Self(names.iter().enumerate().map(|(index, name)| Column::new(index, name)).collect())
    }

    fn named(&self, names: &str) -> Option<Column> {
        names.split(' ').find_map(|name| self.0.iter().find(|column| column.bare == name)).cloned()
    }

    fn find(&self, role: &Role, given: &Option<String>) -> Result<Option<Column>, FormatError> {
        if let Some(given) = given {
            let exact = self.0.iter().find(|column| column.name == *given);
            let found = exact.or_else(|| self.0.iter().find(|column| column.name.eq_ignore_ascii_case(given.trim())));
            let missing = || self.error(role.setting, format_args!("there is no column {given:?}"));
            return found.cloned().map(Some).ok_or_else(missing);
        }
        let best = self.named(role.names);
        let mut fitting = self.0.iter().filter(|column| match &best {
            Some(best) => column.bare == best.bare,
            None => column.has(role.words) && !column.has(BESIDE),
        });
        match (fitting.next(), fitting.next()) {
            (Some(a), Some(b)) => Err(FormatError::needs(
                role.setting,
                format_args!("both {:?} and {:?} could be meant; choose one", a.name, b.name),
            )),
            (only, _) => Ok(only.cloned()),
        }
    }

    fn need(&self, role: &Role, given: &Option<String>, what: &str) -> Result<Column, FormatError> {
        let missing = || self.error(role.setting, format_args!("found no column for {what}"));
        self.find(role, given)?.ok_or_else(missing)
    }

    fn has(&self, role: &Role) -> bool {
        !matches!(self.find(role, &None), Ok(None))
    }

    /// Whether it is that of PX4's `vehicle_local_position`, whose x, y and z are north, east and down.
    fn is_px4_local(&self) -> bool {
        self.named("xyvalid").is_some() && self.named("zvalid").is_some()
    }

    fn error(&self, settings: &'static [Setting], why: std::fmt::Arguments) -> FormatError {
        const SHOWN: usize = 20;
        let names: Vec<_> = self.0.iter().take(SHOWN).map(|column| format!("{:.40}", column.name)).collect();
        if names.is_empty() {
            return FormatError::invalid("found no header row; a log needs one, such as time,id,lat,lon,alt");
        }
        let more = if self.0.len() > SHOWN { ", ..." } else { "" };
        FormatError::needs(settings, format_args!("{why} among {}{more}", names.join(", ")))
    }
}

/// Whether a table with this header is a position log: it has latitude and longitude, or a time and three local
/// coordinates, or `options` names a column. A Skybrush drone's CSV passes too, so test for that first.
pub fn is_position_log(names: &[String], options: &LogOptions) -> bool {
    let header = Header::new(names);
    let LogOptions { time_column, id_column, lat_column, lon_column, alt_column, x_column, y_column, z_column, .. } =
        options;
    let given = [time_column, id_column, lat_column, lon_column, alt_column, x_column, y_column, z_column];
    let has_all = |roles: &[&Role]| roles.iter().all(|role| header.has(role));
    given.iter().any(|column| column.is_some())
        || has_all(&[&LAT, &LON])
        || has_all(&[&TIME, &X, &Y, &Z])
        || has_all(&[&TIME, &EAST, &NORTH, &UP])
}

/// What the three position columns are.
#[derive(Clone, Copy, Debug)]
pub(super) enum Coordinates {
    /// Latitude, longitude and altitude.
    Geographic(LogDatum),
    Local(LogAxes),
}

/// The columns of a log.
pub(super) struct Columns {
    pub time: Column,
    /// The day, where a time may be only the time of day.
    pub date: Option<Column>,
    /// Those that may be a second clock. There are none if the user has named the time.
    pub other_times: Vec<Column>,
    pub time_unit: Option<Unit>,
    pub id: Option<Column>,
    pub position: PositionColumns,
    /// Heading or yaw, pitch and roll.
    pub angles: Option<(Column, [Option<Column>; 2])>,
    /// The axes that the angles turn about, right-handed. For a compass heading these are north, east and down.
    pub angle_axes: LogAxes,
    pub angle_unit: Option<Unit>,
    pub colour: Option<[Column; 3]>,
}

impl Columns {
    pub fn find(names: &[String], options: &LogOptions) -> Result<Self, FormatError> {
        let header = Header::new(names);
        let time = header.need(&TIME, &options.time_column, "the time")?;
        let id = match &options.id_column {
            Some(none) if none == "none" => None,
            given => header.find(&ID, given)?,
        };
        let wants_local = options.x_column.is_some() || options.y_column.is_some() || options.log_axes.is_some();
        let wants_geographic = options.lat_column.is_some() || options.lon_column.is_some();
        let can_be_local = header.has(&X) || header.has(&EAST);
        let is_local = !wants_geographic && (wants_local || (can_be_local && !(header.has(&LAT) && header.has(&LON))));
        let position = if is_local { local(&header, options)? } else { geographic(&header, options)? };

        let heading = header.named("heading hdg compassheading yaw");
        let angle_axes = match (position.coordinates, &heading) {
            (Coordinates::Local(axes), Some(heading)) if heading.has("yaw") => axes,
            _ => LogAxes::Ned,
        };
        let colour = ["red green blue", "ledr ledg ledb", "r g b"].iter().find_map(|names| {
            names.split(' ').map(|name| header.named(name)).collect::<Option<Vec<_>>>()?.try_into().ok()
        });
        let time_unit = match options.time_unit {
            Some(TimeUnit::Seconds) => Some(SECONDS),
            Some(TimeUnit::Milliseconds) => Some(MILLISECONDS),
            Some(TimeUnit::Microseconds) => Some(MICROSECONDS),
            Some(TimeUnit::Nanoseconds) => Some(NANOSECONDS),
            None => time.unit(&TIME_UNITS, &[Setting::TimeUnit])?,
        };
        let angle_unit = match (options.angle_unit, &heading) {
            (Some(AngleUnit::Degrees), _) => Some(DEGREES),
            (Some(AngleUnit::Radians), _) => Some(RADIANS),
            (None, Some(heading)) => heading.unit(&ANGLE_UNITS, &[Setting::AngleUnit])?,
            (None, None) => None,
        };
        let is_other_time = |column: &&Column| {
            let is_clock = (column.may_be_dates() || column.may_be_elapsed()) && !column.has(BESIDE);
            is_clock && column.index != time.index && options.time_column.is_none()
        };
        Ok(Self {
            date: header.named("date"),
            other_times: header.0.iter().filter(is_other_time).take(MAX_OTHER_TIMES).cloned().collect(),
            time_unit,
            angle_unit,
            angles: heading.map(|heading| (heading, ["pitch", "roll"].map(|name| header.named(name)))),
            time,
            id,
            position,
            angle_axes,
            colour,
        })
    }
}

pub(super) struct PositionColumns {
    pub coordinates: Coordinates,
    /// Each with the factor that turns it into degrees or metres.
    pub columns: [(Column, f64); 3],
    /// Whether the file or the user says what its heights count from, or for local metres which way z points.
    pub states_vertical: bool,
    /// Whether these are an autopilot's local metres, which count from where it was started.
    pub has_own_origins: bool,
    /// How they were understood, for the user.
    pub explanation: String,
}

fn geographic(header: &Header, options: &LogOptions) -> Result<PositionColumns, FormatError> {
    let in_degrees = |column: Column| {
        let unit = column.unit(&ANGLE_UNITS, &[])?;
        let factor = if column.is_mavlink_int() { 1e-7 } else { unit.unwrap_or(DEGREES).factor / DEGREES.factor };
        Ok::<_, FormatError>((column, factor))
    };
    let lat = in_degrees(header.need(&LAT, &options.lat_column, "latitude")?)?;
    let lon = in_degrees(header.need(&LON, &options.lon_column, "longitude")?)?;
    let alt = header.need(&ALT, &options.alt_column, "altitude")?;
    let datum = options.log_datum.unwrap_or(if alt.says("ellipsoid ellipsoidal hae wgs84") {
        LogDatum::Ellipsoid
    } else if alt.says("rel relative agl ground takeoff home") {
        LogDatum::Ground
    } else {
        LogDatum::Sea
    });
    let unit = length_unit(&alt, options)?;
    let explanation = format!("read {:?} as {}", alt.name, unit.name());
    let names_sea = alt.says("msl amsl asl sea geoid egm96 absolute abs") || alt.is_mavlink_int();
    let states_vertical = options.log_datum.is_some() || datum != LogDatum::Sea || names_sea;
    let (coordinates, columns) = (Coordinates::Geographic(datum), [lat, lon, (alt, unit.factor)]);
    Ok(PositionColumns { coordinates, columns, states_vertical, has_own_origins: false, explanation })
}

fn local(header: &Header, options: &LogOptions) -> Result<PositionColumns, FormatError> {
    let by_compass = options.x_column.is_none() && header.has(&EAST) && header.has(&NORTH);
    let [x, y, z] = if by_compass { [EAST, NORTH, UP] } else { [X, Y, Z] };
    let x = header.need(&x, &options.x_column, "x")?;
    let y = header.need(&y, &options.y_column, "y")?;
    let z = header.need(&z, &options.z_column, "z")?;
    let points_down = z.says("down d ned") || header.is_px4_local() || options.log_axes == Some(LogAxes::Ned);
    let states_vertical = points_down || options.log_axes.is_some() || z.says("up u enu nwu alt altitude height");
    let (axes, columns) = match (by_compass, points_down) {
        (true, true) => (LogAxes::Ned, [y, x, z]),
        (true, false) => (LogAxes::Enu, [x, y, z]),
        (false, _) => (options.log_axes.unwrap_or(if points_down { LogAxes::Ned } else { LogAxes::Enu }), [x, y, z]),
    };
    let directions = match axes {
        LogAxes::Enu => "east, north, up",
        LogAxes::Ned => "north, east, down",
        LogAxes::Nwu => "north, west, up",
    };
    let [x_unit, y_unit, z_unit] = columns.each_ref().map(|column| length_unit(column, options));
    let units = [x_unit?, y_unit?, z_unit?];
    let [x, y, z] = columns.each_ref().map(|column| &column.name);
    let [unit, z_unit] = [units[0].name(), units[2].name()];
    let unit = if unit == z_unit { unit.into() } else { format!("{unit} and {z_unit}") };
    let explanation = format!("read {x:?}, {y:?}, {z:?} as {unit} {directions}");
    let has_own_origins = header.is_px4_local() || x.starts_with("LOCAL_POSITION_NED");
    let columns = std::array::from_fn(|at| (columns[at].clone(), units[at].factor));
    let coordinates = Coordinates::Local(axes);
    Ok(PositionColumns { coordinates, columns, states_vertical, has_own_origins, explanation })
}

fn length_unit(column: &Column, options: &LogOptions) -> Result<Unit, FormatError> {
    Ok(match options.length_unit {
        Some(LengthUnit::Metres) => METRES,
        Some(LengthUnit::Centimetres) => CENTIMETRES,
        Some(LengthUnit::Millimetres) => MILLIMETRES,
        Some(LengthUnit::Feet) => FEET,
        None => match column.unit(&LENGTH_UNITS, &[Setting::LengthUnit])? {
            None if !column.under.is_empty() => return Err(column.unclear_unit(&[Setting::LengthUnit])),
            stated => stated.unwrap_or(if column.is_mavlink_int() { MILLIMETRES } else { METRES }),
        },
    })
}
